import { type Clock, sleep, systemClock } from '@/controller/base/clock';
import type { RunStore } from '@/controller/ports/store';
import { type Backoff, backoffMs } from '@/lib/base/backoff';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import type { ObjectKey } from '@/lib/model/objects';
import { isEmptyPatch, type Run, type RunPatch } from '@/lib/model/run';

/** The controller may be writing a busy run all the time, so an action needs many retries. */
const MAX_TRIES = 100;
const BACKOFF: Backoff = { firstMs: 1, maxMs: 100 };

/** Applies an action to the stored run, retrying on conflict. */
export async function changeRun(
  runs: RunStore,
  key: ObjectKey,
  action: (run: Run) => RunPatch | Promise<RunPatch>,
  clock: Clock = systemClock,
): Promise<Run> {
  for (let tries = 1; ; tries += 1) {
    const run = await runs.get(key);
    if (!run) throw new HeadwayError('NotFound', `workflows.argoproj.io "${key.name}" not found`);
    const patch = await action(run);
    if (isEmptyPatch(patch)) return run;
    try {
      return await runs.write(patch);
    } catch (error) {
      if (!hasCode(error, 'Conflict') || tries === MAX_TRIES) throw error;
      await sleep(clock, backoffMs(BACKOFF, tries - 1));
    }
  }
}
