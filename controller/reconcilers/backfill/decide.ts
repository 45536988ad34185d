// A slot is taken in one write, and its Workflow is created under the slot's own name by a later pass. A crash in between
// repeats a step that changes nothing.
import { type Backfill, hasSlotsLeft } from '@/lib/backfill/record';
import { scheduleOf } from '@/lib/cron/schedule';
import { slotsBetween } from '@/lib/cron/slots';
import { LanguageError } from '@/lib/language/errors';
import type { CronWorkflow } from '@/lib/model/manifest';
import { hasEnded, isFailure, type RunPhase } from '@/lib/model/phases';

/** A long stretch of slots that have run is crossed in several passes. */
const SLOTS_PER_PASS = 100;
const REASON_LIMIT = 300;

/** What is known of a slot's run. */
export interface SlotRun {
  readonly phase: RunPhase;
  /** This backfill started it. */
  readonly isOwn: boolean;
}

/** An open slot after a look at its run. It is counted in the same write that closes it, and so only once. */
export function withRunSeen(backfill: Backfill, slotMs: number, run: SlotRun | undefined): Backfill {
  if (run?.isOwn && !hasEnded(run.phase)) {
    return {
      ...backfill,
      open: backfill.open.map((slot) => (slot.slotMs === slotMs ? { slotMs, started: true } : slot)),
    };
  }
  const wasStarted = backfill.open.some((slot) => slot.slotMs === slotMs && slot.started);
  const closed = { ...backfill, open: backfill.open.filter((slot) => slot.slotMs !== slotMs) };
  if (!run) return wasStarted ? counting(closed, 'deleted') : closed;
  return counting(closed, !run.isOwn ? 'ranBefore' : isFailure(run.phase) ? 'failed' : 'succeeded');
}

export function hasRoom(backfill: Backfill): boolean {
  return hasSlotsLeft(backfill) && backfill.open.length < backfill.parallel;
}

/** The slots that one pass may take, or why there are none though some are left. */
export function comingSlots(cron: CronWorkflow, backfill: Backfill): number[] | { readonly fault: string } {
  const { schedules, timeZone, throughMs, lastMs } = backfill;
  try {
    const schedule = scheduleOf({ ...cron, spec: { schedules, workflowSpec: {} } }, timeZone);
    const slots = slotsBetween(schedule, throughMs, lastMs, SLOTS_PER_PASS);
    return slots.length > 0 ? slots : { fault: 'Its schedule has no slot in the rest of the range' };
  } catch (error) {
    if (!(error instanceof LanguageError)) throw error;
    return { fault: `Its schedule cannot be read: ${error.message}` };
  }
}

export function withSlotTaken(backfill: Backfill, slotMs: number, hasRun: boolean): Backfill {
  const taken = { ...backfill, throughMs: slotMs };
  return hasRun ? counting(taken, 'ranBefore') : { ...taken, open: [...taken.open, { slotMs, started: false }] };
}

export function refused(backfill: Backfill, reason: string): Backfill {
  return { ...backfill, halt: { kind: 'refused', reason: reason.slice(0, REASON_LIMIT) } };
}

function counting(backfill: Backfill, outcome: keyof Backfill['counts']): Backfill {
  return { ...backfill, counts: { ...backfill.counts, [outcome]: backfill.counts[outcome] + 1 } };
}
