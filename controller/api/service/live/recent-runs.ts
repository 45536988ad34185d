import { getOrInsert } from '@/lib/base/maps';
import { RECENT_RUNS, type RunOutcome } from '@/lib/catalog/entries';
import { LABEL } from '@/lib/model/labels';
import { keyText, type ObjectKey } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import type { RunFilter } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';
import { runStatus } from '@/lib/views/status';
import type { FeedRequest } from './feed';
import { filterByListAccess } from './list-access';
import { watchListChanges } from './list-changes';
import type { Watcher } from './value-feed';

/** How runs are tied to the object that they come from. */
export interface Lineage {
  readonly originOf: (run: Run) => ObjectKey | undefined;
  readonly filterOf: (origin: ObjectKey) => RunFilter;
}

export const BY_TEMPLATE: Lineage = {
  originOf: ({ metadata, spec: { workflowTemplateRef: ref } }) =>
    ref && { namespace: ref.clusterScope ? '' : metadata.namespace, name: ref.name },
  filterOf: ({ namespace, name }) => ({ template: name, namespaces: namespace ? [namespace] : undefined }),
};

export const BY_CRON: Lineage = {
  originOf({ metadata: { namespace, labels } }) {
    const name = labels?.[LABEL.cronWorkflow];
    return name ? { namespace, name } : undefined;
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
      const origin = moved && lineage.originOf(run);
      if (origin && known.delete(keyText(origin))) watcher.changed();
    }),
  );
  async function load(origin: ObjectKey): Promise<RunSummary[]> {
    const page = await runs.list({ ...lineage.filterOf(origin), limit: RECENT_RUNS });
    // A template and a cluster template may share a name.
    const own = page.runs.filter(
      ({ template }) => lineage !== BY_TEMPLATE || !template?.clusterScope === Boolean(origin.namespace),
    );
    return filterByListAccess(request, 'workflows', own, ({ namespace }) => namespace);
  }
  return (origin) => getOrInsert(known, keyText(origin), () => load(origin));
}

export function outcomeOf(run: RunSummary): RunOutcome {
  return { namespace: run.namespace, name: run.name, createdMs: run.createdMs, ...runStatus(run) };
}
