// Schedules that start no runs when they should.
import { forbiddenBy, ledgerOf, type PassedSlots, wasForbidden } from '../cron/ledger';
import { nextFirings, timeZoneOf } from '../cron/schedule';
import { plural } from '../format/quantities';
import { formatSlot } from '../format/time';
import type { CronWorkflow } from '../model/manifest';
import type { Stored } from '../model/objects';
import { type Concern, sentence } from './concern';

/** How late Argo's controller may start a slot before it counts as passed over. */
const ARGO_GRACE_MS = 120_000;
const COUNT_LIMIT = 1000;
const ENTRIES_SHOWN = 3;

type Cron = Stored<CronWorkflow>;

export interface ScheduleFacts {
  readonly nowMs: number;
  /** The slots up to this time have been dealt with. */
  readonly settledMs: number;
  /** Argo's controller drives it, and keeps no record of the slots that it passes over. */
  readonly isAttached: boolean;
}

export function scheduleConcern(cron: Cron, facts: ScheduleFacts): Concern | undefined {
  const { namespace, name, uid } = cron.metadata;
  const about = { namespace, name, uid, kind: 'schedule' } as const;
  const fault = cron.status?.conditions?.find(({ type }) => type === 'SpecError' || type === 'SubmissionError');
  const passed = passedSlots(cron, facts);
  const [first, last] = [passed[0], passed.at(-1)];
  const key = `schedule/${uid}`;
  if (fault && !cron.spec.suspend) {
    const evidence = [{ text: sentence(fault.message ?? fault.type) }];
    const wayOut = 'Mend the schedule, or whatever refuses its runs.';
    const sinceMs = first?.firstMs ?? facts.nowMs;
    return {
      ...about,
      key,
      sinceMs,
      cause: 'It cannot submit its runs.',
      evidence,
      wayOut,
      remedy: { action: 'open' },
    };
  }
  if (!first || !last) return undefined;
  const outcomes = [...new Set(passed.map(({ outcome }) => outcome))].join(' or ');
  const slots = passed.every(({ count }) => count) ? plural(countOf(passed), 'slot') : 'many slots';
  return {
    ...about,
    key,
    sinceMs: first.firstMs,
    cause: `It has ${outcomes} ${slots}.`,
    evidence: passed.slice(-ENTRIES_SHOWN).map((entry) => ({ text: describe(entry, timeZoneOf(cron)) })),
    wayOut: wasForbidden(last)
      ? 'Look at the run that was in the way. Then run the last slot, or wait for the next.'
      : 'Run the last slot now, or wait for the next.',
    remedy: { action: 'run-slot', slotMs: last.lastMs },
    blocker: cron.status?.active?.find(({ name: run }) => last.reason === forbiddenBy(run).reason)?.name,
  };
}

/** Those that started no run against the schedule's intent. A pause or a false `when` is what its author asked for. */
export function passedSlots(cron: Cron, facts: ScheduleFacts): PassedSlots[] {
  if (facts.isAttached) return passedByArgo(cron, facts);
  const passed = ledgerOf(cron)?.passed ?? [];
  return passed.filter((each) => each.lastMs > facts.settledMs && (each.outcome === 'missed' || wasForbidden(each)));
}

/** An entry that was too long to count stands for the least that it can be. */
export function countOf(passed: readonly PassedSlots[]): number {
  return passed.reduce((sum, { count = COUNT_LIMIT }) => sum + count, 0);
}

/** When the time alone could make a slot count as passed over. */
export function nextCheckMs(cron: Cron, { nowMs, isAttached }: ScheduleFacts): number | undefined {
  const [slotMs] = isAttached && runsEverySlot(cron) ? nextFirings(cron, nowMs - ARGO_GRACE_MS, 1) : [];
  return slotMs && slotMs + ARGO_GRACE_MS;
}

function runsEverySlot({ spec, status }: Cron): boolean {
  return !spec.suspend && !spec.when && status?.phase !== 'Stopped';
}

function passedByArgo(cron: Cron, { nowMs, settledMs }: ScheduleFacts): PassedSlots[] {
  const { spec, status } = cron;
  const afterMs = Math.max(settledMs, Date.parse(status?.lastScheduledTime ?? '') || 0);
  const isOverdue = (slotMs: number): boolean => slotMs <= nowMs - ARGO_GRACE_MS;
  if (!runsEverySlot(cron) || !nextFirings(cron, afterMs, 1).some(isOverdue)) return [];
  const slots = nextFirings(cron, afterMs, COUNT_LIMIT).filter(isOverdue);
  const [firstMs = 0, lastMs = 0] = [slots[0], slots.at(-1)];
  const [running] = spec.concurrencyPolicy === 'Forbid' ? (status?.active ?? []) : [];
  const why: Pick<PassedSlots, 'outcome' | 'reason'> = running
    ? forbiddenBy(running.name)
    : { outcome: 'missed', reason: 'Argo’s controller started no run' };
  return [{ ...why, firstMs, lastMs, count: slots.length < COUNT_LIMIT ? slots.length : undefined }];
}

function describe({ firstMs, lastMs, reason }: PassedSlots, timeZone: string): string {
  const times = [...new Set([firstMs, lastMs])].map((ms) => formatSlot(ms, timeZone));
  return sentence(`${times.join(' to ')}: ${reason}`);
}

/**
 * When a schedule that has passed over slots counts as back on time, if a slot has started since that was noticed. The
 * rest keeps one that skips every other slot from raising an alarm for each.
 */
export function recoveryMs(cron: Cron, last: PassedSlots, noticedMs: number, restMs: number): number | undefined {
  const startedMs = Date.parse(cron.status?.lastScheduledTime ?? '');
  return startedMs > Math.max(last.lastMs, noticedMs) ? last.lastMs + restMs : undefined;
}
