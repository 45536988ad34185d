import type { CatalogRow, CronRow } from '@/lib/catalog/entries';
import { CLUSTER_WORKFLOW_TEMPLATE, CRON_WORKFLOW, type Kind, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import { ANNOTATION } from '@/lib/model/labels';
import type { KubeObject, Stored } from '@/lib/model/objects';
import { readable } from './readable';
import { BY_CRON, BY_TEMPLATE, type Lineage, outcomeOf, recentRuns } from './recent-runs';
import { valueFeed } from './value-feed';

function catalogFeed<T extends KubeObject, Row>(
  kinds: readonly Kind<T>[],
  lineage: Lineage,
  rowOf: (common: CatalogRow, object: Stored<T>) => Row,
): ReturnType<typeof valueFeed<Record<string, Row>>> {
  return valueFeed(async (request, watcher) => {
    const { objects } = request.context.store;
    for (const kind of kinds) watcher.closeWith(await objects.watch(kind, watcher.changed));
    const runsOf = recentRuns(request, watcher, lineage);
    return async () => {
      const rows: Record<string, Row> = {};
      for (const kind of kinds) {
        for (const object of await readable(
          request,
          kind.plural,
          await objects.list(kind),
          ({ metadata }) => metadata.namespace,
        )) {
          const { namespace, name, uid, annotations = {} } = object.metadata;
          const outcomes = (await runsOf({ namespace, name })).map(outcomeOf);
          const words = { title: annotations[ANNOTATION.title], description: annotations[ANNOTATION.description] };
          rows[uid] = rowOf({ namespace, name, ...words, outcomes }, object);
        }
      }
      return rows;
    };
  });
}

export const templatesFeed = catalogFeed([WORKFLOW_TEMPLATE, CLUSTER_WORKFLOW_TEMPLATE], BY_TEMPLATE, (row) => row);

export const cronsFeed = catalogFeed(
  [CRON_WORKFLOW],
  BY_CRON,
  (row, cron): CronRow => ({ ...row, cron: { ...cron, spec: { ...cron.spec, workflowSpec: {} } } }),
);
