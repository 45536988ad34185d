// Ending has two halves: the final phase is fixed and passed to the children, and the node closes once nothing in it is alive.
// Neither needs the spec, so a run whose spec has gone bad can still end.

import { atOnce, type Work } from '@/lib/base/work';
import { type NodeId, type RunNode, TOP } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import { DEFAULT_GRACE_SECONDS } from '@/lib/model/pod';
import { attemptOf } from './attempt';
import { closeNode } from './close';
import { rememberResult } from './memo';
import type { Pass } from './pass';
import { AWAIT_CHILDREN, type Done, type Outcome } from './types';

/** Past the grace period and this, a step's machine is taken to be lost, and its verdict stands unconfirmed. */
const STOP_PATIENCE_MS = 60_000;
const MANY_OPEN_NODES = 500;

/** A daemon belongs to the Steps or DAG node around it, and outlives the group that started it. */
function sparesDaemons(node: RunNode): boolean {
  return node.type === 'StepGroup' || node.type === 'TaskGroup';
}

function liveChildren(pass: Pass, id: NodeId): RunNode[] {
  return pass.nodes.pick(pass.nodes.tally(id).liveIds.toArray().sort());
}

function hasLiveWork(pass: Pass, node: RunNode): boolean {
  const { liveIds } = pass.nodes.tally(node.id);
  if (!sparesDaemons(node)) return liveIds.size > 0;
  return liveIds.some((id) => !hasEnded(pass.node(id).phase) && !pass.node(id).daemon);
}

/** We end it, it did not fail: so a daemon has done its job, whatever its exit code will be. */
export function interruption(node: RunNode, cause: Done): Done {
  if (node.daemon && (node.step || node.served)) return { phase: 'Succeeded' };
  return { phase: 'Failed', message: cause.message ?? 'The template around it has ended', interrupted: true };
}

/** Ends all that is alive inside a node, or with `TOP` in the whole run. */
export function endInside(pass: Pass, id: NodeId, cause: Done): void {
  const isLarge = pass.nodes.group('open').size > MANY_OPEN_NODES && pass.nodes.tally(id).liveIds.size > 0;
  if (isLarge) pass.defer(endingInside(pass, id, cause));
  else atOnce(endingInside(pass, id, cause));
}

function* endingInside(pass: Pass, id: NodeId, cause: Done): Work {
  const keepDaemons = id !== TOP && sparesDaemons(pass.node(id));
  for (const child of liveChildren(pass, id)) {
    yield;
    if (keepDaemons && (child.daemon || hasEnded(child.phase))) continue;
    if (!hasEnded(child.phase)) beginEnding(pass, child.id, interruption(child, cause));
    if (!keepDaemons && sparesDaemons(child)) endDaemonsIn(pass, child, cause);
  }
}

function endDaemonsIn(pass: Pass, group: RunNode, cause: Done): void {
  for (const child of liveChildren(pass, group.id)) {
    if (sparesDaemons(child)) endDaemonsIn(pass, child, cause);
    else if (child.daemon) beginEnding(pass, child.id, interruption(child, cause));
  }
}

/** The first verdict stands. */
export function beginEnding(pass: Pass, id: NodeId, done: Done): void {
  const node = pass.node(id);
  if (node.ending || hasEnded(node.phase)) return;
  const ending = { phase: done.phase, message: done.message, sinceMs: pass.nowMs };
  pass.update(id, { ending, outputs: done.outputs ?? node.outputs, interrupted: done.interrupted });
  if (node.step) pass.effects.push({ kind: 'stop', attempt: attemptOf(pass.run, node) });
  endInside(pass, id, done);
  pass.wake(id);
}

/** What a node whose verdict is fixed still waits for. */
export function endingOutcome(
  pass: Pass,
  node: RunNode,
  { phase, message, sinceMs }: NonNullable<RunNode['ending']>,
): Outcome {
  if (node.step) {
    const untilMs = sinceMs + (node.step.graceSeconds ?? DEFAULT_GRACE_SECONDS) * 1000 + STOP_PATIENCE_MS;
    if (pass.nowMs < untilMs) return { waits: [{ kind: 'step', state: 'stopping', untilMs }] };
  }
  return hasLiveWork(pass, node) ? AWAIT_CHILDREN : { phase, message, interrupted: node.interrupted };
}

/** Closes a node in which nothing is alive. */
export function finish(pass: Pass, id: NodeId, done: Done, finishedMs?: number): void {
  const open = pass.node(id);
  rememberResult(pass, closeNode(pass, id, done, finishedMs));
  const isUnwanted = (): boolean => [pass.status, ...pass.nodes.ancestors(open)].some(({ ending }) => ending);
  if (open.ending?.restarts && !isUnwanted()) startAfresh(pass, open);
}

/** It keeps its locks, so that nobody else gets between the two attempts. */
function startAfresh(pass: Pass, node: RunNode): void {
  const { step, ending, waits, pastWaits, progress, outputs, interrupted, message, digest, ...call } = node;
  pass.supersede(node.id);
  pass.put({ ...call, epoch: pass.status.epoch, phase: 'Pending', startedMs: pass.nowMs });
  pass.wake(node.id);
}

/** Closes a node that has reached its verdict, or if something in it is alive, begins to end that. */
export function conclude(pass: Pass, id: NodeId, done: Done): void {
  const node = pass.node(id);
  if (!node.ending && (node.step || hasLiveWork(pass, node))) beginEnding(pass, id, done);
  else finish(pass, id, done);
}
