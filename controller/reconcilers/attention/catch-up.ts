// What happened to runs while no process was looking.
import { everyRun } from '@/controller/ports/paging';
import type { Episode } from '@/lib/attention/concern';
import { FINAL_PHASES, hasEnded, isFailure } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import type { RunSummary } from '@/lib/model/summary';
import type { MonitorParts } from './parts';

interface Missed {
  /** The open runs, and those that are no longer as their episodes have them. */
  readonly changed: readonly Run[];
  /** In the order in which they ended. A success is left out where it can clear no failure. */
  readonly ended: readonly Run[];
  /** The episodes whose runs are gone. */
  readonly orphans: readonly Episode[];
}

export async function missedSince(
  { allRuns, store }: Pick<MonitorParts, 'allRuns' | 'store'>,
  episodes: readonly Episode[],
  activeAfterMs: number,
): Promise<Missed> {
  const [changed, ended, orphans]: [(Run | undefined)[], (Run | undefined)[], Episode[]] = [[], [], []];
  for (const key of await store.runs.openKeys()) changed.push(await store.runs.get(key));
  for (const episode of episodes) {
    const { namespace, name, uid, kind, sinceMs } = episode;
    const [run] = (await allRuns.list({ namespaces: [namespace], name, uids: [uid], limit: 1 })).runs;
    if (!run) orphans.push(episode);
    else if (kind !== 'failed' || run.finishedMs !== sinceMs) changed.push(await allRuns.get(run));
  }
  const recent: RunSummary[] = [];
  for await (const run of everyRun(allRuns, { activeAfterMs, phases: FINAL_PHASES })) recent.push(run);
  const failing = new Set(
    [...episodes, ...recent.filter(({ phase }) => isFailure(phase))].map((each) => each.namespace),
  );
  for (const run of recent.sort((a, b) => (a.finishedMs ?? 0) - (b.finishedMs ?? 0)))
    if (failing.has(run.namespace)) ended.push(await allRuns.get(run));
  return {
    changed: changed.filter((run) => run !== undefined),
    ended: ended.filter((run): run is Run => run !== undefined && hasEnded(run.status.phase)),
    orphans,
  };
}
