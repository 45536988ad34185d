import type { RunStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';

/** `moved`: the run may have entered or left a list. Most writes only change its nodes, and move nothing. */
export function watchRunMoves(
  runs: Pick<RunStore, 'watch'>,
  listener: (run: Run, moved: boolean) => void,
): Unsubscribe {
  const placesOfOpenRuns = new Map<string, string>();
  return runs.watch(({ type, run }) => {
    const { metadata, status } = run;
    const place = JSON.stringify([status.phase, status.message, metadata.labels, run.spec.suspend]);
    const moved = type !== 'changed' || placesOfOpenRuns.get(metadata.uid) !== place;
    if (type === 'deleted' || hasEnded(status.phase)) placesOfOpenRuns.delete(metadata.uid);
    else placesOfOpenRuns.set(metadata.uid, place);
    listener(run, moved);
  });
}
