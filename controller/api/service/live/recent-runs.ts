import { getOrInsert } from '@/lib/base/maps';
import { RECENT_RUNS, type RunOutcome } from '@/lib/catalog/entries';
import { LABEL } from '@/lib/model/labels';
import { keyText, type ObjectKey } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import type { RunFilter } from '@/lib/model/run-query';
import { type RunSummary, templatesUsed } from '@/lib/model/summary';
import { runStatus } from '@/lib/views/status';
import type { FeedRequest } from './feed';
import { filterByListAccess } from './list-access';
import { watchListChanges } from './list-changes';
import type { Watcher } from './value-feed';

/** How runs are tied to the object that they come from. */
export interface Lineage {
  readonly originsOf: (run: Run) => ObjectKey[];
  readonly filterOf: (origin: ObjectKey) => RunFilter;
}

export const BY_TEMPLATE: Lineage = {
  originsOf: (run) =>
    templatesUsed(run).map((template) => {
      const [scope, name = ''] = template.split('/');
      return { namespace: scope === 'cluster' ? '' : run.metadata.namespace, name };
    }),
  filterOf: ({ namespace, name }) =>
    namespace ? { templates: [`namespaced/${name}`], namespaces: [namespace] } : { templates: [`cluster/${name}`] },
};

export const BY_CRON: Lineage = {
  originsOf({ metadata: { namespace, labels } }) {
    const name = labels?.[LABEL.cronWorkflow];
    return name ? [{ namespace, name }] : [];
  },
  filterOf: ({ namespace, name }) => ({ labelSelector: `${LABEL.cronWorkflow}=${name}`, namespaces: [namespace] }),
};

/** Gives an object's latest runs, and asks the store again only once one of them has moved. */
export function recentRuns(
  request: FeedRequest,
  watcher: Watcher,
  lineage: Lineage,
): (origin: ObjectKey) => Promise<RunSummary[]> {
  const runs = request.context.allRuns;
  const known = new Map<string, Promise<RunSummary[]>>();
  watcher.closeWith(
    watchListChanges(runs, (run, moved) => {
      for (const origin of moved ? lineage.originsOf(run) : []) if (known.delete(keyText(origin))) watcher.changed();
    }),
  );
  return (origin) => getOrInsert(known, keyText(origin), () => latestRuns(request, lineage.filterOf(origin)));
}

export async function latestRuns(request: FeedRequest, filter: RunFilter): Promise<RunSummary[]> {
  const page = await request.context.allRuns.list({ ...filter, limit: RECENT_RUNS });
  return filterByListAccess(request.context, 'workflows', page.runs, ({ namespace }) => namespace);
}

export function outcomeOf(run: RunSummary): RunOutcome {
  const { namespace, name, uid, historical, createdMs, retried } = run;
  return { namespace, name, uid, historical, createdMs, retried, ...runStatus(run) };
}
