import { setImmediate } from 'node:timers/promises';
import type { RunId } from '@/controller/ports/runner';
import type { RunStore } from '@/controller/ports/store';
import { ignoreCodes } from '@/lib/model/errors';
import { FINAL_PHASES } from '@/lib/model/phases';

/** A removal takes many turns of the event loop, so on a busy server one at a time falls behind the runs that end. */
const AT_ONCE = 16;

/** Removes every run that it can, and only then throws the first failure. Tells whether there was any to remove. */
export async function removeEach(runs: AsyncIterable<RunId>, remove: (run: RunId) => Promise<void>): Promise<boolean> {
  const failures: unknown[] = [];
  const underWay = new Set<Promise<unknown>>();
  let found = false;
  try {
    for await (const { namespace, name, uid } of runs) {
      found = true;
      const removal: Promise<unknown> = remove({ namespace, name, uid })
        .catch((error) => failures.push(error))
        .finally(() => underWay.delete(removal));
      if (underWay.add(removal).size >= AT_ONCE) await Promise.race(underWay);
      // SQLite answers without leaving the event loop, and a long clean-up must not hold up the workflows.
      await setImmediate();
    }
  } finally {
    await Promise.all(underWay);
  }
  if (failures.length > 0) throw failures[0];
  return found;
}

/** Deletes the object of a run that has ended, unless it has been retried since it was chosen. */
export async function deleteEnded(runs: RunStore, { namespace, name, uid }: RunId): Promise<void> {
  const { runs: ended } = await runs.list({
    namespaces: [namespace],
    name,
    uids: [uid],
    phases: FINAL_PHASES,
    limit: 1,
  });
  if (ended.length === 0) return;
  await runs.delete({ namespace, name }, { uid, onlyIfEnded: true }).catch(ignoreCodes('NotFound'));
}
