import * as z from 'zod';
import { TASK_ACTION } from '@/lib/flyte/task-action';
import type { ObjectKey } from '@/lib/model/objects';
import type { Caller, Context } from '../context';
import { retryingConflicts } from '../objects';
import { audit } from '../provenance';
import { parseRequest } from '../request';
import { authorisedAction } from './access';

const SIGNAL = z.object({ value: z.union([z.string(), z.number(), z.boolean()]) });

/** As in Flyte, to abort is to delete. The actions that it owns follow. */
export async function abortTaskAction(context: Context, caller: Caller, key: ObjectKey): Promise<void> {
  const { metadata } = await authorisedAction(context, caller, key, 'delete');
  await context.store.objects.delete(TASK_ACTION, metadata, { uid: metadata.uid });
  audit(context, caller, 'Delete', TASK_ACTION.kind, key);
}

export async function signalTaskAction(context: Context, caller: Caller, key: ObjectKey, body: unknown): Promise<void> {
  await retryingConflicts(async () => {
    const action = await authorisedAction(context, caller, key, 'update');
    const signal = { text: String(parseRequest(SIGNAL, body).value), by: caller.name, nowMs: context.clock.now() };
    const { withSignal } = await import('@/controller/reconcilers/flyte/signal');
    await context.store.objects.updateStatus(TASK_ACTION, withSignal(action, signal));
  });
  audit(context, caller, 'Update', TASK_ACTION.kind, key);
}
