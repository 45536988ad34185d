import * as z from 'zod';
import { openBelow, viewOf } from '@/lib/flyte/runs';
import { TASK_ACTION } from '@/lib/flyte/task-action';
import { ignoreCodes } from '@/lib/model/errors';
import type { ObjectKey } from '@/lib/model/objects';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { retryingConflicts, rightTo } from '../objects';
import { audit } from '../provenance';
import { parseRequest } from '../request';
import { authorisedAction } from './access';

export const SIGNAL = z.object({ value: z.union([z.string(), z.number(), z.boolean()]) });

/** As in Flyte, to abort is to delete. The open actions below it go too, whether or not it owns them. */
export async function abortTaskAction(context: Context, key: ObjectKey): Promise<void> {
  const { objects } = context.store;
  const aborted = await authorisedAction(context, key, 'delete');
  const siblings = await objects.list(TASK_ACTION, { namespace: key.namespace });
  const views = siblings
    .filter(({ spec }) => spec.runName === aborted.spec.runName)
    .map((action) => ({ ...viewOf(action), action }));
  const targets = [aborted, ...openBelow(views, aborted.spec.actionName).map(({ action }) => action)];
  for (const { metadata } of targets) await authorise(context, rightTo('delete', TASK_ACTION, metadata));
  for (const { metadata } of targets) {
    await objects.delete(TASK_ACTION, metadata, { uid: metadata.uid }).catch(ignoreCodes('NotFound'));
    audit(context, 'Delete', TASK_ACTION.kind, metadata);
  }
}

export async function signalTaskAction(context: Context, key: ObjectKey, body: unknown): Promise<void> {
  await retryingConflicts(async () => {
    const action = await authorisedAction(context, key, 'update');
    const signal = {
      text: String(parseRequest(SIGNAL, body).value),
      by: context.caller.name,
      nowMs: context.clock.now(),
    };
    const { withSignal } = await import('@/controller/reconcilers/flyte/signal');
    await context.store.objects.updateStatus(TASK_ACTION, withSignal(action, signal));
  });
  audit(context, 'Update', TASK_ACTION.kind, key);
}
