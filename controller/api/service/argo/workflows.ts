import { HeadwayError } from '@/lib/model/errors';
import type { ObjectKey } from '@/lib/model/objects';
import { authorise } from '../authorise';
import type { Context } from '../context';
import type { LazyReply } from '../lazy-reply';
import { audit } from '../provenance';
import { isSet } from '../request';
import { authorisedRun } from '../runs';
import { getVisibleRun } from '../visible-run';
import { type Query, runSelection } from './list-options';
import { resolveAlias, workflowList } from './run-lists';
import { workflowReply } from './wire-form';

export async function getWorkflow(context: Context, key: ObjectKey, query: Query = {}): Promise<LazyReply> {
  // Scripts take a 404 to mean that a delete is done, so the history answers only to one who names a uid.
  const getRun = query.uid ? getVisibleRun : authorisedRun;
  const run = await getRun(context, await resolveAlias(context, key));
  if (query.uid && query.uid !== run.metadata.uid) {
    throw new HeadwayError('NotFound', `workflows.argoproj.io "${key.name}" not found`);
  }
  return workflowReply(run, query.fields);
}

export async function listWorkflows(context: Context, namespace: string, query: Query): Promise<unknown> {
  const selection = runSelection(namespace, query);
  const reach = selection.filter.namespaces?.[0] ?? '';
  await authorise(context, { verb: 'list', resource: 'workflows', namespace: reach });
  return workflowList(context.store.runs, selection, query);
}

export async function deleteWorkflow(context: Context, key: ObjectKey, query: Query): Promise<void> {
  const { metadata } = await authorisedRun(context, await resolveAlias(context, key), 'delete');
  if (query['deleteOptions.dryRun']) return;
  const force = isSet(query, 'force');
  // Taking finalizers off is an edit.
  if (force) await authorisedRun(context, metadata, 'update');
  await context.store.runs.delete(metadata, { uid: query['deleteOptions.preconditions.uid'] ?? metadata.uid, force });
  audit(context, 'Delete', 'Workflow', metadata);
}
