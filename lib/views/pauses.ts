// The idle time before a retry is cut out of the timeline. Otherwise a run retried hours later would be two slivers.
import { isStep, type RunNode } from '../model/node';
import { type Run, retryCount } from '../model/run';
import type { Span } from './timeline';

/** The times between the end of the run and each retry of it, earliest first. */
export function pausesOf({ status, nodes }: Run, retired: readonly RunNode[]): Span[] {
  if (retryCount(status) === 0) return [];
  const byEpoch = new Map<number, Span>();
  const extend = (epoch: number, startMs: number, endMs: number = startMs): void => {
    const known = byEpoch.get(epoch) ?? { startMs, endMs };
    byEpoch.set(epoch, { startMs: Math.min(known.startMs, startMs), endMs: Math.max(known.endMs, endMs) });
  };
  if (status.startedMs !== undefined) extend(status.epoch, status.startedMs);
  for (const node of [...nodes.all(), ...retired]) {
    if (isStep(node) || node.type === 'Suspend')
      extend(node.epoch, node.startedMs, node.finishedMs ?? (node.reopened ? undefined : Infinity));
  }
  const activeSpans = [...byEpoch.values()].sort((a, b) => a.startMs - b.startMs);
  // A restart of one step begins an epoch while steps of the one before still run.
  let endedMs = activeSpans[0]?.endMs ?? 0;
  return activeSpans.flatMap(({ startMs, endMs }) => {
    const pause = { startMs: endedMs, endMs: startMs };
    endedMs = Math.max(endedMs, endMs);
    return pause.startMs < pause.endMs ? pause : [];
  });
}

/** A timestamp with the pauses before it subtracted. */
export function runningTime(atMs: number, pauses: readonly Span[]): number {
  return pauses.reduce((time, { startMs, endMs }) => time - Math.max(0, Math.min(atMs, endMs) - startMs), atMs);
}

export function withoutPauses<T extends Span>(span: T, pauses: readonly Span[]): T {
  return { ...span, startMs: runningTime(span.startMs, pauses), endMs: runningTime(span.endMs, pauses) };
}
