// Finds the runs that Argo's controller has left stuck. A finding needs a state that Argo's next pass should have
// changed, and a grace period in which it did not; whatever may still be at work or due counts as healthy.
import { isStep, type NodeId, type RunNode } from './node';
import { hasEnded, isFailure } from './phases';
import type { Run } from './run';
import { argoLockName, type Diagnosis, type LockRef, type Wait } from './waits';

const RESUBMIT = 'Resubmit the run, and terminate or delete this one.';

export interface PodEvidence {
  /** Set once it has Succeeded or Failed. */
  readonly endedMs?: number;
  readonly graceMs: number;
}

export interface Evidence {
  readonly nowMs: number;
  /** How long Argo's controller may take over one pass. */
  readonly graceMs: number;
  /** When the object was last seen to change or to lose a pod; 0 if never. */
  readonly changedMs: number;
  /** Since when the object has been watched. */
  readonly watchedSinceMs: number;
  readonly pods: ReadonlyMap<NodeId, PodEvidence>;
  /** Steps whose WorkflowTaskResult is marked as incomplete. */
  readonly incompleteResults: ReadonlySet<NodeId>;
  /** The name of a finished run that holds the lock, if no open run does. */
  finishedHolder(lock: LockRef): string | undefined;
}

export function diagnose(run: Run, evidence: Evidence): Diagnosis | undefined {
  const open = run.nodes.pick(run.nodes.group('open')).sort((a, b) => b.name.length - a.name.length);
  if (hasEnded(run.status.phase)) return isFailure(run.status.phase) ? leftOpen(run, open) : undefined;
  const unrecorded = unrecordedPod(run, open, evidence);
  if (unrecorded) return unrecorded;
  if (evidence.nowMs - lastActivityMs(run, evidence) < evidence.graceMs) return undefined;
  const found = ignoredShutdown(run, open, evidence) ?? staleLock(run, open, evidence);
  if (found || run.spec.suspend || run.nodes.size === 0) return found;
  return open.some((node) => isAlive(node, evidence)) ? undefined : stalledRun(run, open, evidence);
}

function lastActivityMs({ nodes, status }: Run, { pods, changedMs }: Evidence): number {
  let lastMs = Math.max(changedMs, status.startedMs ?? 0);
  for (const node of nodes.all()) lastMs = Math.max(lastMs, node.finishedMs ?? node.startedMs);
  for (const pod of pods.values()) lastMs = Math.max(lastMs, pod.endedMs ?? 0);
  return lastMs;
}

function isAlive(node: RunNode, { pods, nowMs, graceMs }: Evidence): boolean {
  if (node.waits?.some((wait) => isPending(wait, nowMs - graceMs))) return true;
  // HTTP and plugin steps have no pod of their own to judge by.
  if (node.type !== 'Pod') return isStep(node);
  return pods.has(node.id) && !node.daemoned;
}

function isPending(wait: Wait, dueBeforeMs: number): boolean {
  if (wait.kind === 'step') return wait.hold !== undefined;
  // Argo reports a backoff's length only roughly, so allow twice as long.
  if (wait.kind === 'timer') return wait.untilMs === undefined || 2 * wait.untilMs - wait.sinceMs > dueBeforeMs;
  return wait.kind === 'lock' || wait.kind === 'person';
}

function leftOpen(run: Run, open: readonly RunNode[]): Diagnosis | undefined {
  const step = open.find((node) => isStep(node) && !node.daemoned);
  if (!step) return undefined;
  const daemon = deadDaemon(run);
  const ending = `Argo ended the run and left "${step.displayName}" ${step.phase}, where it will stay.`;
  return {
    kind: daemon ? 'daemon' : 'leftOpen',
    cause: daemon ? `The daemon "${daemon.displayName}" died. ${ending}` : ending,
    wayOut: 'Delete the pod of that step if it still runs, and resubmit the run.',
    nodeId: step.id,
  };
}

function deadDaemon({ nodes }: Run): RunNode | undefined {
  const dead = [...nodes.all()].find((node) => node.daemon && isStep(node) && isFailure(node.phase));
  const owner = dead?.role === 'attempt' ? nodes.get(dead.parentId) : dead;
  return owner?.daemoned ? undefined : owner;
}

function unrecordedPod(run: Run, open: readonly RunNode[], evidence: Evidence): Diagnosis | undefined {
  const { pods, nowMs, graceMs, changedMs } = evidence;
  const step = open.find((node) => {
    const endedMs = node.type === 'Pod' ? pods.get(node.id)?.endedMs : undefined;
    return endedMs !== undefined && nowMs - Math.max(endedMs, node.startedMs, changedMs) >= graceMs;
  });
  if (!step) return undefined;
  if (evidence.incompleteResults.has(step.id)) return lostResult(step);
  const template = run.spec.workflowTemplateRef?.name;
  const hint = template ? ` Under templateReferencing: Secure, an edit of the template "${template}" does this.` : '';
  return {
    kind: step.daemoned ? 'daemon' : 'unnoticed',
    cause: `The pod of "${step.displayName}" has ended, and Argo has not recorded it.${hint}`,
    wayOut: `Check that Argo's controller is up${template ? ', and undo any edit of the template' : ''}. If that does not help, resubmit the run and delete this one.`,
    nodeId: step.id,
  };
}

function lostResult({ id, displayName }: RunNode): Diagnosis {
  return {
    kind: 'result',
    cause: `Argo waits for the result of "${displayName}", whose pod ended without completing it.`,
    wayOut: `Delete the WorkflowTaskResult "${id}" and the step's pod, then retry the run once it has failed.`,
    nodeId: id,
  };
}

function ignoredShutdown({ spec, nodes }: Run, open: readonly RunNode[], evidence: Evidence): Diagnosis | undefined {
  if (!spec.shutdown) return undefined;
  const isHandler = (node: RunNode): boolean => [node, ...nodes.ancestors(node)].some(({ role }) => role === 'hook');
  if (spec.shutdown === 'Stop' && open.some(isHandler)) return undefined;
  const askedByMs = Math.max(evidence.changedMs, evidence.watchedSinceMs);
  const mayStillRun = (pod: PodEvidence): boolean =>
    pod.endedMs === undefined && evidence.nowMs < askedByMs + evidence.graceMs + pod.graceMs;
  if ([...evidence.pods.values()].some(mayStillRun)) return undefined;
  const asked = `${spec.shutdown} was asked for, and Argo has not carried it out`;
  if (spec.suspend) {
    const cause = `${asked}: it does not end a run that is suspended.`;
    return { kind: 'shutdown', cause, wayOut: 'Resume the run, and Argo will end it.' };
  }
  return {
    kind: 'shutdown',
    cause: `${asked}.`,
    wayOut: "Check that Argo's controller is up. If it is, delete the run.",
  };
}

function staleLock({ status }: Run, open: readonly RunNode[], evidence: Evidence): Diagnosis | undefined {
  for (const { id: nodeId, claim } of [{ id: undefined, claim: status.claim }, ...open]) {
    for (const lock of claim?.held === false ? claim.locks : []) {
      const holder = evidence.finishedHolder(lock);
      if (!holder) continue;
      const cause = `It waits for the lock ${argoLockName(lock)}, which the finished run "${holder}" still holds.`;
      return { kind: 'lock', cause, wayOut: `Delete "${holder}", or restart Argo's controller.`, nodeId };
    }
  }
  return undefined;
}

/** For a run with nothing running and nothing due. `open` has the innermost node first. */
function stalledRun(run: Run, open: readonly RunNode[], { incompleteResults, pods }: Evidence): Diagnosis | undefined {
  // An ended step's pod may take a while to save its outputs or to stop its sidecars.
  if ([...pods].some(([id, pod]) => pod.endedMs === undefined && !run.nodes.get(id)?.daemoned)) return undefined;
  const step = open.find((node) => node.type === 'Pod' && !node.daemoned);
  const [unreported] = run.nodes.pick(incompleteResults).filter((node) => !node.daemoned);
  if (unreported) return lostResult(unreported);
  if (step) {
    const problem = step.phase === 'Pending' ? 'Argo has not created its pod' : 'its pod is gone';
    return {
      kind: 'noPod',
      cause: `"${step.displayName}" is ${step.phase}, but ${problem}.`,
      wayOut: RESUBMIT,
      nodeId: step.id,
    };
  }
  const daemon = deadDaemon(run);
  if (daemon) {
    const cause = `The daemon "${daemon.displayName}" died, and Argo neither goes on nor ends the run.`;
    return { kind: 'daemon', cause, wayOut: RESUBMIT, nodeId: daemon.id };
  }
  const parent = open.find((node) => !node.daemoned);
  const where = parent ? `in "${parent.displayName}"` : 'in the run';
  return {
    kind: 'childrenEnded',
    cause: `All that was started ${where} has ended, and Argo neither starts more nor ends it.`,
    wayOut: "Look for the run's name in the log of Argo's controller, fix what it reports, and resubmit the run.",
    nodeId: parent?.id,
  };
}
