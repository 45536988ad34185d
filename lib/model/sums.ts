import { isStep, type RunNode, TOP } from './node';
import { hasEnded, isFailure } from './phases';
import type { Progress } from './progress';

/** One step's weight in `Sums.workDone` and `Sums.workTotal`: whole numbers add up without drift. */
export const STEP_WEIGHT = 1000;

/** Figures that add up over a subtree. */
export interface Sums {
  /** Argo's progress. */
  readonly done: number;
  readonly total: number;
  /** Our own: every step weighs alike, and steps yet to start count. */
  readonly workDone: number;
  readonly workTotal: number;
  /** Loops and templates ahead whose size is not known yet. While there are any, `workTotal` is only the least. */
  readonly unsized: number;
  /** The part of `workDone` that ended without being done: it failed, or was omitted. */
  readonly workLost: number;
  /** The part of `workDone` that open steps report. */
  readonly workReported: number;
  /** Steps that take a slot of the workflow's `parallelism`. */
  readonly activeSteps: number;
  /** Steps that failed, attempts included. */
  readonly failedSteps: number;
  /** Characters of input parameters. */
  readonly inputLength: number;
}

export const NO_SUMS: Sums = {
  done: 0,
  total: 0,
  workDone: 0,
  workTotal: 0,
  unsized: 0,
  workLost: 0,
  workReported: 0,
  activeSteps: 0,
  failedSteps: 0,
  inputLength: 0,
};

/** A node's own progress as Argo counts it; grouping nodes have none. */
export function ownProgress(node: RunNode): Progress | undefined {
  if (!isStep(node) && node.type !== 'Container' && node.type !== 'Suspend') return undefined;
  const { done, total } = node.progress ?? { done: 0, total: 1 };
  return { done: hasEnded(node.phase) && !isFailure(node.phase) ? total : done, total };
}

export function plannedSteps({ planned, declared = 0 }: RunNode): number {
  return planned?.steps ?? declared;
}

function ownWork(node: RunNode): Progress {
  const failed = isFailure(node.phase);
  // A retried step counts once: through its last attempt, or through its Retry node if all have failed.
  const counts =
    node.type === 'Retry'
      ? failed || node.memo?.hit === true
      : (isStep(node) || node.type === 'Suspend' || node.type === 'Skipped') && !(failed && node.role === 'attempt');
  const reported = node.progress ? Math.floor((node.progress.done / node.progress.total) * STEP_WEIGHT) : 0;
  const wasDeclared =
    node.role === 'child' && node.parentId !== TOP && node.type !== 'StepGroup' && node.type !== 'Container';
  return {
    done: counts ? (hasEnded(node.phase) ? STEP_WEIGHT : reported) : 0,
    total: (plannedSteps(node) + Number(counts) - (node.foreseen?.steps ?? Number(wasDeclared))) * STEP_WEIGHT,
  };
}

function inputLengthOf({ inputs }: RunNode): number {
  return inputs?.parameters?.reduce((sum, { value }) => sum + (typeof value === 'string' ? value.length : 0), 0) ?? 0;
}

export function ownSums(node: RunNode | undefined): Sums {
  if (!node) return NO_SUMS;
  const progress = ownProgress(node);
  const work = ownWork(node);
  return {
    done: progress?.done ?? 0,
    total: progress?.total ?? 0,
    workDone: work.done,
    workTotal: work.total,
    unsized: (node.planned?.unsized ?? 0) - (node.foreseen?.unsized ?? 0),
    workLost: isFailure(node.phase) || node.phase === 'Omitted' ? work.done : 0,
    workReported: hasEnded(node.phase) ? 0 : work.done,
    activeSteps: Number(node.step !== undefined && !hasEnded(node.phase) && !node.daemoned),
    failedSteps: Number(isStep(node) && isFailure(node.phase)),
    inputLength: inputLengthOf(node),
  };
}

export function addSums(a: Sums, b: Sums, sign: 1 | -1 = 1): Sums {
  return {
    done: a.done + sign * b.done,
    total: a.total + sign * b.total,
    workDone: a.workDone + sign * b.workDone,
    workTotal: a.workTotal + sign * b.workTotal,
    unsized: a.unsized + sign * b.unsized,
    workLost: a.workLost + sign * b.workLost,
    workReported: a.workReported + sign * b.workReported,
    activeSteps: a.activeSteps + sign * b.activeSteps,
    failedSteps: a.failedSteps + sign * b.failedSteps,
    inputLength: a.inputLength + sign * b.inputLength,
  };
}

/** For a bar: two steps that are half done make one. */
export function stepsDone({ workDone, workLost }: Sums): number {
  return (workDone - workLost) / STEP_WEIGHT;
}

/** For a count, in which only whole steps belong. */
export function stepsFinished({ workDone, workLost, workReported }: Sums): number {
  return (workDone - workLost - workReported) / STEP_WEIGHT;
}
