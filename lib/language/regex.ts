import { RE2JS } from 're2js';
import { messageOf } from '../model/json';
import { cachedByText } from './cache';
import { LanguageError, quoted, UnsupportedError } from './errors';
import { LIMITS } from './limits';

const CACHED_PATTERNS = 64;

const PIECE =
  /\\Q.*?(?:\\E|$)|\\[pPx]\{\w*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\((?:\?[^:>)]*[:>]?)?|\{(\d+),?(\d*)\}|./gsu;

/** About how many instructions it has once its repetitions are written out. Writing out millions takes seconds. */
function writtenOutSize(pattern: string): number {
  const outer: number[] = [];
  let [total, last] = [0, 0];
  for (const [piece, least, most] of pattern.matchAll(PIECE)) {
    if (least !== undefined) total += last * (Math.max(1, Number(most || least)) - 1);
    else if (piece.startsWith('(')) {
      outer.push(total);
      total = 0;
    } else {
      last = piece === ')' ? total : piece.startsWith('\\Q') ? piece.length : 1;
      total = last + (piece === ')' ? (outer.pop() ?? 0) : total);
    }
  }
  return total;
}

function compile(pattern: string): RE2JS | LanguageError {
  const tooLarge = (what: string): LanguageError => new UnsupportedError(`the pattern ${quoted(pattern)} ${what}`);
  if (pattern.length > LIMITS.regexLength)
    return tooLarge(`is longer than the limit of ${LIMITS.regexLength} characters`);
  try {
    const regex = writtenOutSize(pattern) > 2 * LIMITS.regexSize ? undefined : RE2JS.compile(pattern);
    if (regex && regex.programSize() <= LIMITS.regexSize) return regex;
    return tooLarge(`passes the limit of ${LIMITS.regexSize} instructions once its repetitions are written out`);
  } catch (error) {
    return new LanguageError(`${quoted(pattern)} is not a regular expression: ${messageOf(error)}`);
  }
}

/** A compiler with a cache of its own, of what `prepare` makes of each pattern. */
export function regexCompiler<T extends object>(prepare: (regex: RE2JS) => T): (pattern: string) => T {
  const compiled = cachedByText((pattern): T | LanguageError => {
    const regex = compile(pattern);
    return regex instanceof LanguageError ? regex : prepare(regex);
  }, CACHED_PATTERNS);
  return (pattern) => {
    const regex = compiled(pattern);
    if (regex instanceof LanguageError) throw regex;
    return regex;
  };
}

/** Go's syntax, matched in linear time: a user's pattern never reaches JavaScript's backtracking engine. */
export const compileRegex: (pattern: string) => RE2JS = regexCompiler((regex) => regex);
