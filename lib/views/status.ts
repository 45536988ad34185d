import { wasSkippedByHand } from '../model/intervention';
import { isStep, type RunNode } from '../model/node';
import { hasEnded } from '../model/phases';
import type { RunSummary } from '../model/summary';
import type { NodeTree } from '../model/tree';
import { awaitsRuntimeChoice, isHoldUp, type Wait } from '../model/waits';
import { bodyOf } from './attempts';

/** What a glyph and its colour show. It refines Argo's phases, which stay as they are in the API. */
export type Status =
  'not-started' | 'waiting' | 'running' | 'suspended' | 'succeeded' | 'failed' | 'error' | 'skipped' | 'stopped';

export interface StatusView {
  readonly status: Status;
  readonly label: string;
}

export const NOT_STARTED: StatusView = { status: 'not-started', label: 'Not started' };
const WAITING: StatusView = { status: 'waiting', label: 'Waiting' };
const RUNNING: StatusView = { status: 'running', label: 'Running' };
const SUSPENDED: StatusView = { status: 'suspended', label: 'Suspended' };
const NEEDS_APPROVAL: StatusView = { status: 'suspended', label: 'Needs approval' };
const SKIPPED_BY_HAND: StatusView = { status: 'skipped', label: 'Skipped by hand' };
const STOPPED: StatusView = { status: 'stopped', label: 'Stopped' };
const ENDED = {
  Succeeded: { status: 'succeeded', label: 'Succeeded' },
  Failed: { status: 'failed', label: 'Failed' },
  Error: { status: 'error', label: 'Error' },
  Skipped: { status: 'skipped', label: 'Skipped' },
  Omitted: { status: 'skipped', label: 'Omitted' },
} as const satisfies Record<string, StatusView>;

export function runStatus(run: Pick<RunSummary, 'phase' | 'shutdown' | 'suspended' | 'waiting' | 'idle'>): StatusView {
  const { phase, shutdown, suspended, waiting, idle } = run;
  const terminated = shutdown === 'Terminate';
  if (phase === 'Failed' && shutdown) return terminated ? { status: 'stopped', label: 'Terminated' } : STOPPED;
  if (hasEnded(phase)) return ENDED[phase];
  if (shutdown) return { status: 'running', label: terminated ? 'Terminating…' : 'Stopping…' };
  if (suspended) return SUSPENDED;
  if (waiting?.wait.kind === 'person') return waiting.wait.reason === 'approval' ? NEEDS_APPROVAL : SUSPENDED;
  if (waiting && awaitsRuntimeChoice(waiting.wait)) return WAITING;
  // One step that is held up says nothing of its siblings; the run waits only if the wait is its own, or none runs.
  return phase === 'Pending' || (waiting && (idle || waiting.nodeId === undefined)) ? WAITING : RUNNING;
}

/** Argo's controller leaves a stuck run Running, which must not be the word that a reader sees. */
export function flaggedStatus(run: RunSummary): StatusView {
  return run.stuck ? { status: 'error', label: 'Stuck' } : runStatus(run);
}

/** The wait that blocks a node, if any. */
export function holdUpOf(node: Pick<RunNode, 'waits'>): Wait | undefined {
  return node.waits?.find(isHoldUp);
}

export function nodeStatus(node: RunNode): StatusView {
  if (node.interrupted && (node.phase === 'Failed' || node.phase === 'Error')) return STOPPED;
  if (node.reusedFrom !== undefined && node.phase === 'Skipped') return { status: 'succeeded', label: 'Reused' };
  if (node.phase === 'Succeeded' && wasSkippedByHand(node)) return SKIPPED_BY_HAND;
  if (hasEnded(node.phase)) return ENDED[node.phase];
  if (node.reopened) return NOT_STARTED;
  const wait = holdUpOf(node);
  if (node.ending || (wait?.kind === 'step' && wait.state === 'stopping')) {
    return { status: 'running', label: 'Stopping…' };
  }
  if (node.daemoned) return { status: 'running', label: 'Serving' };
  if (wait?.kind === 'person' && wait.reason === 'approval') return NEEDS_APPROVAL;
  if (wait?.kind === 'timer') return { status: 'waiting', label: wait.reason === 'suspend' ? 'Sleeping' : 'Retrying' };
  const hasWorkUnderWay = node.phase === 'Running' && node.waits?.some((each) => each.kind === 'children');
  if (wait && !hasWorkUnderWay) return wait.kind === 'person' ? SUSPENDED : WAITING;
  return node.phase === 'Pending' ? { status: 'waiting', label: 'Starting' } : RUNNING;
}

/** A node that only holds others is not at work while nothing inside it is. */
export function innerStatus(nodes: NodeTree, node: RunNode): StatusView {
  const own = nodeStatus(node);
  if (node.type === 'Retry' && node.phase === 'Succeeded' && wasSkippedByHand(bodyOf(nodes, node)))
    return SKIPPED_BY_HAND;
  if (own !== RUNNING || isStep(node)) return own;
  const body = bodyOf(nodes, node);
  if (body !== node) return hasEnded(body.phase) ? own : innerStatus(nodes, body);
  const { children, sums } = nodes.tally(node.id);
  return children.all > 0 && sums.activeSteps === 0 ? WAITING : own;
}
