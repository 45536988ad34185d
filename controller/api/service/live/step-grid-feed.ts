import { type GridRun, stepCells } from '@/lib/catalog/step-grid';
import type { RunSummary } from '@/lib/model/summary';
import { parseRequest } from '../request';
import { KEY_SCHEMA } from '../visible-run';
import { BY_TEMPLATE, outcomeOf, recentRuns } from './recent-runs';
import { valueFeed } from './value-feed';

export const stepGridFeed = valueFeed<readonly GridRun[]>(async (request, watcher) => {
  const { context, caller } = request;
  const template = parseRequest(KEY_SCHEMA, request.params);
  const runs = context.allRuns;
  const runsOf = recentRuns(request, watcher, BY_TEMPLATE);
  let cellsByRun = new Map<string, Promise<GridRun['cells']>>();
  watcher.closeWith(runs.watch(({ run }) => cellsByRun.delete(run.metadata.uid) && watcher.changed()));

  async function loadCells({ namespace, name, uid }: RunSummary): Promise<GridRun['cells']> {
    const allowed = await context.access.allows(caller, { verb: 'get', resource: 'workflows', namespace, name });
    const run = allowed ? await runs.get({ namespace, name, uid }) : undefined;
    return run ? stepCells(run.nodes, run.status.epoch > 0 ? await runs.retiredNodes(run.metadata) : []) : [];
  }

  return async () => {
    const columns = (await runsOf(template)).map((run) => ({
      run,
      cells: cellsByRun.get(run.uid) ?? loadCells(run),
    }));
    cellsByRun = new Map(columns.map(({ run, cells }) => [run.uid, cells]));
    return Promise.all(columns.map(async ({ run, cells }) => ({ ...outcomeOf(run), cells: await cells })));
  };
});
