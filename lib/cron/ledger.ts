// What the controller remembers of a CronWorkflow. It is an annotation, since Argo's CRD prunes unknown status fields.
import { isRecord } from '../model/json';
import type { CronWorkflow } from '../model/manifest';

export const LEDGER_ANNOTATION = 'headway.dev/schedule-ledger';

/** One slot, or several in a row, that started no run. */
export interface PassedSlots {
  /** `skipped`: the CronWorkflow's own rules said no. `missed`: it should have run, and could not. */
  readonly outcome: 'skipped' | 'missed';
  /** In plain words. */
  readonly reason: string;
  readonly firstMs: number;
  readonly lastMs: number;
  /** Absent when there were too many to count. */
  readonly count?: number;
}

export interface Ledger {
  /** The schedules, with their zone, that `throughMs` holds for. */
  readonly schedules: string;
  /** The controller's own time zone, which holds where the spec names none. */
  readonly machineZone: string;
  /** Every slot up to this time has been decided, and never will be again. */
  readonly throughMs: number;
  /** A slot that is to run, and whose Workflow may not exist yet. */
  readonly claimedMs?: number;
  /** Why the slots after `throughMs` are being passed over. */
  readonly pause?: Pick<PassedSlots, 'outcome' | 'reason'>;
  /** The most recent ones, oldest first. */
  readonly passed: readonly PassedSlots[];
}

/** Anybody may edit an annotation, so a malformed one counts as missing. */
export function ledgerOf({ metadata }: CronWorkflow): Ledger | undefined {
  try {
    const ledger: Ledger = JSON.parse(metadata.annotations?.[LEDGER_ANNOTATION] ?? '');
    const isSound = [ledger.throughMs, ledger.claimedMs ?? 0].every(isTime) && ledger.passed.every(isRecord);
    return isSound && typeof ledger.machineZone === 'string' ? ledger : undefined;
  } catch {
    return undefined;
  }
}

export function forbiddenBy(runName: string): Pick<PassedSlots, 'outcome' | 'reason'> {
  return { outcome: 'skipped', reason: `${runName} was still running, and the policy is Forbid` };
}

export function wasForbidden({ reason }: PassedSlots): boolean {
  return String(reason).endsWith(forbiddenBy('').reason);
}

function isTime(ms: unknown): boolean {
  return typeof ms === 'number' && !Number.isNaN(new Date(ms).getTime());
}
