// Writing into a CronWorkflow: its ledger and its conditions.
import { LEDGER_ANNOTATION, type Ledger, ledgerOf, type PassedSlots } from '@/lib/cron/ledger';
import { scheduleTexts } from '@/lib/cron/schedule';
import { sameData } from '@/lib/model/json';
import type { CronWorkflow } from '@/lib/model/manifest';
import type { Stored } from '@/lib/model/objects';

export type Cron = Stored<CronWorkflow>;

/** Argo's controller reads this to tell whether the schedule was edited, so it can take over from us and we from it. */
const LAST_USED_SCHEDULE = 'cronworkflows.argoproj.io/last-used-schedule';
const PASSED_LIMIT = 20;
const REASON_LIMIT = 300;

function signatureOf({ spec }: Cron): string {
  const prefix = spec.timezone ? `CRON_TZ=${spec.timezone} ` : '';
  return scheduleTexts(spec)
    .map((text) => prefix + text)
    .join(',');
}

/** The ledger to go on from. Slots from before the schedule was written are not run. */
export function currentLedger(
  cron: Cron,
  known: { nowMs: number; machineZone: string; cachedLedger?: Ledger },
): Ledger {
  const { nowMs, machineZone, cachedLedger } = known;
  const schedules = signatureOf(cron);
  const kept = ledgerOf(cron) ?? cachedLedger;
  const createdMs = Date.parse(cron.metadata.creationTimestamp);
  // A ledger from before the object is another's, which came along in a copied manifest.
  if (!kept || kept.throughMs < createdMs) {
    return {
      schedules,
      machineZone,
      throughMs: Math.max(createdMs, scheduleStartMs(cron, schedules) ?? nowMs),
      passed: [],
    };
  }
  const isSame = kept.schedules === schedules && kept.machineZone === machineZone;
  // Argo may have run the schedule since we last did.
  const lastMs = Math.min(nowMs, Date.parse(cron.status?.lastScheduledTime ?? ''));
  if (isSame && kept.claimedMs === undefined && lastMs > kept.throughMs) return { ...kept, throughMs: lastMs };
  return isSame ? kept : { ...kept, schedules, machineZone, throughMs: Math.max(kept.throughMs, nowMs) };
}

function scheduleStartMs({ metadata, status }: Cron, schedules: string): number | undefined {
  const lastMs = Date.parse(status?.lastScheduledTime ?? '');
  if (lastMs && metadata.annotations?.[LAST_USED_SCHEDULE] === schedules) return lastMs;
  return metadata.generation === 1 ? 0 : undefined;
}

export function withLedger(cron: Cron, ledger: Ledger): Cron {
  if (sameData(ledgerOf(cron), ledger)) return cron;
  const ours = { [LEDGER_ANNOTATION]: JSON.stringify(ledger), [LAST_USED_SCHEDULE]: ledger.schedules };
  return { ...cron, metadata: { ...cron.metadata, annotations: { ...cron.metadata.annotations, ...ours } } };
}

/** Slots that follow others of the same reason, with no run in between, join their entry. */
export function withPassed(ledger: Ledger, slots: PassedSlots, { status }: Cron): Ledger {
  const reason = slots.reason.slice(0, REASON_LIMIT);
  const last = ledger.passed.at(-1);
  const ranSince = last !== undefined && Date.parse(status?.lastScheduledTime ?? '') > last.lastMs;
  if (last?.reason !== reason || ranSince) {
    return { ...ledger, passed: [...ledger.passed, { ...slots, reason }].slice(-PASSED_LIMIT) };
  }
  const count = last.count && slots.count && last.count + slots.count;
  return { ...ledger, passed: ledger.passed.with(-1, { ...last, lastMs: slots.lastMs, count }) };
}

/** Without a message, the condition is taken off. */
export function withCondition(cron: Cron, type: 'SpecError' | 'SubmissionError', message: string | undefined): Cron {
  const before = cron.status?.conditions ?? [];
  if (before.find((condition) => condition.type === type)?.message === message) return cron;
  const others = before.filter((condition) => condition.type !== type);
  const conditions = message === undefined ? others : [...others, { type, status: 'True' as const, message }];
  return { ...cron, status: { ...cron.status, conditions } };
}
