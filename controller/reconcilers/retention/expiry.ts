import { Loop, type LoopOptions, type Reconciled } from '@/controller/loop/loop';
import { type RunningLoop, runLoop } from '@/controller/loop/running';
import { everyRun } from '@/controller/ports/paging';
import type { RunStore } from '@/controller/ports/store';
import { hasEnded } from '@/lib/model/phases';
import { type RunSummary, summarize } from '@/lib/model/summary';
import { deleteEnded, removeEach } from '../delete-runs';

/** One key and one timer serve all runs, so that startup time does not grow with the number of pending TTLs. */
const KEY = 'expired';
const LOOK_AHEAD_MS = 600_000;

/** Carries out `ttlStrategy`. */
export function startExpiry(runs: RunStore, options: LoopOptions): Promise<RunningLoop> {
  const { clock } = options;
  /** Unset during a pass, which may already have gone past the run that an event is about. */
  let plannedMs: number | undefined;

  async function reconcile(): Promise<Reconciled> {
    plannedMs = undefined;
    const nowMs = clock.now();
    let wakeAtMs = nowMs + LOOK_AHEAD_MS;
    async function* expired(): AsyncGenerator<RunSummary> {
      for await (const run of everyRun(runs, { expiresBeforeMs: wakeAtMs })) {
        const { expiresMs = wakeAtMs } = run;
        if (expiresMs <= nowMs) yield run;
        else wakeAtMs = Math.min(wakeAtMs, expiresMs);
      }
    }
    const worked = await removeEach(expired(), (run) => deleteEnded(runs, run));
    plannedMs = wakeAtMs;
    return { worked, wakeAtMs };
  }

  const loop = new Loop({ name: 'ttl', keys: async () => [KEY], reconcile }, { ...options, sweepMs: 0 });
  const unsubscribe = runs.watch(({ type, run }) => {
    if (type === 'deleted' || !hasEnded(run.status.phase) || run.metadata.deletionTimestamp) return;
    const { expiresMs } = summarize(run);
    if (expiresMs !== undefined && (plannedMs === undefined || expiresMs < plannedMs)) loop.enqueue(KEY);
  });
  return runLoop(loop, unsubscribe);
}
