import { LanguageError, quoted, UnsupportedError } from '../errors';
import { LIMITS } from '../limits';
import type { Value } from './value';

export interface Token {
  kind: 'literal' | 'word' | 'symbol' | 'end';
  text: string;
  offset: number;
  value?: Value;
}

const BLANK = /\s+|\/\/[^\n]*/y;
const WORD = /[\p{L}_$][\p{L}\d_$]*/uy;
const NUMBER =
  /0[xX][\da-fA-F_]+|0[oO][0-7_]+|0[bB][01_]+|(?:\d[\d_]*(?:\.(?!\.)[\d_]*)?|\.\d[\d_]*)(?:[eE][+-]?\d+)?/y;
const SYMBOL = /#[a-z]*|\?\.(?!\d)|\?\?|\.\.|\*\*|&&|\|\||::|[=!<>]=|[-+*/%^<>!?:;,.|=()[\]{}]/y;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{([\da-fA-F]{1,6})\}|U([\da-fA-F]{8})|([0-3][0-7]{2})|(.))/gs;
const ESCAPED: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const MAX_INT = 2n ** 63n - 1n;

export function syntaxError(message: string, offset: number): LanguageError {
  return new LanguageError(`${message} at character ${offset + 1}`);
}

export function matchAt(pattern: RegExp, source: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(source)?.[0];
}

/** For every lexer, so that none reads far more than a parser will take. */
export function addToken(tokens: Token[], token: Token): void {
  if (tokens.push(token) > LIMITS.expressionTokens) {
    throw new UnsupportedError(`it has more than the limit of ${LIMITS.expressionTokens} names, values and operators`);
  }
}

function numberValue(text: string, offset: number): Value {
  const digits = text.replaceAll('_', '');
  const size = Number(digits);
  if (!Number.isFinite(size)) throw syntaxError(`${quoted(text)} is not a number`, offset);
  if (/^[\d.]*[.eE]/.test(digits)) return size;
  if (BigInt(digits) > MAX_INT) throw syntaxError(`${quoted(text)} is too large for an int`, offset);
  return BigInt(digits);
}

function unescaped(body: string, offset: number): string {
  return body.replace(ESCAPE, (whole: string, ...groups: (string | undefined)[]) => {
    const [byte, short, braced, long, octal, letter] = groups;
    if (letter !== undefined) {
      const character = '\\\'"`?'.includes(letter) ? letter : ESCAPED[letter];
      if (character !== undefined) return character;
    } else {
      const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? short ?? braced ?? long ?? '', 16);
      if (code <= 0x10ffff) return String.fromCodePoint(code);
    }
    throw syntaxError(`invalid escape ${whole} (write \\\\ for a backslash) in the string`, offset);
  });
}

function stringToken(source: string, offset: number): Token {
  const quote = source.charAt(offset);
  const raw = quote === '`';
  // Inside a raw string, two backticks stand for one.
  const skipsTwo = (at: number): boolean => source.startsWith(raw ? '``' : '\\', at);
  let end = offset + 1;
  while (end < source.length && (source[end] !== quote || skipsTwo(end))) end += skipsTwo(end) ? 2 : 1;
  if (end >= source.length) throw syntaxError('a string is never closed; it starts', offset);
  const body = source.slice(offset + 1, end);
  const value = raw ? body.replaceAll('``', '`') : unescaped(body, offset);
  return { kind: 'literal', text: source.slice(offset, end + 1), offset, value };
}

function tokenAt(source: string, offset: number): Token {
  if ('\'"`'.includes(source.charAt(offset))) return stringToken(source, offset);
  const number = matchAt(NUMBER, source, offset);
  if (number) return { kind: 'literal', text: number, offset, value: numberValue(number, offset) };
  const word = matchAt(WORD, source, offset);
  if (word) return { kind: 'word', text: word, offset };
  const symbol = matchAt(SYMBOL, source, offset);
  if (symbol) return { kind: 'symbol', text: symbol, offset };
  throw syntaxError(`unexpected ${quoted(source.charAt(offset))}`, offset);
}

function blankLength(source: string, offset: number): number {
  if (!source.startsWith('/*', offset)) return matchAt(BLANK, source, offset)?.length ?? 0;
  const close = source.indexOf('*/', offset + 2);
  if (close < 0) throw syntaxError('a comment is never closed; it starts', offset);
  return close + 2 - offset;
}

export function tokenize(source: string): Token[] {
  if (source.length > LIMITS.expressionLength) {
    throw new UnsupportedError(`it is longer than the limit of ${LIMITS.expressionLength} characters`);
  }
  const tokens: Token[] = [];
  for (let offset = 0; offset < source.length; ) {
    const blank = blankLength(source, offset);
    const token = blank > 0 ? undefined : tokenAt(source, offset);
    if (token) addToken(tokens, token);
    offset += token?.text.length ?? blank;
  }
  return tokens;
}
