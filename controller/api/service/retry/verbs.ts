import { changeRun } from '@/controller/reconcilers/change-run';
import { HeadwayError } from '@/lib/model/errors';
import type { RunKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { RetryPreview } from '@/lib/model/retry';
import type { Context } from '../context';
import { actedOnBy, audit } from '../provenance';
import { parseRequest } from '../request';
import { authorisedRun } from '../runs';
import { getVisibleRun } from '../visible-run';
import { prepareRetry } from './prepare';
import { RETRY_REQUEST } from './request';

/** Takes the body of `retryRun`, and changes nothing. */
export async function previewRetry(context: Context, key: RunKey, body: unknown): Promise<RetryPreview> {
  const request = parseRequest(RETRY_REQUEST, body);
  return (await prepareRetry(context, await getVisibleRun(context, key), request)).preview;
}

/** Gives the plan that it carried out. */
export async function retryRun(context: Context, key: RunKey, body: unknown): Promise<RetryPreview> {
  const request = parseRequest(RETRY_REQUEST, body);
  const { metadata, status } = await authorisedRun(context, key, 'update');
  const action = hasEnded(status.phase) ? 'Retry' : 'Update';
  let done: RetryPreview | undefined;
  await changeRun(context.store.runs, key, async (run) => {
    if (run.metadata.uid !== (key.uid ?? metadata.uid))
      throw new HeadwayError('NotFound', `the name "${key.name}" now belongs to another run`);
    const { patch, preview } = await prepareRetry(context, run, request);
    if ((request.expect ?? preview.id) !== preview.id)
      throw new HeadwayError(
        'Conflict',
        'the run or its templates have changed since the preview, so nothing was done',
      );
    done = preview;
    return { ...patch, after: { ...patch.after, metadata: actedOnBy(context.caller, action, patch.after.metadata) } };
  });
  audit(context, action, 'Workflow', key);
  return done as RetryPreview;
}
