// A slot runs in three writes: it is claimed in the ledger, its Workflow is created under the slot's own name, and the
// claim is cleared. A crash between any two repeats a step that changes nothing.

import { forbiddenBy, type Ledger, type PassedSlots } from '@/lib/cron/ledger';
import { scheduleOf } from '@/lib/cron/schedule';
import { lastSlot, nextSlot, type Schedule, slotsBetween } from '@/lib/cron/slots';
import { slotRunName } from '@/lib/cron/workflow';
import { LanguageError } from '@/lib/language/errors';
import { formatFault, isError, type ValidationContext, validateManifest } from '@/lib/language/validate';
import { messageOf } from '@/lib/model/json';
import { LABEL } from '@/lib/model/labels';
import { toTimestamp } from '@/lib/model/time';
import { type Child, referenceTo, withUpdatedCounts } from './children';
import { shouldStop, whenHolds } from './conditions';
import { type Cron, currentLedger, withCondition, withLedger, withPassed } from './record';

/** How late a controller that was watching may start a slot, whatever the deadline. Beyond it, the machine slept. */
export const GRACE_MS = 60_000;
const COUNT_LIMIT = 1000;
const COMPLETED_LABEL = 'cronworkflows.argoproj.io/completed';

type SkipReason = Pick<PassedSlots, 'outcome' | 'reason'>;

const SUSPENDED: SkipReason = { outcome: 'skipped', reason: 'The CronWorkflow was suspended' };
const STOPPED: SkipReason = { outcome: 'skipped', reason: 'Its stop strategy had stopped it' };
const NOT_WATCHING: SkipReason = { outcome: 'missed', reason: 'The controller was not running' };
const TOO_LATE: SkipReason = { outcome: 'missed', reason: 'The controller came to it too late' };

export interface CronFacts {
  readonly nowMs: number;
  /** When this controller began to watch. */
  readonly watchingSinceMs: number;
  readonly machineZone: string;
  /** Its runs, and those from the history that `status.active` still names. */
  readonly children: readonly Child[];
  /** The ledger as it was last stored, in case the object has since been replaced by one without it. */
  readonly cachedLedger?: Ledger;
  readonly validation?: Pick<ValidationContext, 'mode' | 'defaults'>;
}

export interface CronDecision {
  /** To be stored before the ledger's claim, if it has one, is acted on. */
  readonly cron: Cron;
  readonly ledger: Ledger;
  readonly wakeAtMs?: number;
}

export function decideCron(stored: Cron, facts: CronFacts): CronDecision {
  const ledger = currentLedger(stored, facts);
  // The claimed slot's run becomes active when the claim is settled. Counted before that, it would be counted twice.
  const claimed = ledger.claimedMs === undefined ? undefined : slotRunName(stored, ledger.claimedMs);
  // A backfill's runs are never active, or they would make the schedule skip its own slots, or be replaced by them.
  const children = facts.children.filter(({ name, labels }) => name !== claimed && !labels[LABEL.backfill]);
  const counted: Cron = {
    ...stored,
    status: withUpdatedCounts({ ...stored.status, phase: stored.status?.phase || 'Active' }, children),
  };
  try {
    const schedule = checkedSchedule(counted, facts);
    const cron = withCondition(stoppedIfDue(counted, facts.nowMs), 'SpecError', undefined);
    const pause = cron.status?.phase === 'Stopped' ? STOPPED : cron.spec.suspend ? SUSPENDED : undefined;
    if (pause) return paused(cron, ledger, pause);
    const next = ledger.claimedMs === undefined ? advance(cron, ledger, schedule, facts) : ledger;
    return { cron: withLedger(cron, next), ledger: next, wakeAtMs: nextSlot(schedule, next.throughMs) };
  } catch (error) {
    if (!(error instanceof LanguageError)) throw error;
    const pause: SkipReason = { outcome: 'missed', reason: `The CronWorkflow was invalid: ${error.message}` };
    return paused(withCondition(counted, 'SpecError', error.message), ledger, pause);
  }
}

/** Clears the claim, once its Workflow exists or has been refused. */
export function settleClaim(
  { cron, ledger: { claimedMs = 0, ...ledger } }: CronDecision,
  result: { readonly run: Pick<Child, 'namespace' | 'name' | 'uid'> } | { readonly refusal: string },
): Cron {
  const { active = [], failed = 0 } = cron.status ?? {};
  if ('refusal' in result) {
    const reason = `Its Workflow was refused: ${result.refusal}`;
    const noted = withLedger(cron, withPassed(ledger, oneSlot(claimedMs, { outcome: 'missed', reason }), cron));
    const counted: Cron = { ...noted, status: { ...cron.status, failed: failed + 1 } };
    return withCondition(counted, 'SubmissionError', `Failed to submit Workflow: ${result.refusal}`);
  }
  const others = active.filter(({ uid }) => uid !== result.run.uid);
  const status = {
    ...cron.status,
    active: [...others, referenceTo(result.run)],
    lastScheduledTime: toTimestamp(claimedMs),
  };
  return withCondition(withLedger({ ...cron, status }, ledger), 'SubmissionError', undefined);
}

/** Nothing is written during a pause; the slots that passed are recorded when it ends. */
function paused(cron: Cron, before: Ledger, pause: SkipReason): CronDecision {
  const ledger = { ...before, pause };
  return { cron: withLedger(cron, ledger), ledger };
}

/** kubectl stores what we would refuse. A missing template may be created later, so the run reports that instead. */
function checkedSchedule(cron: Cron, { machineZone, validation }: CronFacts): Schedule {
  const tolerate = ['missingTemplates', 'unknownFields'] as const;
  const fault = validateManifest(cron, { ...validation, tolerate, templates: () => undefined }).find(isError);
  if (fault) throw new LanguageError(formatFault(fault));
  return scheduleOf(cron, cron.spec.timezone || machineZone);
}

function stoppedIfDue(cron: Cron, nowMs: number): Cron {
  if (cron.status?.phase === 'Stopped' || !shouldStop(cron, nowMs)) return cron;
  const labels = { ...cron.metadata.labels, [COMPLETED_LABEL]: 'true' };
  return { ...cron, metadata: { ...cron.metadata, labels }, status: { ...cron.status, phase: 'Stopped' } };
}

/** Decides every slot that is due. Only the latest can run. */
function advance(cron: Cron, { pause, ...before }: Ledger, schedule: Schedule, facts: CronFacts): Ledger {
  const { nowMs, watchingSinceMs } = facts;
  const slotMs = lastSlot(schedule, before.throughMs, nowMs);
  if (slotMs === undefined) return before;
  const deadlineMs = (cron.spec.startingDeadlineSeconds ?? 0) * 1000;
  const wasWatched = !pause && slotMs >= watchingSinceMs;
  const isInTime = nowMs - slotMs < Math.max(deadlineMs, wasWatched ? GRACE_MS : 0);

  let ledger: Ledger = { ...before, throughMs: slotMs };
  const lateUntilMs = isInTime ? slotMs - 1 : slotMs;
  const late = slotsBetween(schedule, before.throughMs, lateUntilMs, COUNT_LIMIT + 1);
  const [firstMs] = late;
  if (firstMs !== undefined) {
    const lastMs = lastSlot(schedule, before.throughMs, lateUntilMs) ?? firstMs;
    const why = pause ?? (firstMs < watchingSinceMs ? NOT_WATCHING : TOO_LATE);
    const count = late.length > COUNT_LIMIT ? undefined : late.length;
    ledger = withPassed(ledger, { ...why, firstMs, lastMs, count }, cron);
  }
  if (!isInTime) return ledger;
  const skipReason = skipReasonOf(cron, nowMs);
  return skipReason ? withPassed(ledger, oneSlot(slotMs, skipReason), cron) : { ...ledger, claimedMs: slotMs };
}

function skipReasonOf(cron: Cron, nowMs: number): SkipReason | undefined {
  try {
    if (!whenHolds(cron, nowMs)) return { outcome: 'skipped', reason: 'Its "when" condition was false' };
  } catch (error) {
    return { outcome: 'missed', reason: `Its "when" condition could not be worked out: ${messageOf(error)}` };
  }
  const [running] = cron.status?.active ?? [];
  if (cron.spec.concurrencyPolicy !== 'Forbid' || !running) return undefined;
  return forbiddenBy(running.name);
}

function oneSlot(slotMs: number, why: SkipReason): PassedSlots {
  return { ...why, firstMs: slotMs, lastMs: slotMs, count: 1 };
}
