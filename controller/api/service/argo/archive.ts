// Argo's archive is our history: every run that has ended, whether or not its object is still there.

import { retry } from '@/controller/engine/actions';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { HeadwayError } from '@/lib/model/errors';
import type { Run } from '@/lib/model/run';
import { parseSelector } from '@/lib/model/selectors';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import type { Right } from '../../auth/access';
import { admit } from '../admission/admit';
import { resubmitRun } from '../admission/resubmit';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { actedOnBy, audit } from '../provenance';
import { parseRequest } from '../request';
import { retryLimits } from '../runs';
import { ACTION_REQUEST } from './action-request';
import { archivedRun, asArchived } from './archived-run';
import { type Query, runSelection } from './list-options';
import { workflowList } from './run-lists';

function rightIn(verb: Right['verb'], namespace = ''): Right {
  return { verb, resource: 'workflows', namespace };
}

export async function listArchivedWorkflows(context: Context, query: Query): Promise<unknown> {
  const { history } = context.allRuns;
  const selection = runSelection(query.namespace ?? '', query);
  await authorise(context, rightIn('list', selection.filter.namespaces?.[0]));
  const get = async ({ uid }: { uid: string }): Promise<Run | undefined> => {
    const run = await history.get(uid);
    return run && asArchived(run);
  };
  return workflowList({ list: (page) => history.list(page), get }, selection, query);
}

export async function getArchivedWorkflow(context: Context, uid: string, query: Query): Promise<ArgoWorkflow> {
  const { namespace, name } = query;
  if (uid !== '-' || !namespace || !name) return toArgoWorkflow(await archivedRun(context, uid));
  await authorise(context, { ...rightIn('get', namespace), name });
  const [latest] = (await context.allRuns.history.list({ namespaces: [namespace], name, limit: 1 })).runs;
  if (!latest) throw new HeadwayError('NotFound', `there is no archived workflow named "${name}"`);
  return toArgoWorkflow(await archivedRun(context, latest.uid));
}

export async function deleteArchivedWorkflow(context: Context, uid: string): Promise<void> {
  const { metadata } = await archivedRun(context, uid);
  await authorise(context, { ...rightIn('delete', metadata.namespace), name: metadata.name });
  await context.allRuns.unarchive(metadata);
  audit(context, 'DeleteArchived', 'Workflow', metadata);
}

/** The keys of all labels in use, or with `values` the values of the one key that the selector names. */
export async function archivedLabels(
  context: Context,
  part: 'keys' | 'values',
  query: Query,
): Promise<{ items: string[] }> {
  const { namespace } = query;
  await authorise(context, rightIn('list', namespace));
  const counts = await context.allRuns.history.countBy('label', { namespaces: namespace ? [namespace] : undefined });
  const labels = [...counts.keys()].sort().map((pair) => pair.split('='));
  if (part === 'keys') return { items: [...new Set(labels.map(([key = '']) => key))] };
  const [only, ...more] = parseSelector(query['listOptions.labelSelector']);
  if (only?.operator === 'exists' && more.length === 0)
    return { items: labels.flatMap(([key, value = '']) => (key === only.key ? value : [])) };
  throw new HeadwayError('Invalid', "listOptions.labelSelector must be one label's key");
}

export async function actOnArchivedWorkflow(
  context: Context,
  { uid, action, body }: { uid: string; action: string; body: unknown },
): Promise<ArgoWorkflow> {
  const request = parseRequest(ACTION_REQUEST, body);
  const run = await archivedRun(context, uid);
  if (action === 'resubmit') return toArgoWorkflow(await resubmitRun(context, run, request));
  if (action !== 'retry') throw new HeadwayError('NotFound', `"${action}" is not an action on an archived workflow`);

  await authorise(context, rightIn('create', run.metadata.namespace));
  if (await context.store.runs.get(run.metadata)) {
    throw new HeadwayError('AlreadyExists', `the workflow "${run.metadata.name}" still exists; retry that instead`);
  }
  const { after } = retry(run, { ...request, ...retryLimits(context) }, context.clock.now());
  const { name, namespace, labels, annotations } = actedOnBy(context.caller, 'Retry', after.metadata);
  const metadata = { name, namespace, labels, annotations };
  await admit(context, { kind: 'Workflow', metadata, spec: after.spec });
  const created = await context.store.runs.create({ ...after, metadata });
  audit(context, 'Retry', 'Workflow', metadata);
  return toArgoWorkflow(created);
}
