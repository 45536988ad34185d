import { ledgerOf, type PassedSlots } from '../cron/ledger';
import { isSlot, nextFirings } from '../cron/schedule';
import { ANNOTATION } from '../model/labels';
import type { CronWorkflow } from '../model/manifest';
import type { RunSummary } from '../model/summary';

const MAX_SLOTS_OFFERED = 20;

export type HistoryEntry =
  | { readonly slotMs: number; readonly run: RunSummary }
  | {
      readonly slotMs: number;
      readonly passed: PassedSlots;
      /** Those of its slots that nobody has run since, the latest first. */
      readonly unrunMs: readonly number[];
    };

function slotOf({ annotations, createdMs }: RunSummary): number {
  return Date.parse(annotations[ANNOTATION.scheduledTime] ?? '') || createdMs;
}

/** A schedule's runs, and the slots that started none, as one list with the latest slot first. */
export function cronHistory(cron: CronWorkflow, runs: readonly RunSummary[]): HistoryEntry[] {
  const ran = runs.map((run) => ({ slotMs: slotOf(run), run }));
  const ranMs = new Set(ran.map(({ slotMs }) => slotMs));
  const passedOver = (ledgerOf(cron)?.passed ?? []).map((passed) => {
    const { firstMs, lastMs } = passed;
    // Only the ends are recorded. After an edit, the schedule no longer tells what lay between them.
    const isKnown = firstMs < lastMs && isSlot(cron, firstMs) && isSlot(cron, lastMs);
    const between = isKnown ? nextFirings(cron, firstMs, MAX_SLOTS_OFFERED).filter((ms) => ms < lastMs) : [];
    const unrunMs = [...new Set([firstMs, ...between, lastMs])].filter((ms) => !ranMs.has(ms)).reverse();
    return { slotMs: lastMs, passed, unrunMs };
  });
  return [...ran, ...passedOver].sort((a, b) => b.slotMs - a.slotMs);
}
