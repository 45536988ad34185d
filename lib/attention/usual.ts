// How long the steps of a workflow have taken. It is kept as runs succeed, so that no check has to search the history.
import { LABEL } from '../model/labels';
import { isStep, type RunNode } from '../model/node';
import type { Run, RunHead } from '../model/run';
import { estimateKey, median } from '../views/estimates';

const SAMPLES_KEPT = 10;
/** With fewer runs than this, nothing is known to be usual. */
const SAMPLES_NEEDED = 5;
const STEPS_KEPT = 500;
const TIMES_THE_MEDIAN = 3;
const TIMES_THE_LONGEST = 1.5;

/** By step, its durations in the latest runs that succeeded, the oldest first. */
export type StepTimes = Readonly<Record<string, readonly number[]>>;

export interface Usual {
  readonly runs: number;
  readonly medianMs: number;
  readonly longestMs: number;
  /** Beyond this, the step is slow. */
  readonly limitMs: number;
}

/** Names the runs that do the same work: those of one schedule, template or generated name. */
export function lineageOf({ metadata: { namespace, name, generateName, labels = {} }, spec }: RunHead): string {
  const label = [LABEL.cronWorkflow, LABEL.workflowTemplate, LABEL.clusterWorkflowTemplate].find((key) => labels[key]);
  const source = label ? `${label}=${labels[label]}` : (spec.workflowTemplateRef?.name ?? generateName ?? name);
  return `${namespace}/${source}/${spec.entrypoint ?? ''}`;
}

/** The time that a step waited for a machine or an image is not its own. */
export function workBeganMs({ step, startedMs }: RunNode): number {
  return step?.runningMs ?? startedMs;
}

/** Of a loop's items, the longest stands for all. */
export function timesOf({ metadata, nodes }: Run): StepTimes {
  const longest = new Map<string, [number]>();
  for (const node of nodes.all()) {
    if (!isStep(node) || node.phase !== 'Succeeded' || node.memo?.hit || node.daemon || !node.finishedMs) continue;
    const key = estimateKey(metadata.name, node.name);
    longest.set(key, [Math.max(longest.get(key)?.[0] ?? 0, node.finishedMs - workBeganMs(node))]);
  }
  return Object.fromEntries([...longest].slice(0, STEPS_KEPT));
}

/** The steps that ran longest ago are the first to be forgotten. */
export function withTimes(earlier: StepTimes, later: StepTimes): StepTimes {
  const others = Object.entries(earlier).filter(([key]) => !Object.hasOwn(later, key));
  const joined = Object.entries(later).map(([key, times]) => [
    key,
    [...(earlier[key] ?? []), ...times].slice(-SAMPLES_KEPT),
  ]);
  return Object.fromEntries([...others, ...joined].slice(-STEPS_KEPT));
}

/** `marginMs` keeps a step that usually takes a moment from being slow after three. */
export function usualOf(times: StepTimes, run: Run, node: RunNode, marginMs: number): Usual | undefined {
  const samples = times[estimateKey(run.metadata.name, node.name)] ?? [];
  if (samples.length < SAMPLES_NEEDED) return undefined;
  const [medianMs, longestMs] = [median(samples), Math.max(...samples)];
  const limitMs = Math.max(TIMES_THE_MEDIAN * medianMs, TIMES_THE_LONGEST * longestMs, medianMs + marginMs);
  return { runs: samples.length, medianMs, longestMs, limitMs };
}
