// Calls every function of the expression language, over and over, with arguments of every shape that it takes, and
// finds how long a whole budget of such calls would last. lib/language/expr/library/costs.ts is set by this.
import { LanguageError } from '@/lib/language/errors';
import { evaluate } from '@/lib/language/expr';
import { Budget } from '@/lib/language/expr/budget';
import { BUILTINS } from '@/lib/language/expr/library/builtins';
import { SPRIG } from '@/lib/language/expr/library/sprig';
import { LIMITS } from '@/lib/language/limits';
import { scopeOf } from '@/lib/language/scope';
import { threadCpuMs } from '../support/usage';

const LENGTH = 2000;
const SAMPLE_STEPS = 20_000;
const SHOWN = 25;

const numbers = Array.from({ length: LENGTH }, (_, index) => (index * 7919) % LENGTH);
const records = numbers.slice(0, LENGTH / 5).map((id) => ({ id, name: `item-${id}`, tags: ['a'] }));
const SCOPE = scopeOf({
  one: 1,
  many: LENGTH,
  letter: 'a',
  empty: '',
  same: 'a'.repeat(LENGTH),
  words: 'aB c/<\n'.repeat(LENGTH / 7),
  wide: 'Ä😀 ß'.repeat(LENGTH / 5),
  capitals: 'A'.repeat(LENGTH),
  digits: '1'.repeat(LENGTH),
  json: JSON.stringify(records),
  hours: '1h'.repeat(LENGTH / 2),
  day: '2026-01-02',
  stamp: 'Mon, 02 Jan 2006 15:04:05 MST',
  zone: 'Europe/Lisbon',
  version: '1.2.3',
  numbers,
  texts: numbers.map(String),
  pairs: numbers.map((each) => [each, each]),
  records,
  table: Object.fromEntries(numbers.map((each) => [`k${each}`, each])),
});
const SMALL = ['one', 'letter', 'empty', 'day', 'zone', 'version', 'now()'];
const LARGE = 'many same words wide capitals digits json hours stamp numbers texts pairs records table'.split(' ');

/** What is not a plain call. */
const OTHERS = [
  'any(numbers, # < 0)',
  'map(numbers, [#])',
  'map(numbers, {a: #})',
  'map(numbers, # * 2 + one)',
  'map(numbers, letter + letter)',
  'map(numbers, table.missing)',
  'map(numbers, table[string(#)])',
  'map(numbers, now().In(zone).Format(day))',
  'map(numbers, now().AddDate(0, 1, 0))',
  'sum(numbers)',
  'sortBy(records, .name)',
  'groupBy(numbers, #)',
  'reduce(numbers, #acc + #)',
  '1..many',
  'table == fromPairs(toPairs(table))',
  '-1 in numbers',
  'table[numbers]',
  'wide[1:]',
  'same matches "(a|b)*c"',
  'same matches "(?i)[a-z]{200}c"',
  'map(texts, letter matches #)',
  'map(texts, letter matches `(?i)\\pL[\\x{100}-\\x{1e000}]` + #)',
  'sprig.regexFindAll("a*b|a", same, -1)',
  'sprig.regexReplaceAll(repeat("(a?)", 200), same, "$1")',
  'jsonpath(json, "$..*..*")',
  'jsonpath(json, "$[?(@.a.b == 1)]")',
  'jsonpath(json, "$[?(nothing(@))]")',
  'jsonpath(json, "$[?(timezone(@.name))]")',
  'jsonpath("[1]", "$[0]")',
];

function argumentLists(): string[] {
  const lists = [...SMALL, ...LARGE].flatMap((main) => [
    [main],
    [main, main],
    ...SMALL.flatMap((other) => [
      [main, other],
      [other, main],
    ]),
    ...['one', 'letter'].flatMap((other) => [
      [main, 'letter', other],
      ['letter', main, other],
      [other, 'letter', main],
      ['letter', other, main],
    ]),
  ]);
  return [...new Set(['', 'day, now(), zone', ...lists.map((list) => list.join(', '))])];
}

/** How long a whole budget would last, going by a part of one. Nothing if the call is refused for another reason. */
function budgetMs(call: string, steps: number): number | undefined {
  const meter = { steps: 0 };
  const budget = new Budget(meter);
  const startMs = threadCpuMs();
  try {
    for (let times = 1; meter.steps < steps; times *= 4) {
      evaluate(`all(1..${times}, (${call}; true))`, SCOPE, { budget, nowMs: 0, random: Math.random });
    }
  } catch (error) {
    if (!(error instanceof LanguageError)) throw error;
    if (!budget.isSpent) return undefined;
  }
  return ((threadCpuMs() - startMs) * LIMITS.expressionWork) / Math.min(meter.steps, LIMITS.expressionWork);
}

function dearest(calls: readonly string[]): [string, number] {
  const sampled = calls.map((call): [string, number] => [call, budgetMs(call, SAMPLE_STEPS) ?? 0]);
  // A sample may hold a collection of garbage, so the worst few are tried at length.
  const worst = sampled.sort(([, a], [, b]) => b - a).slice(0, 3);
  const tried = worst.map(([call]): [string, number] => [call, budgetMs(call, LIMITS.expressionWork / 8) ?? 0]);
  return tried.reduce((a, b) => (b[1] > a[1] ? b : a));
}

export function tryFunctions(chosen: RegExp): void {
  // Several names stand for some functions.
  const sprig = new Map(Object.entries(SPRIG).map(([name, builtin]) => [builtin, `sprig.${name}`]));
  const lists = argumentLists();
  const groups = [...Object.keys(BUILTINS), 'toJson', ...sprig.values()]
    .filter((name) => chosen.test(name))
    .map((name) => lists.map((list) => `${name}(${list})`));
  const results = [...groups, ...OTHERS.filter((each) => chosen.test(each)).map((each) => [each])].map(dearest);
  console.log(`The dearest of ${results.length} functions and operators, for ${LIMITS.expressionWork} steps:`);
  for (const [call, ms] of results.sort(([, a], [, b]) => b - a).slice(0, SHOWN)) {
    console.log(`${String(Math.round(ms)).padStart(6)} ms  ${call}`);
  }
}
