import { type GridRun, originOf, stepCells } from '@/lib/catalog/step-grid';
import { inNamespaces } from '@/lib/model/run-filter';
import type { RunSummary } from '@/lib/model/summary';
import { allows } from '../authorise';
import { parseRequest } from '../request';
import { RUN_FILTER_SCHEMA } from '../run-filter';
import { watchListChanges } from './list-changes';
import { latestRuns, outcomeOf } from './recent-runs';
import { valueFeed } from './value-feed';

export const stepGridFeed = valueFeed<readonly GridRun[]>(async (request, watcher) => {
  const { context } = request;
  const filter = parseRequest(RUN_FILTER_SCHEMA, request.params);
  const runs = context.allRuns;
  let latest: Promise<RunSummary[]> | undefined;
  watcher.closeWith(
    watchListChanges(runs, ({ metadata }, moved) => {
      if (!moved || !inNamespaces(filter.namespaces, metadata.namespace)) return;
      latest = undefined;
      watcher.changed();
    }),
  );
  let cellsByRun = new Map<string, Promise<GridRun['cells']>>();
  watcher.closeWith(runs.watch(({ run }) => cellsByRun.delete(run.metadata.uid) && watcher.changed()));

  async function loadCells({ namespace, name, uid }: RunSummary): Promise<GridRun['cells']> {
    const allowed = await allows(context, { verb: 'get', resource: 'workflows', namespace, name });
    const run = allowed ? await runs.get({ namespace, name, uid }) : undefined;
    return run ? stepCells(run.nodes, run.status.epoch > 0 ? await runs.retiredNodes(run.metadata) : []) : [];
  }

  return async () => {
    const columns = (await (latest ??= latestRuns(request, filter))).map((run) => ({
      run,
      cells: cellsByRun.get(run.uid) ?? loadCells(run),
    }));
    cellsByRun = new Map(columns.map(({ run, cells }) => [run.uid, cells]));
    return Promise.all(
      columns.map(async ({ run, cells }) => ({ ...outcomeOf(run), origin: originOf(run), cells: await cells })),
    );
  };
});
