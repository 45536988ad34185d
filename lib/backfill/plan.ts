import { plural } from '../format/quantities';
import type { RunPhase } from '../model/phases';
import type { DateRange } from './range';
import type { Backfill } from './record';

export interface BackfillRequest extends DateRange {
  readonly parallel?: number;
  readonly dryRun?: boolean;
}

export interface PlannedSlot {
  readonly slotMs: number;
  /** The name of its run. */
  readonly name: string;
  /** Set if it has a run already, and so is left alone. */
  readonly phase?: RunPhase;
}

/** The answer to a request, and to its preview. */
export interface BackfillPlan {
  readonly timeZone: string;
  readonly parallel: number;
  /** Oldest first, as they run. */
  readonly slots: readonly PlannedSlot[];
  readonly warnings: readonly string[];
  /** Absent in a dry run, and when nothing is left to run or to wait for. */
  readonly backfill?: Backfill;
}

export function slotsToRun({ slots }: Pick<BackfillPlan, 'slots'>): PlannedSlot[] {
  return slots.filter(({ phase }) => !phase);
}

export function planInWords(plan: BackfillPlan): string {
  const toRun = slotsToRun(plan).length;
  const ran = plan.slots.length - toRun;
  if (toRun === 0) return 'Every slot of the range has a run already.';
  const rest = ran > 0 ? ` ${plural(ran, 'other has', 'others have')} a run already.` : '';
  return `${plural(toRun, 'slot')} to run, ${plan.parallel} at a time.${rest}`;
}
