import * as z from 'zod';
import { everyRun } from '@/controller/ports/paging';
import { BULK_ACTIONS, BULK_BATCH, type BulkAction, type BulkOutcome, type BulkTarget } from '@/lib/api/bulk';
import { failureOf } from '@/lib/api/failure';
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import { keyText } from '@/lib/model/objects';
import { hasEnded, RUN_PHASES, type RunPhase } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { disabledReasonFor, unansweredReason } from '@/lib/views/actions';
import { actOnWorkflow } from './argo/actions';
import { actOnArchivedWorkflow } from './argo/archive';
import { authorise } from './authorise';
import type { Context } from './context';
import { audit } from './provenance';
import { parseRequest } from './request';
import { authorisedFilter, RUN_FILTER_SCHEMA } from './run-filter';

const MAX_TARGETS = 10_000;

const RUN_ID_SCHEMA = z.object({
  namespace: z.string(),
  name: z.string(),
  uid: z.string(),
  phase: z.enum(RUN_PHASES).optional(),
});
const BULK_SCHEMA = z.object({ action: z.enum(BULK_ACTIONS), runs: z.array(RUN_ID_SCHEMA).max(BULK_BATCH) });

/** Snapshots the set that the user is about to confirm, so that runs created meanwhile are not affected. */
export async function matchingRuns(context: Context, request: unknown): Promise<BulkTarget[]> {
  const filter = await authorisedFilter(context, parseRequest(RUN_FILTER_SCHEMA, request));
  const targets: BulkTarget[] = [];
  for await (const { namespace, name, uid, phase, historical } of everyRun(context.allRuns, filter)) {
    if (targets.push({ namespace, name, uid, phase, historical }) > MAX_TARGETS)
      throw new HeadwayError('TooLarge', `more than ${MAX_TARGETS} runs match; narrow the search`);
  }
  return targets;
}

/** Each run is authorised and acted on by itself, and one that is refused does not stop the rest. */
export async function actOnRuns(context: Context, request: unknown): Promise<BulkOutcome[]> {
  const { action, runs } = parseRequest(BULK_SCHEMA, request);
  return Promise.all(
    runs.map((run) =>
      actOnRun(context, action, run).catch((error: unknown) => {
        if (!isHeadwayError(error)) context.log.error({ err: error, action, ...run }, 'a bulk action failed');
        return { uid: run.uid, error: failureOf(error).body.message };
      }),
    ),
  );
}

/** `seen` is the phase that the person was shown. A run that has only gone on running is still the one that they meant. */
function refuseIfChanged(run: Run, action: BulkAction, seen: RunPhase | undefined): void {
  const { phase } = run.status;
  if (seen && seen !== phase && (hasEnded(seen) || hasEnded(phase)))
    throw new HeadwayError('Invalid', `it was ${seen}, and is now ${phase}`);
  const reason =
    disabledReasonFor(action, run, { create: true, update: true, delete: true }) ??
    (action === 'resume' ? unansweredReason(run) : undefined);
  if (reason) throw new HeadwayError('Invalid', reason);
}

async function actOnRun(
  context: Context,
  action: BulkAction,
  { uid, phase, ...key }: z.infer<typeof RUN_ID_SCHEMA>,
): Promise<BulkOutcome> {
  await authorise(context, { verb: action === 'delete' ? 'delete' : 'get', resource: 'workflows', ...key });
  const check = (run: Run): void => refuseIfChanged(run, action, phase);
  if (action === 'delete') {
    // The history finds a run by its uid alone, and the right that was checked is to this name.
    const past = (await context.allRuns.history.get(uid))?.metadata;
    if (past && keyText(past) !== keyText(key)) throw new HeadwayError('NotFound', 'no run of that name has that uid');
    const current = await context.store.runs.get(key);
    if (current?.metadata.uid === uid) check(current);
    await context.allRuns.purge({ ...key, uid });
    audit(context, 'Delete', 'Workflow', key);
    return { uid };
  }
  const isLive = (await context.store.runs.get(key))?.metadata.uid === uid;
  if (!isLive && action !== 'retry' && action !== 'resubmit') throw new HeadwayError('NotFound', 'it was deleted');
  const { metadata } = await (isLive
    ? actOnWorkflow(context, { ...key, action, body: { uid }, check })
    : actOnArchivedWorkflow(context, { uid, action, body: {} }));
  return { uid, created: action === 'resubmit' ? metadata.name : undefined };
}
