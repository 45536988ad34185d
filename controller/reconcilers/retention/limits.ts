import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RetentionSettings } from '@/controller/config/retention';
import { Loop, type LoopOptions, type Reconciled } from '@/controller/loop/loop';
import { type RunningLoop, runLoop } from '@/controller/loop/running';
import type { AllRuns } from '@/controller/ports/all-runs';
import { everyRun } from '@/controller/ports/paging';
import type { RunId } from '@/controller/ports/runner';
import type { RunStore } from '@/controller/ports/store';
import { FINAL_PHASES, hasEnded } from '@/lib/model/phases';
import { LATEST_MS } from '@/lib/model/run-order';
import type { RunFilter } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';
import { deleteEnded, removeEach } from '../delete-runs';

/** An age is checked this many times in its span, within the bounds below. */
const CHECKS_PER_AGE = 10;
const MIN_CHECK_MS = 1000;
const MAX_CHECK_MS = 3_600_000;
/** After a pass, a rule pauses for this many times as long as it took to find the first run to remove. */
const THROTTLE_FACTOR = 20;
const MAX_THROTTLE_MS = 60_000;
const MAX_KEPT_READ = 500;

/** Which runs are too many or too old, and what is done with them. */
interface RetentionRule {
  /** Without one, it is a count, which only a run's end can break. */
  readonly ageMs?: number;
  findExcess(nowMs: number): AsyncIterable<RunId>;
  remove(run: RunId): Promise<void>;
}

/** The history's own limit. */
export function historyRules(allRuns: AllRuns, { persistence }: RetentionSettings): Map<string, RetentionRule> {
  const ageMs = persistence?.archiveTTL;
  if (!ageMs) return new Map();
  const findExcess: RetentionRule['findExcess'] = (nowMs) =>
    everyRun(allRuns.history, { ...endedBefore(nowMs - ageMs), historical: true });
  return new Map([['archiveTTL', { ageMs, findExcess, remove: (run) => allRuns.unarchive(run) }]]);
}

/** The limits that delete objects. */
export function objectRules(runs: RunStore, allRuns: AllRuns, settings: RetentionSettings): Map<string, RetentionRule> {
  const { maxAge: ageMs, maxRuns } = settings.retention ?? {};
  const { completed, failed, errored } = settings.retentionPolicy ?? {};
  const rules = new Map<string, RetentionRule>();
  const purge: RetentionRule['remove'] = async (run) => {
    await allRuns.unarchive(run);
    await deleteEnded(runs, run);
  };
  if (ageMs) {
    const findExcess: RetentionRule['findExcess'] = (nowMs) => everyRun(allRuns, endedBefore(nowMs - ageMs));
    rules.set('maxAge', { ageMs, findExcess, remove: purge });
  }
  if (maxRuns)
    rules.set('maxRuns', { findExcess: () => allButNewest(allRuns, { phases: FINAL_PHASES }, maxRuns), remove: purge });
  const kept = { Succeeded: completed, Failed: failed, Error: errored };
  for (const phase of FINAL_PHASES) {
    const count = kept[phase];
    if (count === undefined) continue;
    rules.set(phase, {
      findExcess: () => allButNewest(runs, { phases: [phase] }, count),
      remove: (run) => deleteEnded(runs, run),
    });
  }
  return rules;
}

/** The bound on its creation follows from the other, and spares the store a look at every newer run. */
function endedBefore(ms: number): RunFilter {
  return { finishedBeforeMs: ms, createdBeforeMs: ms };
}

async function* allButNewest(
  source: Pick<RunStore, 'list' | 'count'>,
  filter: RunFilter,
  kept: number,
): AsyncGenerator<RunSummary> {
  const countFrom = async (createdAfterMs?: number): Promise<number> =>
    Object.values(await source.count({ ...filter, createdAfterMs })).reduce((sum, count) => sum + count);
  if ((await countFrom()) <= kept) return;
  // Counting is far cheaper than reading, so most of the runs that stay are passed over by bisecting their times.
  let [tooEarlyMs, fromMs, seen] = [0, LATEST_MS, 0];
  while (kept - seen > MAX_KEPT_READ && fromMs - tooEarlyMs > 1) {
    const middleMs = Math.floor((tooEarlyMs + fromMs) / 2);
    const count = await nextTurn().then(() => countFrom(middleMs));
    if (count > kept) tooEarlyMs = middleMs;
    else [fromMs, seen] = [middleMs, count];
  }
  for await (const run of everyRun(source, { ...filter, createdBeforeMs: fromMs })) if (++seen > kept) yield run;
}

/** Keeps applying the rules. Each is a key of the loop. */
export function startLimits(
  name: string,
  rules: ReadonlyMap<string, RetentionRule>,
  runs: RunStore,
  options: LoopOptions,
): Promise<RunningLoop> {
  const { clock } = options;
  const throttledUntilMs = new Map<string, number>();

  async function reconcile(key: string): Promise<Reconciled> {
    const rule = rules.get(key);
    const nowMs = clock.now();
    const throttleMs = (throttledUntilMs.get(key) ?? 0) - nowMs;
    if (!rule || (throttleMs > 0 && throttleMs <= MAX_THROTTLE_MS))
      return { worked: false, wakeAtMs: nowMs + throttleMs };
    let foundMs: number | undefined;
    const worked = await removeEach(rule.findExcess(nowMs), (run) => {
      foundMs ??= clock.now();
      return rule.remove(run);
    });
    throttledUntilMs.set(
      key,
      clock.now() + Math.min(((foundMs ?? clock.now()) - nowMs) * THROTTLE_FACTOR, MAX_THROTTLE_MS),
    );
    if (rule.ageMs === undefined) return { worked };
    const checkMs = Math.min(Math.max(rule.ageMs / CHECKS_PER_AGE, MIN_CHECK_MS), MAX_CHECK_MS);
    return { worked, wakeAtMs: nowMs + checkMs };
  }

  const loop = new Loop({ name, keys: async () => [...rules.keys()], reconcile }, { ...options, sweepMs: 0 });
  const unsubscribe = runs.watch(({ type, run }) => {
    if (type === 'deleted' || !hasEnded(run.status.phase)) return;
    for (const [key, rule] of rules) if (rule.ageMs === undefined) loop.enqueue(key);
  });
  return runLoop(loop, unsubscribe);
}
