// How long the steps of a workflow have taken in its earlier runs.
import { getOrInsert } from '../base/maps';
import { isStep, type RunNode } from '../model/node';
import type { Run } from '../model/run';
import { estimateKey, median } from '../views/estimates';

export const SAMPLE_RUNS = 10;
/** With fewer runs than this, nothing is known to be usual. */
const SAMPLES_NEEDED = 5;
const TIMES_THE_MEDIAN = 3;
const TIMES_THE_LONGEST = 1.5;

/** By step, its duration in each run. */
export type StepTimes = ReadonlyMap<string, readonly number[]>;

interface Usual {
  readonly runs: number;
  readonly medianMs: number;
  readonly longestMs: number;
  /** Beyond this, the step is slow. */
  readonly limitMs: number;
}

/** The time that a step waited for a machine or an image is not its own. */
export function workBeganMs({ step, startedMs }: RunNode): number {
  return step?.runningMs ?? startedMs;
}

/** Of a loop's items, the longest stands for all. */
export function stepTimesOf(runs: readonly Run[]): StepTimes {
  const times = new Map<string, number[]>();
  for (const { metadata, nodes } of runs) {
    const longest = new Map<string, number>();
    for (const node of nodes.all()) {
      if (!isStep(node) || node.phase !== 'Succeeded' || node.memo?.hit || node.daemon || !node.finishedMs) continue;
      const key = estimateKey(metadata.name, node.name);
      longest.set(key, Math.max(longest.get(key) ?? 0, node.finishedMs - workBeganMs(node)));
    }
    for (const [key, ms] of longest) getOrInsert(times, key, () => []).push(ms);
  }
  return times;
}

/** `marginMs` keeps a step that usually takes a moment from being slow after three. */
export function usualOf(times: StepTimes, run: Run, node: RunNode, marginMs: number): Usual | undefined {
  const samples = times.get(estimateKey(run.metadata.name, node.name)) ?? [];
  if (samples.length < SAMPLES_NEEDED) return undefined;
  const [medianMs, longestMs] = [median(samples), Math.max(...samples)];
  const limitMs = Math.max(TIMES_THE_MEDIAN * medianMs, TIMES_THE_LONGEST * longestMs, medianMs + marginMs);
  return { runs: samples.length, medianMs, longestMs, limitMs };
}
