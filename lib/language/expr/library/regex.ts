import type { RE2JS } from 're2js';
import { compileRegex } from '../../regex';
import type { Budget } from '../budget';

/** Matching costs at most the size of the compiled pattern for each character, and is charged beforehand. */
export function regexFor(pattern: string, subject: string, budget: Budget): RE2JS {
  const regex = compileRegex(pattern);
  budget.spend(regex.programSize() * (1 + subject.length / 16));
  return regex;
}
