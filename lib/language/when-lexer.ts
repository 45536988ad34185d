import { quoted } from './errors';
import { matchAt, syntaxError, type Token } from './expr/lexer';
import { parseTime } from './time-parse';

const NUMBER = /0x[\da-fA-F]+|[\d.]+/y;
const WORD_CHARACTER = /[\p{L}\p{Nd}_.]/u;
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

/** Reads while `goesOn`; a backslash makes the next character plain. */
function readRun(source: string, start: number, goesOn: (character: string) => boolean): [string, number] {
  let value = '';
  let at = start;
  while (at < source.length && (source[at] === '\\' || goesOn(source.charAt(at)))) {
    if (source[at] === '\\') at += 1;
    value += source.charAt(at++);
  }
  return [value, at];
}

/** A quoted date compares as its Unix time. */
function dateOrText(text: string): string | number {
  const layouts = /^\d{4}-\d\d-\d\d/.test(text) ? DATE_LAYOUTS : [];
  const [instant] = layouts.flatMap((layout) => parseTime(layout, text) ?? []);
  return instant ? Math.floor(Number(instant.ns / 1_000_000n) / 1000) : text;
}

/** Either kind of quote closes a string, whichever opened it. */
function enclosed(source: string, offset: number): Token {
  const closers = source[offset] === '[' ? ']' : '\'"';
  const [value, end] = readRun(source, offset + 1, (character) => !closers.includes(character));
  if (end >= source.length) throw syntaxError('a string is never closed; it starts', offset);
  const text = source.slice(offset, end + 1);
  return { kind: 'literal', text, offset, value: closers === ']' ? value : dateOrText(value) };
}

function word(source: string, offset: number): Token {
  const [value, end] = readRun(source, offset, (character) => WORD_CHARACTER.test(character));
  const text = source.slice(offset, end);
  if (value === 'in' || value === 'IN') return { kind: 'symbol', text: 'in', offset };
  if (value.includes('.')) throw syntaxError(`${quoted(value)} has a dot, so it needs quotes`, offset);
  return { kind: 'literal', text, offset, value: value === 'true' || value === 'false' ? value === 'true' : value };
}

function tokenAt(source: string, offset: number): Token {
  const first = source.charAt(offset);
  if ('\'"['.includes(first)) return enclosed(source, offset);
  if (/\p{L}/u.test(first)) return word(source, offset);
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

export function tokenizeWhen(source: string): Token[] {
  const tokens: Token[] = [];
  for (let offset = 0; offset < source.length; ) {
    const token = /\s/.test(source.charAt(offset)) ? undefined : tokenAt(source, offset);
    if (token) tokens.push(token);
    offset += token?.text.length ?? 1;
  }
  return tokens;
}
