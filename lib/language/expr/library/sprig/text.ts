import { LanguageError } from '../../../errors';
import { goQuote } from '../../../printf';
import type { Value } from '../../value';
import { joined, repeated, replaced, split, trimmed } from '../shared';
import { anything, type Builtin, count, type FunctionTable, fn, text, variadic } from '../signature';
import { looseText, looseTexts } from './casts';

const ELLIPSIS = '...';

function indented(spaces: number, lines: string): string {
  if (spaces < 0) throw new LanguageError('the count must not be negative');
  const margin = repeated(' ', spaces);
  return margin + replaced(lines, '\n', `\n${margin}`);
}

function substring(start: number, end: number, whole: string): string {
  const to = end < 0 || end > whole.length ? whole.length : end;
  if (start > to) throw new LanguageError(`the start, ${start}, is past the end`);
  return whole.slice(Math.max(0, start), to);
}

function abbreviated(whole: string, width: number, offset = 0): string {
  if (width < 4 || (offset > 0 && width < 7) || whole.length <= width) return whole;
  const room = width - ELLIPSIS.length;
  const from = Math.min(offset, whole.length - room);
  if (from <= 4) return whole.slice(0, room) + ELLIPSIS;
  return ELLIPSIS + abbreviated(whole.slice(from), room);
}

function wrapped(whole: string, wanted: number, newline: string, breaksWords: boolean): string {
  const width = Math.max(1, wanted);
  const lines: string[] = [];
  let at = 0;
  while (whole.length - at > width) {
    if (whole[at] === ' ') {
      at += 1;
      continue;
    }
    const lastSpace = whole.slice(at, at + width + 1).lastIndexOf(' ');
    const overrun = breaksWords ? at + width : whole.indexOf(' ', at + width);
    const end = lastSpace >= 0 ? at + lastSpace : overrun;
    if (end < 0) break;
    lines.push(whole.slice(at, end));
    at = whole[end] === ' ' ? end + 1 : end;
  }
  return joined([...lines, whole.slice(at)], newline || '\n');
}

/** `HTTPServer2x` has the words `http` and `server2x`. */
function delimited(delimiter: string): Builtin {
  const boundary = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L})(?=\d{1,20}\p{Ll})|[-_\s]/gu;
  return fn([text], (words) => words.replace(boundary, delimiter).toLowerCase());
}

/** Delimiters at either end stay, and a word in capitals is lowered. */
function camelCased(words: string): string {
  return words
    .replace(/[^-_\s]+/g, (word) => {
      const rest = word.slice(1);
      return word.charAt(0).toUpperCase() + (word === word.toUpperCase() ? rest.toLowerCase() : rest);
    })
    .replace(/(?<=[^-_\s])[-_\s](?=[^-_\s])/g, '');
}

function swappedCase(character: string): string {
  return character === character.toUpperCase() ? character.toLowerCase() : character.toUpperCase();
}

function numbered(parts: readonly string[]): Value {
  return new Map(parts.map((part, index) => [`_${index}`, part]));
}

function spaced(each: (part: string) => string): Builtin {
  return variadic([], anything, (parts) => looseTexts(parts).map(each).join(' '));
}

const trimAll = fn([text, text], (cutset, s) => trimmed(s, cutset));

export const TEXT: FunctionTable = {
  hello: fn([], () => 'Hello!'),
  trim: fn([text], (s) => s.trim()),
  trimAll,
  trimall: trimAll,
  trimPrefix: fn([text, text], (prefix, s) => (s.startsWith(prefix) ? s.slice(prefix.length) : s)),
  trimSuffix: fn([text, text], (suffix, s) => (s.endsWith(suffix) ? s.slice(0, s.length - suffix.length) : s)),
  upper: fn([text], (s) => s.toUpperCase()),
  lower: fn([text], (s) => s.toLowerCase()),
  title: fn([text], (s) => s.replace(/(?<![\p{L}\d_])\p{L}/gu, (letter) => letter.toUpperCase())),
  untitle: fn([text], (s) => s.replace(/(?<!\S)\p{L}/gu, (letter) => letter.toLowerCase())),
  swapcase: fn([text], (s) => s.replace(/\p{L}/gu, swappedCase)),
  snakecase: delimited('_'),
  kebabcase: delimited('-'),
  camelcase: fn([text], camelCased),
  initials: fn([text], (s) => (s.match(/(?<!\S)\S/gu) ?? []).join('')),
  nospace: fn([text], (s) => s.replace(/\s/g, '')),
  repeat: fn([count, text], (times, s) => repeated(s, times)),
  substr: fn([count, count, text], substring),
  trunc: fn([count, text], (length, s) => (length < 0 ? s.slice(length) : s.slice(0, length))),
  abbrev: fn([count, text], (width, s) => abbreviated(s, width)),
  abbrevboth: fn([count, count, text], (offset, width, s) => abbreviated(s, width, offset)),
  wrap: fn([count, text], (width, s) => wrapped(s, width, '\n', false)),
  wrapWith: fn([count, text, text], (width, newline, s) => wrapped(s, width, newline, true)),
  contains: fn([text, text], (part, s) => s.includes(part)),
  hasPrefix: fn([text, text], (prefix, s) => s.startsWith(prefix)),
  hasSuffix: fn([text, text], (suffix, s) => s.endsWith(suffix)),
  quote: spaced(goQuote),
  squote: spaced((part) => `'${part}'`),
  cat: spaced(String),
  indent: fn([count, text], indented),
  nindent: fn([count, text], (spaces, s) => `\n${indented(spaces, s)}`),
  replace: fn([text, text, text], (old, replacement, s) => replaced(s, old, replacement)),
  plural: fn([text, text, count], (one, many, amount) => (amount === 1 ? one : many)),
  toString: fn([looseText], String),
  toStrings: fn([looseTexts], (texts) => texts),
  split: fn([text, text], (separator, s) => numbered(split(s, separator))),
  splitn: fn([text, count, text], (separator, most, s) => numbered(split(s, separator, most))),
  splitList: fn([text, text], (separator, s) => split(s, separator)),
  join: fn([text, looseTexts], (separator, parts) => joined(parts, separator)),
  sortAlpha: fn([looseTexts], (texts) => texts.toSorted()),
};
