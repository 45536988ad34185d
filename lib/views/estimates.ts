import { getOrInsert } from '../base/maps';
import type { RunNode } from '../model/node';
import type { Run } from '../model/run';

/** How long things took in earlier runs that succeeded. */
export interface Estimates {
  readonly runCount: number;
  readonly runMs: number;
  /** By `estimateKey`. */
  readonly stepMs: Readonly<Record<string, number>>;
}

/** The same for a step in every run of its workflow, for each of its attempts, and for all items of a loop. */
export function estimateKey(workflowName: string, nodeName: string): string {
  return nodeName
    .slice(workflowName.length)
    .replace(/\(\d+\)/g, '')
    .replace(/\(\d+:[^)]*\)/g, '(*)');
}

export function usualMs(estimates: Estimates | undefined, workflowName: string, nodeName: string): number | undefined {
  return estimates?.stepMs[estimateKey(workflowName, nodeName)];
}

/** Medians, so that one slow night does not skew them. */
export function estimateFrom(runs: readonly Run[]): Estimates | undefined {
  if (runs.length === 0) return undefined;
  const samples = new Map<string, number[]>();
  for (const run of runs) {
    for (const node of run.nodes.all()) {
      if (!isSample(node)) continue;
      getOrInsert(samples, estimateKey(run.metadata.name, node.name), () => []).push(spanMs(node));
    }
  }
  return {
    runCount: runs.length,
    runMs: median(runs.map((run) => spanMs(run.status))),
    stepMs: Object.fromEntries([...samples].map(([key, durations]) => [key, median(durations)])),
  };
}

function isSample(node: RunNode): boolean {
  return node.phase === 'Succeeded' && node.role !== 'attempt' && node.type !== 'StepGroup' && !node.memo?.hit;
}

function spanMs({ startedMs = 0, finishedMs = startedMs }: { startedMs?: number; finishedMs?: number }): number {
  return finishedMs - startedMs;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;
}
