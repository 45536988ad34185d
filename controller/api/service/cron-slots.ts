import * as z from 'zod';
import { notFound } from '@/controller/adapters/store/rules';
import { ledgerOf } from '@/lib/cron/ledger';
import { isSlot } from '@/lib/cron/schedule';
import { slotRunName, workflowForSlot } from '@/lib/cron/workflow';
import { HeadwayError } from '@/lib/model/errors';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import type { ObjectKey } from '@/lib/model/objects';
import { toTimestamp } from '@/lib/model/time';
import { createRun } from './admission/create-run';
import { authorise } from './authorise';
import type { Context } from './context';
import { parseRequest } from './request';

export const SLOT_REQUEST = z.object({ slotMs: z.int().nonnegative() });

/** Runs a slot that was skipped or missed, under its own name and with its own `workflow.scheduledTime`. */
export async function runCronSlot(context: Context, key: ObjectKey, body: unknown): Promise<ObjectKey> {
  const { namespace } = key;
  await authorise(context, { verb: 'get', resource: CRON_WORKFLOW.plural, ...key });
  await authorise(context, { verb: 'create', resource: 'workflows', namespace });
  const { slotMs } = parseRequest(SLOT_REQUEST, body);
  const cron = await context.store.objects.get(CRON_WORKFLOW, key);
  if (!cron) throw notFound(CRON_WORKFLOW, key);
  if (slotMs > context.clock.now()) throw new HeadwayError('Invalid', 'that slot is still to come');
  const wasPassed = ledgerOf(cron)?.passed.some(({ firstMs, lastMs }) => slotMs === firstMs || slotMs === lastMs);
  if (!wasPassed && !isSlot(cron, slotMs)) {
    throw new HeadwayError('Invalid', `the schedule of "${key.name}" has no slot at ${toTimestamp(slotMs)}`);
  }
  const name = slotRunName(cron, slotMs);
  if (await context.allRuns.get({ namespace, name })) {
    throw new HeadwayError('AlreadyExists', `that slot has already run, as "${name}"`);
  }
  await createRun(context, workflowForSlot(cron, slotMs));
  return { namespace, name };
}
