// Regular expressions within a budget. One search is linear, but how much of the text it reads, and with how many
// threads, shows only as it runs, and a search for all matches may read the text again for each.
import type { Matcher, RE2JS } from 're2js';
import { LIMITS } from '../../limits';
import { regexCompiler } from '../../regex';
import { type Budget, textSize } from '../budget';
import { spendOnSearch } from './costs';

/** Finding out that a pattern is wrong can be slow, and a JSONPath filter goes on after an error. */
const REFUSAL_STEPS = LIMITS.expressionWork / 4;
const COMPILING_STEPS = { pattern: 1000, character: 100, instruction: 20, foldedRange: 100_000 };
const IGNORES_CASE = /\(\?[msU]*i/;
/** To ignore case in a range, re2js visits each of its characters. */
const WIDE_RANGE = /-(?:\\x\{|[^\0-\u07ff])/g;
const SEARCH_STEPS = 30;
const INSTRUCTION_STEPS = 1 / 2;
/** A thread that tracks groups copies them all at each character. */
const GROUPS_PER_INSTRUCTION = 8;

interface MeteredRegex {
  readonly regex: RE2JS;
  /** The text that every match starts with. */
  readonly prefix: string;
  /** Of the search that is running. */
  budget?: Budget;
  stepsEach: number;
}

export interface Search {
  readonly regex: RE2JS;
  readonly matcher: Matcher;
  readonly find: () => boolean;
  readonly group: (index: number) => string | null;
}

/**
 * re2js cannot be interrupted, but its two general engines fetch every instruction through `prog.inst`, so that is
 * where they pay. Its shortcuts, which would scan the text unseen, are switched off. A test holds it to this.
 */
const compileMetered = regexCompiler((regex): MeteredRegex => {
  const engine = regex.re2();
  Object.assign(engine, { prefilter: null, onepass: null });
  const metered: MeteredRegex = { regex, prefix: engine.prefix, stepsEach: 0 };
  const instructions: unknown = engine.prog.inst;
  Object.defineProperty(engine.prog, 'inst', {
    get() {
      metered.budget?.spend(metered.stepsEach);
      return instructions;
    },
  });
  return metered;
});

const paidFor = new WeakMap<Budget, Map<string, MeteredRegex>>();

/** Each budget pays once for a pattern, whether or not it was in the cache. */
function compiledFor(pattern: string, budget: Budget): MeteredRegex {
  const patterns = paidFor.get(budget) ?? new Map<string, MeteredRegex>();
  const known = patterns.get(pattern);
  if (known) return known;
  const { pattern: each, character, instruction, foldedRange } = COMPILING_STEPS;
  const written = pattern.slice(0, LIMITS.regexLength);
  const ranges = IGNORES_CASE.test(written) ? (written.match(WIDE_RANGE)?.length ?? 0) : 0;
  budget.spend(each + written.length * character + ranges * foldedRange);
  let steps = REFUSAL_STEPS;
  try {
    const metered = compileMetered(pattern);
    steps = metered.regex.programSize() * instruction;
    paidFor.set(budget, patterns.set(pattern, metered));
    return metered;
  } finally {
    budget.spend(steps);
  }
}

export function searchFor(pattern: string, subject: string, budget: Budget): Search {
  const metered = compiledFor(pattern, budget);
  const { regex } = metered;
  budget.spend(textSize(subject.length));
  spendOnSearch(budget, subject, metered.prefix, 0);
  const matcher = regex.matcher(subject);
  const paying = <T>(groups: number, work: () => T): T => {
    budget.spend(SEARCH_STEPS);
    metered.budget = budget;
    metered.stepsEach = INSTRUCTION_STEPS * (1 + groups / GROUPS_PER_INSTRUCTION);
    try {
      return work();
    } finally {
      metered.budget = undefined;
    }
  };
  return {
    regex,
    matcher,
    find: () => paying(0, () => matcher.find()),
    group: (index) => paying(regex.groupCount(), () => matcher.group(index)),
  };
}

export function matches(pattern: string, subject: string, budget: Budget): boolean {
  return searchFor(pattern, subject, budget).find();
}
