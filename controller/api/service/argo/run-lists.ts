import { setImmediate as nextTurn } from 'node:timers/promises';
import { inSlices } from '@/controller/base/slices';
import { keeps, parseProjection, project } from '@/lib/api/fields';
import { HeadwayError } from '@/lib/model/errors';
import type { ObjectKey } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import { listPosition } from '@/lib/model/run-order';
import type { RunPage, RunQuery } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';
import { convertingToArgo } from '@/lib/model/to-argo';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { type Query, type RunSelection, wholeNumber } from './list-options';

const SCAN_PAGE = 200;
/** A longer list comes in pages, also to a client that set no limit. */
const MAX_LIST_LENGTH = 5000;
const LATEST = '@latest';

/** Live runs, or those in the history. */
export interface RunSource {
  list(query: RunQuery): Promise<RunPage>;
  get(summary: RunSummary): Promise<Run | undefined>;
}

/** Newest first. */
export async function* selectedRuns(
  source: Pick<RunSource, 'list'>,
  { filter, matches }: RunSelection,
  from?: string,
): AsyncGenerator<RunSummary> {
  let cursor = from;
  do {
    const page = await source.list({ ...filter, limit: SCAN_PAGE, cursor });
    yield* page.runs.filter(matches);
    cursor = page.next;
    await nextTurn();
  } while (cursor);
}

/** One page of a WorkflowList, cut down to the `fields` that were asked for. */
export async function workflowList(source: RunSource, selection: RunSelection, query: Query): Promise<unknown> {
  const limit = Math.min(wholeNumber(query, 'listOptions.limit') || MAX_LIST_LENGTH, MAX_LIST_LENGTH);
  const projection = parseProjection(query.fields);
  const nodes = keeps(projection, ['items', 'status', 'nodes']);
  const items: unknown[] = [];
  let last: RunSummary | undefined;
  let next: string | undefined;
  for await (const summary of selectedRuns(source, selection, query['listOptions.continue'] || undefined)) {
    if (last && items.length === limit) {
      next = listPosition(last);
      break;
    }
    last = summary;
    const run = await source.get(summary);
    // Cut down one by one, so that the nodes of a long list are never all in memory.
    const workflow = run && (await inSlices(convertingToArgo(run, { nodes })));
    if (workflow) items.push(...(project({ items: [workflow] }, projection).items ?? []));
    // A store may answer without ever yielding, and the controller shares this thread.
    await nextTurn();
  }
  return { metadata: {}, ...project({ metadata: { continue: next } }, projection), items };
}

/** Argo's `@latest` names a namespace's newest run. */
export async function resolveAlias(context: Context, { namespace, name }: ObjectKey): Promise<ObjectKey> {
  if (name !== LATEST) return { namespace, name };
  await authorise(context, { verb: 'list', resource: 'workflows', namespace });
  const [newest] = (await context.store.runs.list({ namespaces: [namespace], limit: 1 })).runs;
  if (!newest) throw new HeadwayError('NotFound', `there is no workflow in the namespace "${namespace}"`);
  return { namespace, name: newest.name };
}
