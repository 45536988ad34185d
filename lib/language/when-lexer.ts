import { quoted } from './errors';
import { type Budget, textSize } from './expr/budget';
import { addToken, matchAt, syntaxError, type Token } from './expr/lexer';
import { parseTime } from './time-parse';

const NUMBER = /0x[\da-fA-F]+|[\d.]+/y;
const BLANKS = /\s+/y;
const WORD_END = /[^\p{L}\p{Nd}_.]/gu;
const STRING_END = /['"\\]/g;
const BRACKET_END = /[\]\\]/g;
/** The steps of reading and evaluating a token, of an escape, and of trying a text as a date. */
const [TOKEN_STEPS, ESCAPE_STEPS, LAYOUT_STEPS] = [20, 3, 150];
const SYMBOL = /[=!]~|[=!<>]=|&&|\|\||\*\*|<<|>>|\?\?|[-+*/%&|^<>!~?:,()]/y;
const DATE_LAYOUTS = [
  '2006-01-02',
  '2006-01-02 15:04',
  '2006-01-02 15:04:05',
  '2006-01-02 15:04:05-07:00',
  '2006-01-02T15Z0700',
  '2006-01-02T15:04Z0700',
  '2006-01-02T15:04:05Z0700',
  '2006-01-02T15:04:05Z07:00',
];

/** Reads up to the first character that `stop` finds; a backslash, which it must find too, makes the next one plain. */
function readRun(source: string, start: number, stop: RegExp, budget: Budget): [string, number] {
  let value = '';
  for (let at = start; ; ) {
    stop.lastIndex = at;
    const end = stop.exec(source)?.index ?? source.length;
    value += source.slice(at, end);
    if (source[end] !== '\\') return [value, end];
    budget.spend(ESCAPE_STEPS);
    value += source.charAt(end + 1);
    at = end + 2;
  }
}

/** A quoted date compares as its Unix time. */
function dateOrText(text: string, budget: Budget): string | number {
  for (const layout of /^\d{4}-\d\d-\d\d/.test(text) ? DATE_LAYOUTS : []) {
    budget.spend(LAYOUT_STEPS);
    const instant = parseTime(layout, text);
    if (instant) return Math.floor(Number(instant.ns / 1_000_000n) / 1000);
  }
  return text;
}

/** Either kind of quote closes a string, whichever opened it. */
function enclosed(source: string, offset: number, budget: Budget): Token {
  const isBracket = source[offset] === '[';
  const [value, end] = readRun(source, offset + 1, isBracket ? BRACKET_END : STRING_END, budget);
  if (end >= source.length) throw syntaxError('a string is never closed; it starts', offset);
  const text = source.slice(offset, end + 1);
  return { kind: 'literal', text, offset, value: isBracket ? value : dateOrText(value, budget) };
}

function word(source: string, offset: number, budget: Budget): Token {
  const [value, end] = readRun(source, offset, WORD_END, budget);
  const text = source.slice(offset, end);
  if (value === 'in' || value === 'IN') return { kind: 'symbol', text: 'in', offset };
  if (value.includes('.')) throw syntaxError(`${quoted(value)} has a dot, so it needs quotes`, offset);
  return { kind: 'literal', text, offset, value: value === 'true' || value === 'false' ? value === 'true' : value };
}

function tokenAt(source: string, offset: number, budget: Budget): Token {
  const first = source.charAt(offset);
  if ('\'"['.includes(first)) return enclosed(source, offset, budget);
  if (/\p{L}/u.test(first)) return word(source, offset, budget);
  const number = matchAt(NUMBER, source, offset);
  if (number !== undefined) {
    if (Number.isNaN(Number(number)))
      throw syntaxError(`${quoted(number)} is not a number, so it needs quotes`, offset);
    // As floats, two long ids that differ only at the end would be equal.
    const isLongInteger = /^\d{16,1000}$/.test(number) && !Number.isSafeInteger(Number(number));
    return { kind: 'literal', text: number, offset, value: isLongInteger ? BigInt(number) : Number(number) };
  }
  const symbol = matchAt(SYMBOL, source, offset);
  if (symbol === undefined) throw syntaxError(`unexpected ${quoted(first)} (text that holds it needs quotes)`, offset);
  return { kind: 'symbol', text: symbol, offset };
}

export function tokenizeWhen(source: string, budget: Budget): Token[] {
  budget.spend(textSize(source.length));
  const tokens: Token[] = [];
  const pastBlanks = (offset: number): number => offset + (matchAt(BLANKS, source, offset)?.length ?? 0);
  for (let offset = pastBlanks(0); offset < source.length; ) {
    budget.spend(TOKEN_STEPS);
    const token = tokenAt(source, offset, budget);
    addToken(tokens, token);
    offset = pastBlanks(offset + token.text.length);
  }
  return tokens;
}
