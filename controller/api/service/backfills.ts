import * as z from 'zod';
import { randomSuffix } from '@/controller/base/generated-name';
import { everyRun } from '@/controller/ports/paging';
import { type BackfillPlan, type PlannedSlot, slotsToRun } from '@/lib/backfill/plan';
import { type DateRange, rangeZoneOf, slotsInRange } from '@/lib/backfill/range';
import { type Backfill, backfillsOf, isUnderWay, MAX_PARALLEL, withBackfills } from '@/lib/backfill/record';
import { scheduleOf, scheduleTexts, timeZoneOf } from '@/lib/cron/schedule';
import { slotRunName, workflowForSlot } from '@/lib/cron/workflow';
import { LanguageError } from '@/lib/language/errors';
import { HeadwayError } from '@/lib/model/errors';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import type { CronWorkflow } from '@/lib/model/manifest';
import type { ObjectKey, Stored } from '@/lib/model/objects';
import type { RunPhase } from '@/lib/model/phases';
import { admit } from './admission/admit';
import { authorise } from './authorise';
import type { Context } from './context';
import { authorisedObject, retryingConflicts } from './objects';
import { audit, createdBy } from './provenance';
import { parseRequest } from './request';

type Cron = Stored<CronWorkflow>;

const MAX_QUEUED = 10;
const PARALLEL_RULE = `use a whole number from 1 to ${MAX_PARALLEL}`;
export const BACKFILL_REQUEST = z.strictObject({
  from: z.string().max(40),
  to: z.string().max(40),
  parallel: z.int(PARALLEL_RULE).min(1, PARALLEL_RULE).max(MAX_PARALLEL, PARALLEL_RULE).default(1),
  dryRun: z.boolean().default(false),
});

export async function listBackfills(context: Context, key: ObjectKey): Promise<{ items: Backfill[] }> {
  return { items: backfillsOf((await authorisedObject(context, CRON_WORKFLOW, key)).metadata) };
}

/** Stores the intent, which the controller carries out. A dry run does all but write. */
export async function startBackfill(context: Context, key: ObjectKey, body: unknown): Promise<BackfillPlan> {
  const cron = await authorisedObject(context, CRON_WORKFLOW, key);
  const { dryRun, parallel, ...range } = parseRequest(BACKFILL_REQUEST, body);
  await authorise(context, { verb: 'list', resource: 'workflows', namespace: key.namespace });
  if (!dryRun) {
    await authorise(context, { verb: 'create', resource: 'workflows', namespace: key.namespace });
    await authorise(context, { verb: 'update', resource: CRON_WORKFLOW.plural, ...key });
  }
  if (context.mode === 'attach') {
    throw new HeadwayError(
      'Unsupported',
      "in attach mode Argo's controller runs schedules, so Headway cannot backfill",
    );
  }
  const { timeZone, slotsMs } = slotsOf(cron, range, context.clock.now());
  const [firstMs = 0, lastMs = 0] = [slotsMs[0], slotsMs.at(-1)];
  await admit(context, workflowForSlot(cron, firstMs));
  const plan = { timeZone, parallel, slots: await withRuns(context, cron, slotsMs), warnings: warningsFor(cron) };
  if (dryRun) return plan;
  if (slotsToRun(plan).length === 0)
    return { ...plan, backfill: sameBackfill(backfillsOf(cron.metadata), { ...range, lastMs }) };
  const backfill = await enqueue(context, key, {
    ...range,
    id: randomSuffix(),
    cronUid: cron.metadata.uid,
    parallel,
    requestedBy: context.caller.name,
    requestedMs: context.clock.now(),
    labels: { ...createdBy(context, {}).labels },
    schedules: scheduleTexts(cron.spec),
    timeZone: timeZoneOf(cron),
    total: slotsMs.length,
    lastMs,
    throughMs: firstMs - 1,
    open: [],
    counts: { succeeded: 0, failed: 0, deleted: 0, ranBefore: 0 },
  });
  return { ...plan, backfill };
}

/** With no id, all of the schedule's. Runs that are under way go on. */
export async function cancelBackfills(
  context: Context,
  key: ObjectKey,
  id: string | undefined,
): Promise<{ items: Backfill[] }> {
  const halt = { kind: 'cancelled', reason: `Cancelled by ${context.caller.name}` } as const;
  const items = await retryingConflicts(async () => {
    const cron = await authorisedObject(context, CRON_WORKFLOW, key, 'update');
    const before = backfillsOf(cron.metadata);
    const chosen = before.filter((each) => (id ?? each.id) === each.id && isUnderWay(each));
    if (chosen.length === 0) {
      throw new HeadwayError('NotFound', `"${key.name}" has no backfill${id ? ` "${id}"` : ''} under way`);
    }
    const after = before.map((each) => (chosen.includes(each) ? { ...each, halt } : each));
    await context.store.objects.update(CRON_WORKFLOW, { ...cron, metadata: withBackfills(cron.metadata, after) });
    return after.filter((each) => each.halt === halt);
  });
  audit(context, 'CancelBackfill', CRON_WORKFLOW.kind, key);
  return { items };
}

function slotsOf(cron: Cron, range: DateRange, nowMs: number): { timeZone: string; slotsMs: number[] } {
  try {
    const timeZone = rangeZoneOf(cron);
    return { timeZone, slotsMs: slotsInRange(scheduleOf(cron), range, timeZone, nowMs) };
  } catch (error) {
    if (!(error instanceof LanguageError)) throw error;
    throw new HeadwayError('Invalid', `the schedule of "${cron.metadata.name}" cannot be read: ${error.message}`);
  }
}

async function withRuns({ allRuns }: Context, cron: Cron, slotsMs: readonly number[]): Promise<PlannedSlot[]> {
  const slots = slotsMs.map((slotMs) => ({ slotMs, name: slotRunName(cron, slotMs) }));
  // What the names share narrows the search to the runs of about that time.
  let namePrefix = slots[0]?.name ?? '';
  while (!slots.every(({ name }) => name.startsWith(namePrefix))) namePrefix = namePrefix.slice(0, -1);
  const phases = new Map<string, RunPhase>();
  for await (const { name, phase } of everyRun(allRuns, { namespaces: [cron.metadata.namespace], namePrefix })) {
    if (!phases.has(name)) phases.set(name, phase);
  }
  return slots.map((slot) => ({ ...slot, phase: phases.get(slot.name) }));
}

function warningsFor({ spec: { concurrencyPolicy = 'Allow', when, suspend } }: Cron): string[] {
  const overlaps = `The policy ${concurrencyPolicy} does not hold for a backfill: its runs may overlap a scheduled one.`;
  return [
    ...(concurrencyPolicy === 'Allow' || suspend ? [] : [overlaps]),
    ...(when ? ['The "when" condition does not hold for a backfill: every slot runs.'] : []),
  ];
}

function sameBackfill(all: readonly Backfill[], range: Pick<Backfill, 'from' | 'to' | 'lastMs'>): Backfill | undefined {
  return all
    .filter(isUnderWay)
    .find(({ from, to, lastMs }) => from === range.from && to === range.to && lastMs === range.lastMs);
}

/** A request that is sent again, as after a lost reply, finds its backfill and adds none. It may change the limit. */
async function enqueue(context: Context, key: ObjectKey, wanted: Backfill): Promise<Backfill> {
  return retryingConflicts(async () => {
    const cron = await authorisedObject(context, CRON_WORKFLOW, key, 'update');
    const backfills = backfillsOf(cron.metadata);
    const same = sameBackfill(backfills, wanted);
    if (same?.parallel === wanted.parallel) return same;
    if (!same && backfills.filter(isUnderWay).length >= MAX_QUEUED) {
      throw new HeadwayError('TooManyRequests', `a schedule has at most ${MAX_QUEUED} backfills under way or queued`);
    }
    const stored = same ? { ...same, parallel: wanted.parallel } : wanted;
    const after = same ? backfills.with(backfills.indexOf(same), stored) : [...backfills, stored];
    await context.store.objects.update(CRON_WORKFLOW, { ...cron, metadata: withBackfills(cron.metadata, after) });
    audit(context, 'Backfill', CRON_WORKFLOW.kind, key);
    return stored;
  });
}
