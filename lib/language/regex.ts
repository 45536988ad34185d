import { RE2JS } from 're2js';
import { messageOf } from '../model/json';
import { cachedByText } from './cache';
import { LanguageError, quoted } from './errors';
import { LIMITS } from './limits';

const CACHED_PATTERNS = 64;

/** Go's syntax, matched in linear time: a user's pattern never reaches JavaScript's backtracking engine. */
export const compileRegex: (pattern: string) => RE2JS = cachedByText((pattern) => {
  if (pattern.length > LIMITS.regexLength) {
    throw new LanguageError(`a regular expression may have at most ${LIMITS.regexLength} characters`);
  }
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    throw new LanguageError(`${quoted(pattern)} is not a regular expression: ${messageOf(error)}`);
  }
}, CACHED_PATTERNS);
