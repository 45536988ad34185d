// What each function costs, in steps. `npm run bench -- edges functions` shows those that are dearer than this says.
import { cachedByText } from '../../cache';
import { type Budget, type Rate, READING, stepsFor, textSize, WRITING } from '../budget';
import { isList, type List } from '../value';
import { hasPairs } from './shared';

export interface Cost {
  readonly call: number;
  /** For its arguments, paid before it runs. */
  readonly reads: Rate;
  /** For its result. */
  readonly makes: Rate;
  /** Pays for work that the size of the arguments does not tell. */
  readonly before?: (budget: Budget, args: List) => void;
}

const FREE: Rate = [0, 0];
const PLAIN: Cost = { call: 10, reads: READING, makes: READING };
/** V8 finds a text in linear time up to this length. Of a longer one it finds the end, and then compares the rest. */
const INDEXED_LENGTH = 250;
const JSON_VALUE_STEPS = 12;

function spendOnEach(budget: Budget, text: string, part: string, steps: number, stride = 1): void {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + stride)) budget.spend(steps);
}

/** Pays for finding `part` in `text` wherever it stands, and `stepsEach` for each place. */
export function spendOnSearch(budget: Budget, text: string, part: string, stepsEach: number): void {
  if (part === '') return budget.spend(text.length * stepsEach);
  budget.spend(2 * textSize(text.length));
  const isLong = part.length > INDEXED_LENGTH;
  if (!isLong && stepsEach === 0) return;
  const end = part.slice(-INDEXED_LENGTH);
  const [stride, steps] = isLong ? [1, stepsEach + textSize(part.length)] : [part.length, stepsEach];
  spendOnEach(budget, text, end, steps, stride);
}

export function spendOnJson(budget: Budget, text: string): void {
  budget.spend(textSize(text.length));
  for (const each of ',[{') spendOnEach(budget, text, each, JSON_VALUE_STEPS);
}

function searching(textAt: number, partAt: number, stepsEach: number): Partial<Cost> {
  return {
    call: 16,
    before(budget, args) {
      const [text, part] = [args[textAt], args[partAt] ?? ''];
      if (typeof text === 'string' && typeof part === 'string') spendOnSearch(budget, text, part, stepsEach);
    },
  };
}

/** For a text that is cut at each of these characters. */
function cutting(textAt: number, characters: string, stepsEach: number): Partial<Cost> {
  return {
    before(budget, args) {
      const text = args[textAt];
      if (typeof text === 'string') for (const each of characters) spendOnEach(budget, text, each, stepsEach);
    },
  };
}

function perCharacter(steps: number): Partial<Cost> {
  return { reads: [1, 16 * steps] };
}

/** Backwards, V8 compares at every place. */
function searchingBackwards(budget: Budget, [text, part]: List): void {
  if (typeof text === 'string' && typeof part === 'string') budget.spend((text.length * part.length) / 64);
}

function comparingEach(budget: Budget, [all = null, ...unwanted]: List): void {
  budget.spend(stepsFor(all, READING) * unwanted.length);
}

function measuringText(budget: Budget, [value]: List): void {
  if (typeof value === 'string') budget.spend(hasPairs(value) ? value.length : textSize(value.length));
}

function writingKey(budget: Budget, [, key = null]: List): void {
  budget.spend(stepsFor(key, WRITING));
}

const SORTING_KEYS: Rate = [8, 4];
/** `readJson` pays for the rest. */
const READING_JSON: Partial<Cost> = { call: 30, makes: FREE };

const DEARER: readonly (readonly [names: string, cost: Partial<Cost>])[] = [
  // These look at one element, however large their argument is.
  ['first last type', { reads: FREE, makes: FREE }],
  ['get', { reads: FREE, makes: FREE, before: writingKey }],
  ['len', { reads: FREE, before: measuringText }],
  // Their predicates pay for what they read.
  [
    'all any none one filter find findLast findIndex findLastIndex map groupBy sortBy reduce count sum',
    {
      call: 12,
      reads: FREE,
      makes: [0.5, 0],
      before: (budget, [list]) => budget.spend(isList(list) ? list.length : 0),
    },
  ],

  ['toJSON toJson sprig.toJson sprig.toRawJson sprig.toPrettyJson', { reads: SORTING_KEYS }],
  ['string uniq fromPairs join median', { reads: WRITING }],
  ['sprig.uniq sprig.dict sprig.toString', { reads: WRITING }],
  ['sprig.toStrings sprig.join sprig.cat sprig.squote sprig.toDecimal', { reads: WRITING }],
  ['sprig.quote', { reads: [5, 24] }],
  ['keys values toPairs sprig.keys sprig.values sprig.sortAlpha', { reads: SORTING_KEYS }],
  ['max min mean concat sprig.concat sprig.chunk sprig.merge sprig.mergeOverwrite', { reads: [3, 1] }],
  ['sprig.without', { before: comparingEach }],
  ['fromJSON sprig.mustFromJson', READING_JSON],
  // It goes on after a syntax error, which is slow to make.
  ['sprig.fromJson', { ...READING_JSON, call: 250 }],
  ['jsonpath', { ...READING_JSON, call: 100 }],

  ['indexOf', searching(0, 1, 0)],
  ['sprig.contains', searching(1, 0, 0)],
  ['lastIndexOf', { call: 20, before: searchingBackwards }],
  ['split splitAfter replace', searching(0, 1, 3)],
  ['sprig.splitList', searching(1, 0, 3)],
  ['sprig.split', searching(1, 0, 12)],
  ['sprig.splitn', searching(2, 0, 12)],
  ['sprig.replace', searching(2, 0, 3)],
  ['sprig.indent sprig.nindent', cutting(1, '\n', 3)],
  ['sprig.base sprig.dir sprig.clean', cutting(0, '/', 4)],

  ['upper lower sprig.upper sprig.lower', perCharacter(1 / 4)],
  ['toBase64 fromBase64 sprig.b64enc sprig.b64dec', { call: 30, ...perCharacter(1 / 2) }],
  ['sprig.sha1sum sprig.sha256sum sprig.sha512sum sprig.adler32sum', { call: 200, ...perCharacter(1) }],
  ['trim sprig.trimAll sprig.trimall sprig.nospace sprig.regexQuoteMeta', { call: 20, ...perCharacter(1) }],
  ['sprig.wrap sprig.wrapWith sprig.initials sprig.urlParse sprig.urlJoin', { call: 30, ...perCharacter(2) }],
  ['sprig.title sprig.untitle sprig.swapcase sprig.camelcase sprig.snakecase sprig.kebabcase', perCharacter(4)],
  ['sprig.b32enc sprig.b32dec sprig.shuffle', { call: 30, ...perCharacter(16) }],
  ['sprig.semverCompare', { call: 300, ...perCharacter(60) }],
  ['sprig.uuidv4', { call: 200 }],

  ['duration sprig.duration sprig.dateModify sprig.date_modify', { call: 20, ...perCharacter(6) }],
  ['sprig.must_date_modify sprig.durationRound', { call: 20, ...perCharacter(6) }],
  ['date timezone sprig.date sprig.dateInZone sprig.date_in_zone sprig.toDate', { call: 200, ...perCharacter(8) }],
  ['sprig.htmlDate sprig.htmlDateInZone sprig.ago', { call: 200, ...perCharacter(8) }],
];

const COSTS = new Map(
  DEARER.flatMap(([names, cost]) => names.split(' ').map((name): [string, Cost] => [name, { ...PLAIN, ...cost }])),
);

/** Of the methods of times and durations. */
export const METHOD_COST: Cost = { ...PLAIN, call: 200, ...perCharacter(8) };

/** `sprig.mustUniq` and `sprig.osBase` are `sprig.uniq` and `sprig.base`. */
export const costOf = cachedByText(
  (name): Cost =>
    COSTS.get(name) ??
    COSTS.get(name.replace(/(?<=^sprig\.)(?:must|os)([A-Z])/, (_, first: string) => first.toLowerCase())) ??
    PLAIN,
);
