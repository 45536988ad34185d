// How runs have fared over time.
import type { PhaseCounts, RunFilter } from '../model/run-query';
import type { RunOutcome } from './entries';

/** How many of the latest runs that have ended are drawn. */
export const TREND_RUNS = 150;
export const MAX_TREND_DAYS = 92;
const BAND_RUNS = 20;
/** With fewer runs than this, nothing is known to be usual. */
const MIN_BAND_RUNS = 5;

export interface TrendsRequest extends RunFilter {
  /** The reader's midnights, in order: those that begin each day, and the one that ends the last. */
  readonly midnightsMs: readonly number[];
}

export interface TimedRun extends RunOutcome {
  readonly durationMs: number;
}

export interface Trends {
  /** By uid. */
  readonly runs: Readonly<Record<string, TimedRun>>;
  /** The runs that were created on each day. */
  readonly days: readonly PhaseCounts[];
}

export interface BandedRun extends TimedRun {
  readonly usualMs?: readonly [low: number, high: number];
}

/** From the 10th to the 90th percentile of the runs that succeeded before each, so that none is measured against itself. */
export function withUsualBand(runs: readonly TimedRun[]): BandedRun[] {
  const before: number[] = [];
  return runs
    .toSorted((a, b) => a.createdMs - b.createdMs || a.name.localeCompare(b.name))
    .map((run) => {
      const sorted = before.slice(-BAND_RUNS).sort((a, b) => a - b);
      const at = (share: number): number => sorted[Math.round((sorted.length - 1) * share)] ?? 0;
      if (run.status === 'succeeded') before.push(run.durationMs);
      return sorted.length < MIN_BAND_RUNS ? run : { ...run, usualMs: [at(0.1), at(0.9)] };
    });
}

/** By the calendar of this machine, on which a day may have 23 or 25 hours. */
export function midnightsUpTo(nowMs: number, days: number): number[] {
  const now = new Date(nowMs);
  return Array.from({ length: days + 1 }, (_, index) =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() + 1 - days + index).getTime(),
  );
}
