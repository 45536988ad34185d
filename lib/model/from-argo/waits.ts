// Argo stores no waits, so they are worked out from phases and messages.
import type { RunNode } from '../node';
import { hasEnded } from '../phases';
import type { RunHead } from '../run';
import type { Template } from '../template';
import type { StepHold, Wait, WaitCause } from '../waits';

const HOLDS: readonly [RegExp, Exclude<StepHold['kind'], 'slot'>][] = [
  [/ImagePull|ErrImage|InvalidImageName/, 'image'],
  [/exceeded quota|failed quota/, 'quota'],
  [/persistentvolumeclaim|FailedMount/i, 'volume'],
  [/Unschedulable|SchedulingGated/, 'scheduling'],
  [/CreateContainer\w*Error/, 'config'],
  [/forbidden|rate limit|timeout/i, 'api'],
];
const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function holdOf(message = ''): StepHold | undefined {
  const kind = HOLDS.find(([pattern]) => pattern.test(message))?.[1];
  return kind && { kind, detail: message };
}

export interface NodeContext {
  readonly template?: Template;
  /** On a Retry node: how many attempts it has had, and when the last of them ended. */
  readonly attempts?: { readonly count: number; readonly endedMs?: number };
}

export function nodeWaits(node: RunNode, { template, attempts }: NodeContext): Wait[] | undefined {
  if (hasEnded(node.phase)) return undefined;
  const since = (cause: WaitCause, sinceMs = node.startedMs, lastsMs?: number): Wait[] => [
    { ...cause, sinceMs, untilMs: lastsMs === undefined ? undefined : sinceMs + lastsMs },
  ];
  if (node.claim?.held === false) return since({ kind: 'lock', locks: node.claim.locks });
  if (node.step || node.type === 'Container') {
    const state = node.daemoned ? 'serving' : node.phase === 'Running' ? 'running' : 'starting';
    return since({ kind: 'step', state, hold: node.step?.hold });
  }
  if (node.type === 'Suspend') {
    const duration = template?.suspend?.duration;
    if (!duration) return since({ kind: 'person', reason: 'approval' });
    return since({ kind: 'timer', reason: 'suspend' }, node.startedMs, durationMs(duration));
  }
  const backoff = /^Backoff for (.*)/.exec(node.message ?? '')?.[1];
  if (backoff !== undefined && attempts?.endedMs !== undefined) {
    const limit = Number(template?.retryStrategy?.limit);
    const retry = { retry: attempts.count, limit: limit >= 0 ? limit : undefined };
    return since({ kind: 'timer', reason: 'backoff', ...retry }, attempts.endedMs, durationMs(backoff));
  }
  return since({ kind: 'children' });
}

export function runWaits({ metadata, spec, status }: RunHead): Wait[] | undefined {
  if (hasEnded(status.phase)) return undefined;
  const sinceMs = status.startedMs ?? Date.parse(metadata.creationTimestamp);
  if (status.claim?.held === false) return [{ kind: 'lock', locks: status.claim.locks, sinceMs }];
  if (status.message?.includes('too many workflows')) {
    return [{ kind: 'lock', locks: [{ kind: 'parallelism', namespace: '' }], sinceMs }];
  }
  if (status.startedMs === undefined) return undefined;
  return [spec.suspend ? { kind: 'person', reason: 'resume', sinceMs } : { kind: 'children', sinceMs }];
}

/** Reads `90`, `1m30s` and `1 minute 30 seconds`. */
function durationMs(duration: string | number): number | undefined {
  const parts = [...String(duration).matchAll(/(\d+(?:\.\d+)?) ?(ms|[smhd])?/g)];
  if (parts.length === 0 || String(duration).includes('{{')) return undefined;
  return parts.reduce((sum, [, amount, unit = 's']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}
