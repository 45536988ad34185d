// Backfills are kept in an annotation of their CronWorkflow, so they need no CRD and go when it goes.
import * as z from 'zod/mini';
import type { ObjectMeta } from '../model/objects';

const BACKFILLS_ANNOTATION = 'headway.dev/backfills';
export const MAX_PARALLEL = 50;
const ENDED_KEPT = 3;

const COUNT = z.int().check(z.nonnegative());
const TIME_MS = z.int().check(z.nonnegative(), z.lte(8e15));

const BACKFILL = z.object({
  id: z.string(),
  /** A copied manifest brings the annotation along, and must not start its runs. */
  cronUid: z.string(),
  /** As they were asked for. */
  from: z.string(),
  to: z.string(),
  parallel: z.int().check(z.gte(1), z.lte(MAX_PARALLEL)),
  requestedBy: z.string(),
  requestedMs: TIME_MS,
  /** For its runs: who asked. */
  labels: z.record(z.string(), z.string()),
  /** As they were at the request, so that an edit does not change which slots run. */
  schedules: z.array(z.string()),
  timeZone: z.string(),
  total: COUNT,
  lastMs: TIME_MS,
  /** Every slot up to this time has been taken, and never will be again. */
  throughMs: TIME_MS,
  /** Slots that were taken and are not counted yet. The run of one that is not `started` may not exist. */
  open: z.array(z.object({ slotMs: TIME_MS, started: z.boolean() })),
  counts: z.object({ succeeded: COUNT, failed: COUNT, deleted: COUNT, ranBefore: COUNT }),
  /** Why it takes no more slots. */
  halt: z.optional(z.object({ kind: z.enum(['cancelled', 'refused']), reason: z.string() })),
});

export type Backfill = z.infer<typeof BACKFILL>;

/** Oldest first. Anybody may edit an annotation, so a malformed one counts as missing. */
export function backfillsOf({ annotations, uid }: ObjectMeta): Backfill[] {
  try {
    const backfills = z.array(BACKFILL).parse(JSON.parse(annotations?.[BACKFILLS_ANNOTATION] ?? '[]'));
    return backfills.filter(({ cronUid }) => cronUid === uid);
  } catch {
    return [];
  }
}

/** Of those that have ended, only the latest few are kept. */
export function withBackfills<Meta extends ObjectMeta>(metadata: Meta, backfills: readonly Backfill[]): Meta {
  const forgotten = backfills.filter(isOver).slice(0, -ENDED_KEPT);
  const kept = backfills.filter((backfill) => !forgotten.includes(backfill));
  return { ...metadata, annotations: { ...metadata.annotations, [BACKFILLS_ANNOTATION]: JSON.stringify(kept) } };
}

export function hasSlotsLeft({ halt, throughMs, lastMs }: Backfill): boolean {
  return !halt && throughMs < lastMs;
}

export function isOver(backfill: Backfill): boolean {
  return !hasSlotsLeft(backfill) && backfill.open.length === 0;
}

/** Running or queued. */
export function isUnderWay(backfill: Backfill): boolean {
  return !backfill.halt && !isOver(backfill);
}

/** The one whose turn it is. They take turns, so that each one's limit holds for the schedule as a whole. */
export function currentBackfill(backfills: readonly Backfill[]): Backfill | undefined {
  return backfills.find(isUnderWay);
}
