import { parsePattern, TOO_MANY_SCHEDULES } from '../language/cron-pattern';
import { LanguageError } from '../language/errors';
import { LIMITS } from '../language/limits';
import type { CronWorkflow, CronWorkflowSpec } from '../model/manifest';
import { ledgerOf } from './ledger';
import { type Schedule, slotsBetween } from './slots';

/** With the single `schedule` of Argo 3.x. */
export function scheduleTexts({ schedules, schedule }: CronWorkflowSpec): string[] {
  return [schedules ?? [], schedule || []].flat().map(String);
}

/** The zone of those schedules that have no `CRON_TZ=`. */
export function timeZoneOf(cron: CronWorkflow): string {
  return cron.spec.timezone || (ledgerOf(cron)?.machineZone ?? 'UTC');
}

/** Throws a LanguageError that names the fault. */
export function scheduleOf(cron: CronWorkflow, timeZone = timeZoneOf(cron)): Schedule {
  const texts = scheduleTexts(cron.spec);
  if (texts.length === 0) throw new LanguageError('spec.schedules must hold at least one schedule');
  if (texts.length > LIMITS.schedules) throw new LanguageError(TOO_MANY_SCHEDULES);
  return {
    patterns: texts.map((text) => parsePattern(text, timeZone)),
    anchorMs: Date.parse(cron.metadata.creationTimestamp ?? '') || 0,
  };
}

export function isSlot(cron: CronWorkflow, ms: number): boolean {
  return nextFirings(cron, ms - 1, 1)[0] === ms;
}

/** The coming slots, whether or not it is suspended. A schedule that cannot be read has none. */
export function nextFirings(cron: CronWorkflow, afterMs: number, count: number): number[] {
  try {
    return slotsBetween(scheduleOf(cron), afterMs, Number.POSITIVE_INFINITY, count);
  } catch (error) {
    if (error instanceof LanguageError) return [];
    throw error;
  }
}
