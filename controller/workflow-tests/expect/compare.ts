// One expected value against what the run gave. Each gives both as words if they differ, and nothing if they agree.
import { formatDuration, MILLISECOND_NS, parseDurationMs } from '@/lib/language/duration';
import { compileRegex } from '@/lib/language/regex';
import { isRecord } from '@/lib/model/json';
import { parameterText } from '@/lib/model/template';
import type { ExpectedDuration, ExpectedStep, ExpectedText, TextPattern } from '@/lib/model/workflow-test';

export interface Difference {
  readonly expected: string;
  readonly got: string;
}

const NOTHING = 'nothing';

function isPattern(expected: ExpectedText): expected is TextPattern {
  return isRecord(expected);
}

function fits(expected: ExpectedText, got: string | undefined): boolean {
  if (got === undefined) return false;
  if (!isPattern(expected)) return parameterText(expected) === got;
  const { contains = '', matches } = expected;
  return got.includes(contains) && (!matches || compileRegex(matches).matcher(got).find());
}

function described(expected: ExpectedText): string {
  if (!isPattern(expected)) return JSON.stringify(parameterText(expected));
  const { contains, matches } = expected;
  const demands = [contains && `contains ${JSON.stringify(contains)}`, matches && `matches /${matches}/`];
  return `text that ${demands.filter(Boolean).join(' and ')}`;
}

export function compareWords(expected: string | number | boolean, got: typeof expected): Difference | undefined {
  return expected === got ? undefined : { expected: String(expected), got: String(got) };
}

export function compareText(expected: ExpectedText, got: string | undefined): Difference | undefined {
  if (fits(expected, got)) return undefined;
  return { expected: described(expected), got: got === undefined ? NOTHING : JSON.stringify(got) };
}

function isList(expected: ExpectedStep['command']): expected is readonly ExpectedText[] {
  return Array.isArray(expected);
}

/** Word by word against a list; otherwise as one line. */
export function compareCommand(
  expected: NonNullable<ExpectedStep['command']>,
  got: readonly string[] | undefined,
): Difference | undefined {
  if (!isList(expected)) return compareText(expected, got?.join(' '));
  if (got?.length === expected.length && expected.every((each, index) => fits(each, got[index]))) return undefined;
  return {
    expected: `[${expected.map(described).join(', ')}]`,
    got: got ? `[${got.map(described).join(', ')}]` : NOTHING,
  };
}

function durationText(ms: number): string {
  return formatDuration(BigInt(Math.round(ms)) * MILLISECOND_NS);
}

export function compareElapsed(expected: ExpectedDuration, gotMs: number): Difference | undefined {
  const { atLeast, atMost } = typeof expected === 'object' ? expected : { atLeast: expected, atMost: expected };
  const [leastMs, mostMs] = [atLeast, atMost].map((each) => (each === undefined ? undefined : parseDurationMs(each)));
  if (gotMs >= (leastMs ?? gotMs) && gotMs <= (mostMs ?? gotMs)) return undefined;
  const bounds = [
    leastMs !== undefined && `at least ${durationText(leastMs)}`,
    mostMs !== undefined && `at most ${durationText(mostMs)}`,
  ];
  const wanted = leastMs === mostMs ? durationText(leastMs ?? 0) : bounds.filter(Boolean).join(' and ');
  return { expected: wanted, got: durationText(gotMs) };
}
