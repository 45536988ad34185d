// A run that is retried the next morning would be two slivers at the ends of its timeline, so the night is cut out.
import { isStep, type RunNode } from '../model/node';
import type { Run } from '../model/run';
import type { Span } from './timeline';

/** The times between the end of the run and each retry of it, earliest first. */
export function pausesOf({ status, nodes }: Run, retired: readonly RunNode[]): Span[] {
  if (status.epoch === 0) return [];
  const byEpoch = new Map<number, Span>();
  const extend = (epoch: number, startMs: number, endMs: number = startMs): void => {
    const known = byEpoch.get(epoch) ?? { startMs, endMs };
    byEpoch.set(epoch, { startMs: Math.min(known.startMs, startMs), endMs: Math.max(known.endMs, endMs) });
  };
  if (status.startedMs !== undefined) extend(status.epoch, status.startedMs);
  for (const node of [...nodes.all(), ...retired]) {
    if (isStep(node) || node.type === 'Suspend') extend(node.epoch, node.startedMs, node.finishedMs);
  }
  const activeSpans = [...byEpoch.values()].sort((a, b) => a.startMs - b.startMs);
  return activeSpans.flatMap(({ startMs: retriedMs }, index) => {
    const endedMs = activeSpans[index - 1]?.endMs ?? retriedMs;
    return endedMs < retriedMs ? { startMs: endedMs, endMs: retriedMs } : [];
  });
}

/** A time on the clock that stands still in the pauses. */
export function runningTime(atMs: number, pauses: readonly Span[]): number {
  return pauses.reduce((time, { startMs, endMs }) => time - Math.max(0, Math.min(atMs, endMs) - startMs), atMs);
}

export function withoutPauses<T extends Span>(span: T, pauses: readonly Span[]): T {
  return { ...span, startMs: runningTime(span.startMs, pauses), endMs: runningTime(span.endMs, pauses) };
}
