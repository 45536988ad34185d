import { formatCount, formatElapsed } from '../format/quantities';
import { isStep, type RunNode } from '../model/node';
import { hasEnded, isFailure } from '../model/phases';
import type { Progress } from '../model/progress';
import { plannedSteps, STEP_WEIGHT, stepsDone, stepsFinished } from '../model/sums';
import type { NodeTree } from '../model/tree';
import { bodyOf } from './attempts';

/** Over less than this, a rate says more about start-up than about the work. */
const RATE_MIN_SPAN_MS = 1000;

export interface NodeProgress {
  /** From 0 to 1. */
  readonly fraction: number;
  /** Reported units, or steps. Absent for a step that reports nothing. */
  readonly count?: Progress;
}

export interface Pace {
  readonly perSecond: number;
  readonly leftMs: number;
}

export function progressOf(nodes: NodeTree, step: RunNode | undefined): NodeProgress {
  if (!step || step.phase === 'Omitted') return { fraction: 0 };
  const node = bodyOf(nodes, step);
  const count = countOf(nodes, node);
  if (hasEnded(step.phase) && !isFailure(step.phase)) {
    return { fraction: 1, count: count && { done: count.total, total: count.total } };
  }
  if (!count) return { fraction: 0 };
  const done = node.progress || isStep(node) ? count.done : stepsFinished(nodes.tally(node.id).sums);
  return { fraction: count.done / count.total, count: { done: Math.min(done, count.total), total: count.total } };
}

function countOf(nodes: NodeTree, node: RunNode): Progress | undefined {
  if (node.progress) return node.progress;
  const { sums, children } = nodes.tally(node.id);
  if (isStep(node)) return children.all > 0 ? { done: children.succeeded, total: children.all } : undefined;
  const total = plannedSteps(node) + sums.workTotal / STEP_WEIGHT;
  return total > 0 ? { done: Math.min(total, stepsDone(sums)), total } : undefined;
}

export function formatFraction({ done, total }: Progress): string {
  return `${formatCount(done)}/${formatCount(total)}`;
}

/** The mean rate of what a running step has reported, or of a loop's items, and the time left at that rate. */
export function paceOf(nodes: NodeTree, step: RunNode, nowMs: number): Pace | undefined {
  const node = bodyOf(nodes, step);
  const count = node.progress ?? (node.type === 'TaskGroup' ? endedItemsOf(nodes, node) : undefined);
  if (hasEnded(node.phase) || !count || count.done === 0) return undefined;
  const measuredMs = node.progress?.atMs ?? nowMs;
  const spanMs = measuredMs - (node.step?.runningMs ?? node.startedMs);
  if (spanMs < RATE_MIN_SPAN_MS) return undefined;
  const msPerUnit = spanMs / count.done;
  const leftMs = (count.total - count.done) * msPerUnit - Math.max(0, nowMs - measuredMs);
  return { perSecond: 1000 / msPerUnit, leftMs: Math.max(0, leftMs) };
}

/** An item that failed takes no more time either. */
function endedItemsOf(nodes: NodeTree, loop: RunNode): Progress | undefined {
  const count = countOf(nodes, loop);
  return count && { ...count, done: Math.min(count.total, nodes.tally(loop.id).sums.workDone / STEP_WEIGHT) };
}

export function formatRate({ perSecond }: Pace): string {
  const [amount, unit] =
    perSecond >= 1 ? [perSecond, 's'] : perSecond * 60 >= 1 ? [perSecond * 60, 'min'] : [perSecond * 3600, 'h'];
  return `${amount < 10 ? amount.toFixed(1) : formatCount(Math.round(amount))}/${unit}`;
}

/** `undefined` once the estimate is exceeded, since "0s left" would mislead. */
export function formatTimeLeft(leftMs: number): string | undefined {
  return leftMs > 0 ? `~${formatElapsed(leftMs + 999)} left` : undefined;
}
