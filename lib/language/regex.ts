import { RE2JS } from 're2js';
import { messageOf } from '../model/json';
import { cachedByText } from './cache';
import { LanguageError, quoted } from './errors';
import { LIMITS } from './limits';

const CACHED_PATTERNS = 64;

/** The compiled pattern, or what is wrong with it. */
const compiled = cachedByText((pattern): RE2JS | string => {
  if (pattern.length > LIMITS.regexLength) return `it is longer than the limit of ${LIMITS.regexLength} characters`;
  try {
    const regex = RE2JS.compile(pattern);
    return regex.programSize() > LIMITS.regexSize ? 'its repetitions pass the limit on size' : regex;
  } catch (error) {
    return messageOf(error);
  }
}, CACHED_PATTERNS);

/** Go's syntax, matched in linear time: a user's pattern never reaches JavaScript's backtracking engine. */
export function compileRegex(pattern: string): RE2JS {
  const regex = compiled(pattern);
  if (typeof regex === 'string') throw new LanguageError(`${quoted(pattern)} is not a regular expression: ${regex}`);
  return regex;
}
