import { FRESH } from '@/lib/base/spread';
import { parseDurationMs } from '@/lib/language/duration';
import type { RunNode } from '@/lib/model/node';
import type { IntOrString } from '@/lib/model/pod';
import { specOf } from '@/lib/model/run';
import { inExitHandler } from '../gate';
import type { Pass } from '../pass';
import { fillFor } from '../scope';
import { templateFor } from '../templates';
import { earliest } from '../waiting';
import { maxDurationEndMs, strategyOf } from './retry-policy';

export interface Deadline {
  readonly atMs: number;
  readonly message: string;
}

/** The first of the time limits that apply to a step as it stands. */
export function deadlineOf(pass: Pass, node: RunNode): Deadline | undefined {
  const { timeout, pendingTimeout, activeDeadlineSeconds } = templateFor(pass.run, node).template;
  const deadlines: Deadline[] = [];
  const limit = (
    sinceMs: number | undefined,
    written: IntOrString | undefined,
    message: (value: IntOrString) => string,
  ): void => {
    const value = sinceMs === undefined ? undefined : fillFor(pass, node, written);
    if (sinceMs !== undefined && value)
      deadlines.push({ atMs: sinceMs + parseDurationMs(value), message: message(value) });
  };
  limit(node.startedMs, timeout, (value) => `timeout: Step exceeded its deadline of ${value}`);
  limit(
    node.step?.runningMs === undefined ? node.startedMs : undefined,
    pendingTimeout,
    (value) => `timeout: Step was pending for ${value}`,
  );
  limit(
    node.step?.placedMs,
    activeDeadlineSeconds,
    (value) => `Pod was active on the node longer than the specified deadline of ${value}s`,
  );

  // The first attempt may take as long as it likes; `maxDuration` bounds the retrying.
  const retry = node.role === 'attempt' && node.index > 0 ? pass.node(node.parentId) : undefined;
  const atMs = retry && maxDurationEndMs(pass, retry, strategyOf(pass, retry));
  if (atMs !== undefined)
    deadlines.push({ atMs, message: 'Step exceeded its deadline: the retries have used up their maxDuration' });
  return deadlines.sort((a, b) => a.atMs - b.atMs)[0];
}

export function runDeadlineMs({ run, status }: Pass): number | undefined {
  const seconds = specOf(run).activeDeadlineSeconds;
  return seconds != null && status.startedMs !== undefined && !status.halt
    ? status.startedMs + seconds * 1000
    : undefined;
}

/** When a step that starts now will be stopped, by a limit of its own or by the run's. */
export function lastMomentMs(pass: Pass, node: RunNode): number | undefined {
  const step = { launchedMs: pass.nowMs, placedMs: pass.nowMs, runningMs: pass.nowMs };
  return earliest([
    deadlineOf(pass, { ...FRESH, ...node, step })?.atMs,
    inExitHandler(pass, node) ? undefined : runDeadlineMs(pass),
  ]);
}
