import type { RunStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { getOrInsert } from '@/lib/base/maps';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { templatesUsed } from '@/lib/model/summary';

/** Worked out once for all the dashboards that hear of a write. */
const listStates = new WeakMap<Run, string>();

function listStateOf(run: Run): string {
  const { metadata, spec, status } = run;
  return getOrInsert(listStates, run, () =>
    JSON.stringify([status.phase, status.message, metadata.labels, spec.suspend, templatesUsed(run)]),
  );
}

/** `moved`: the run may have entered or left a list. Most writes only change its nodes, and move nothing. */
export function watchListChanges(
  runs: Pick<RunStore, 'watch'>,
  listener: (run: Run, moved: boolean) => void,
): Unsubscribe {
  const listStateOfOpenRuns = new Map<string, string>();
  return runs.watch(({ type, run }) => {
    const { metadata, status } = run;
    const listState = listStateOf(run);
    const moved = type !== 'changed' || listStateOfOpenRuns.get(metadata.uid) !== listState;
    if (type === 'deleted' || hasEnded(status.phase)) listStateOfOpenRuns.delete(metadata.uid);
    else listStateOfOpenRuns.set(metadata.uid, listState);
    listener(run, moved);
  });
}
