import type { RunStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { templatesUsed } from '@/lib/model/summary';

/** `moved`: the run may have entered or left a list. Most writes only change its nodes, and move nothing. */
export function watchListChanges(
  runs: Pick<RunStore, 'watch'>,
  listener: (run: Run, moved: boolean) => void,
): Unsubscribe {
  const listStateOfOpenRuns = new Map<string, string>();
  return runs.watch(({ type, run }) => {
    const { metadata, status } = run;
    const listState = JSON.stringify([
      status.phase,
      status.message,
      metadata.labels,
      run.spec.suspend,
      templatesUsed(run),
    ]);
    const moved = type !== 'changed' || listStateOfOpenRuns.get(metadata.uid) !== listState;
    if (type === 'deleted' || hasEnded(status.phase)) listStateOfOpenRuns.delete(metadata.uid);
    else listStateOfOpenRuns.set(metadata.uid, listState);
    listener(run, moved);
  });
}
