import type { RE2JS } from 're2js';
import { LIMITS } from '../../limits';
import { compileRegex } from '../../regex';
import { type Budget, textSize } from '../budget';

/** Finding out that a pattern is too large is slow, and a JSONPath filter goes on after an error. */
const REFUSAL_STEPS = LIMITS.expressionWork / 4;

/** One search costs at most the size of the compiled pattern for each character, and is charged beforehand. */
export function regexFor(pattern: string, subject: string, budget: Budget): RE2JS {
  let steps = REFUSAL_STEPS;
  try {
    const regex = compileRegex(pattern);
    steps = regex.programSize() * textSize(subject.length);
    return regex;
  } finally {
    budget.spend(steps);
  }
}
