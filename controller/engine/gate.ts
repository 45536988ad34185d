// Whether something new may start, and if not, why.
import { type RunNode, TOP } from '@/lib/model/node';
import { FAILED_FAST } from '@/lib/model/phases';
import { specOf } from '@/lib/model/run';
import type { Awaited } from '@/lib/model/waits';
import { TOO_DEEP } from './limits';
import type { Pass } from './pass';
import { templateFor } from './templates';
import type { Done } from './types';

/** A pass that has made this many nodes yields, so that a huge run shares the controller. */
const NEW_NODES_PER_PASS = 1000;
/** So does one whose checks and expressions have taken this many steps, once it has made a node. */
const STEPS_PER_PASS = 500_000;

/** Open when neither is set. `wait`: not now. `closed`: never, and this is how the node that asked must end. */
export interface Gate {
  readonly wait?: Awaited;
  readonly closed?: Done;
}

export const OPEN: Gate = {};

export function isOpen(gate: Gate): boolean {
  return !gate.wait && !gate.closed;
}

export function inExitHandler(pass: Pass, node: RunNode): boolean {
  return [node, ...pass.nodes.ancestors(node)].some(({ hook }) => hook?.name === 'exit');
}

/** How a stop, a terminate or a limit of the workflow ends this node. Exit handlers are spared all but terminate. */
export function haltVerdict(pass: Pass, node?: RunNode): Done | undefined {
  const { halt } = pass.status;
  if (!halt || (halt !== 'Terminate' && node && inExitHandler(pass, node))) return undefined;
  if (halt === 'Depth') return { phase: 'Failed', message: TOO_DEEP, interrupted: true };
  const message =
    halt === 'Deadline'
      ? `Step exceeded its deadline: the workflow's activeDeadlineSeconds is ${specOf(pass.run).activeDeadlineSeconds}`
      : `Stopped with strategy '${halt}'`;
  return { phase: 'Failed', message, interrupted: true };
}

export function isSuspended(pass: Pass): boolean {
  return pass.run.spec.suspend === true && !pass.status.halt;
}

export function yieldWait(pass: Pass): Awaited | undefined {
  const isFull = pass.created >= (pass.meter.steps < STEPS_PER_PASS ? NEW_NODES_PER_PASS : 1);
  return pass.isGated && isFull ? { kind: 'turn', untilMs: pass.nowMs } : undefined;
}

export function workflowWait(pass: Pass): Awaited | undefined {
  if (isSuspended(pass)) return { kind: 'person', reason: 'resume' };
  const limit = specOf(pass.run).parallelism;
  if (limit && pass.nodes.tally(TOP).sums.activeSteps >= limit) return { kind: 'slot', scope: 'workflow', limit };
  return undefined;
}

/** Why this Steps or DAG node will never start anything again. */
export function closure(pass: Pass, boundary: RunNode): Done | undefined {
  const { failed, errored } = pass.nodes.tally(boundary.id).calls;
  const failsFast = failed + errored > 0 && templateFor(pass.run, boundary).template.failFast;
  return haltVerdict(pass, boundary) ?? (failsFast ? { phase: 'Failed', message: FAILED_FAST } : undefined);
}

/** For the next step, task or loop item of this Steps or DAG node. */
export function gateOf(pass: Pass, boundary: RunNode): Gate {
  const closed = closure(pass, boundary);
  if (closed || !pass.isGated) return { closed };
  const limit = templateFor(pass.run, boundary).template.parallelism;
  // The nearer limit is named first: the workflow's slots fill up without waking this node.
  if (limit && pass.nodes.tally(boundary.id).calls.unsettled >= limit)
    return { wait: { kind: 'slot', scope: 'template', limit } };
  return { wait: workflowWait(pass) ?? yieldWait(pass) };
}
