import { inSlices } from '@/controller/base/slices';
import { type RetryOptions, resume, retrying, set, stop, suspend, terminate } from '@/controller/engine/actions';
import { changeRun } from '@/controller/reconcilers/change-run';
import { HeadwayError } from '@/lib/model/errors';
import type { ObjectKey } from '@/lib/model/objects';
import type { Run, RunPatch } from '@/lib/model/run';
import { resubmitRun } from '../admission/resubmit';
import type { Context } from '../context';
import { actedOnBy, audit } from '../provenance';
import { parseRequest } from '../request';
import { authorisedRun, retryLimits } from '../runs';
import { getVisibleRun } from '../visible-run';
import { ACTION_REQUEST, type ActionRequest } from './action-request';
import { resolveAlias } from './run-lists';

type Edit = (run: Run, request: ActionRequest & RetryOptions, nowMs: number) => RunPatch | Promise<RunPatch>;

const EDITS = new Map<string, readonly [auditName: string, edit: Edit]>([
  ['terminate', ['Terminate', terminate]],
  ['stop', ['Stop', stop]],
  ['suspend', ['Suspend', suspend]],
  ['resume', ['Resume', resume]],
  ['retry', ['Retry', (run, request, nowMs) => inSlices(retrying(run, request, nowMs))]],
  [
    'set',
    ['Update', (run, { nodeFieldSelector = '', ...rest }, nowMs) => set(run, { nodeFieldSelector, ...rest }, nowMs)],
  ],
]);

export const WORKFLOW_ACTIONS = [...EDITS.keys(), 'resubmit'];

/** Gives the workflow as the action left it; for a resubmit, the new one. `check` may refuse the run as it is when it is changed. */
export async function actOnWorkflow(
  context: Context,
  { action, body, check, ...named }: ObjectKey & { action: string; body: unknown; check?: (run: Run) => void },
): Promise<Run> {
  const key = await resolveAlias(context, named);
  const request = parseRequest(ACTION_REQUEST, body);
  const found = await getVisibleRun(context, { ...key, uid: request.uid });
  if (action === 'resubmit') return resubmitRun(context, found, request);

  const [name, edit] = EDITS.get(action) ?? [];
  if (!name || !edit) throw new HeadwayError('NotFound', `"${action}" is not an action on a workflow`);
  await authorisedRun(context, key, 'update');
  const changed = await changeRun(context.store.runs, key, async (run) => {
    if (run.metadata.uid !== found.metadata.uid)
      throw new HeadwayError('NotFound', `the name "${key.name}" now belongs to another run`);
    check?.(run);
    const patch = await edit(run, { ...request, ...retryLimits(context) }, context.clock.now());
    return { ...patch, after: { ...patch.after, metadata: actedOnBy(context.caller, name, patch.after.metadata) } };
  });
  audit(context, name, 'Workflow', key);
  return changed;
}
