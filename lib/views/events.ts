import { formatDuration } from '../format/quantities';
import { type RunNode, TOP } from '../model/node';
import { hasEnded, wasPassedOver } from '../model/phases';
import { type Run, retryCount } from '../model/run';
import { isHoldUp, type PastWait, type Wait } from '../model/waits';
import { earlierFailures, failuresIn } from './failures';
import { stepPath } from './names';
import { nodeStatus, type Status, type StatusView } from './status';
import { describeIntervention } from './step-actions';
import { waitLabel } from './waits';

const FAILURE_EVENTS = 50;

export interface HistoryEvent {
  readonly atMs: number;
  readonly status: Status;
  readonly text: string;
  readonly detail?: string;
}

/** What happened to one attempt, oldest first, from the times that it keeps. */
export function nodeEvents(node: RunNode): HistoryEvent[] {
  const { startedMs, finishedMs, step, ending, message } = node;
  const { status, label } = nodeStatus(node);
  return inOrder([
    !wasPassedOver(node.phase) && { atMs: startedMs, status: 'not-started', text: 'Its turn came' },
    ...waitEvents(node),
    ...(node.interventions ?? []).map(
      (each): HistoryEvent => ({ atMs: each.atMs, status: 'suspended', ...describeIntervention(each) }),
    ),
    step?.runningMs !== undefined && { atMs: step.runningMs, status: 'running', text: 'Running', detail: step.host },
    ending && { atMs: ending.sinceMs, status: 'stopped', text: 'Told to stop', detail: ending.message },
    hasEnded(node.phase) && { atMs: finishedMs ?? startedMs, status, text: label, detail: message },
  ]);
}

export function runEvents(
  { metadata, status, nodes }: Run,
  retired: readonly RunNode[],
  outcome: StatusView,
): HistoryEvent[] {
  const { startedMs, finishedMs, message } = status;
  const failures = [...failuresIn(nodes, TOP), ...earlierFailures(retired)].slice(0, FAILURE_EVENTS);
  return inOrder([
    { atMs: Date.parse(metadata.creationTimestamp), status: 'not-started', text: 'Created' },
    startedMs !== undefined && {
      atMs: startedMs,
      status: 'running',
      text: retryCount(status) > 0 ? 'Retried' : 'Started',
    },
    ...waitEvents(status),
    ...failures.map((node) => ({
      atMs: node.finishedMs ?? node.startedMs,
      status: nodeStatus(node).status,
      text: `${stepPath(nodes, node)} failed`,
      detail: node.message,
    })),
    finishedMs !== undefined && { atMs: finishedMs, status: outcome.status, text: outcome.label, detail: message },
  ]);
}

/** A Kubernetes Event. */
export interface ClusterEvent {
  readonly metadata: { readonly uid: string; readonly creationTimestamp: string };
  readonly type?: string;
  readonly reason?: string;
  readonly message?: string;
  readonly count?: number;
  readonly lastTimestamp?: string | null;
}

export function fromClusterEvent({
  metadata,
  type,
  reason,
  message,
  count = 1,
  lastTimestamp,
}: ClusterEvent): HistoryEvent {
  return {
    atMs: Date.parse(lastTimestamp ?? metadata.creationTimestamp),
    status: type === 'Warning' ? 'error' : 'not-started',
    text: `Kubernetes: ${reason}${count > 1 ? `, ${count} times` : ''}`,
    detail: message,
  };
}

function waitEvents({ pastWaits = [], waits = [] }: Pick<RunNode, 'pastWaits' | 'waits'>): HistoryEvent[] {
  return [...pastWaits, ...waits].filter(isHoldUp).map((wait: Wait & Partial<PastWait>) => ({
    atMs: wait.sinceMs,
    status: wait.kind === 'person' ? 'suspended' : 'waiting',
    text: waitLabel(wait) + (wait.endedMs === undefined ? '' : `, for ${formatDuration(wait.endedMs - wait.sinceMs)}`),
    detail: wait.kind === 'step' && wait.hold?.kind !== 'slot' ? wait.hold?.detail : undefined,
  }));
}

function inOrder(events: readonly (HistoryEvent | false | undefined)[]): HistoryEvent[] {
  return events.flatMap((event) => event || []).sort((a, b) => a.atMs - b.atMs);
}
