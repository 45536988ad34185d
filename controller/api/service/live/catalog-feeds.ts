import type { CatalogRow, CronRow } from '@/lib/catalog/entries';
import type { ValueMessage } from '@/lib/live/topics';
import { CLUSTER_WORKFLOW_TEMPLATE, CRON_WORKFLOW, type Kind, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import { ANNOTATION } from '@/lib/model/labels';
import type { KubeObject, ObjectKey, Stored } from '@/lib/model/objects';
import type { Feed, FeedRequest } from './feed';
import { filterByListAccess } from './list-access';
import { ObjectCache } from './object-cache';
import { BY_CRON, BY_TEMPLATE, type Lineage, outcomeOf, recentRuns } from './recent-runs';
import { valueFeed, type Watcher } from './value-feed';

const TEMPLATE_KINDS = [WORKFLOW_TEMPLATE, CLUSTER_WORKFLOW_TEMPLATE];

/** Gives the function that lists what the caller may see of these kinds. */
async function watchKinds<T extends KubeObject>(
  request: FeedRequest,
  watcher: Watcher,
  kinds: readonly Kind<T>[],
): Promise<() => Promise<Stored<T>[]>> {
  const lists: (() => Promise<Stored<T>[]>)[] = [];
  for (const kind of kinds) {
    const cache = await ObjectCache.of(request.context.store.objects, kind);
    watcher.closeWith(cache.watch(watcher.changed));
    lists.push(() =>
      filterByListAccess(request.context, kind.plural, cache.all(), ({ metadata }) => metadata.namespace),
    );
  }
  return async () => (await Promise.all(lists.map((list) => list()))).flat();
}

function catalogFeed<T extends KubeObject, Row>(
  kinds: readonly Kind<T>[],
  lineage: Lineage,
  rowOf: (common: CatalogRow, object: Stored<T>) => Row,
): Feed<ValueMessage<Record<string, Row>>> {
  return valueFeed(async (request, watcher) => {
    const list = await watchKinds(request, watcher, kinds);
    const runsOf = recentRuns(request, watcher, lineage);
    return async () => {
      const rows: Record<string, Row> = {};
      for (const object of await list()) {
        const { namespace, name, uid, annotations = {} } = object.metadata;
        const outcomes = (await runsOf({ namespace, name })).map(outcomeOf);
        const words = { title: annotations[ANNOTATION.title], description: annotations[ANNOTATION.description] };
        rows[uid] = rowOf({ namespace, name, ...words, outcomes }, object);
      }
      return rows;
    };
  });
}

export const templatesFeed = catalogFeed(TEMPLATE_KINDS, BY_TEMPLATE, (row) => row);

export const cronsFeed = catalogFeed(
  [CRON_WORKFLOW],
  BY_CRON,
  (row, cron): CronRow => ({ ...row, cron: { ...cron, spec: { ...cron.spec, workflowSpec: {} } } }),
);

export const namesFeed = valueFeed(async (request, watcher) => {
  const templates = await watchKinds(request, watcher, TEMPLATE_KINDS);
  const crons = await watchKinds(request, watcher, [CRON_WORKFLOW]);
  const keyOf = ({ metadata: { namespace, name } }: Stored<KubeObject>): ObjectKey => ({ namespace, name });
  return async () => ({ templates: (await templates()).map(keyOf), crons: (await crons()).map(keyOf) });
});
