import { getOrInsert } from '../base/maps';
import { atOnce, eachOf, type Work } from '../base/work';
import type { ArgoNode, ArgoStatus, ArgoSynchronization, ArgoWorkflow } from './argo-status';
import { Edges, isStepLoop } from './edges';
import { ARGO_API_VERSION } from './kinds';
import type { Condition } from './manifest';
import { type LockClaim, type NodeId, type RunNode, TOP } from './node';
import { hasEnded } from './phases';
import { formatProgress } from './progress';
import { totalResourcesDuration } from './resources-duration';
import type { Run } from './run';
import { WAIT_SAMPLE } from './summary';
import { ownProgress } from './sums';
import { toTimestamp } from './time';
import type { NodeTree } from './tree';
import { argoLockName, awaitsRuntimeChoice, lockType } from './waits';

/** A run in Argo's wire form. With `nodes: false` the cost does not depend on the size of the run. */
export function toArgoWorkflow(run: Run, options: { nodes?: boolean } = {}): ArgoWorkflow {
  return atOnce(convertingToArgo(run, options));
}

export function* convertingToArgo(run: Run, options: { nodes?: boolean } = {}): Work<ArgoWorkflow> {
  const status = toArgoStatus(run);
  if (options.nodes !== false && run.nodes.size > 0) status.nodes = yield* toArgoNodes(run.nodes);
  return { apiVersion: ARGO_API_VERSION, kind: 'Workflow', metadata: run.metadata, spec: run.spec, status };
}

function timestamp(ms: number | undefined): string | null {
  return ms === undefined ? null : toTimestamp(ms);
}

function toArgoStatus(run: Run): ArgoStatus {
  const { status, frozen, nodes } = run;
  const untouched = status.phase === 'Pending' && !status.waits;
  return {
    ...status.other,
    phase: untouched ? undefined : status.phase,
    message: status.message ?? runtimeChoiceMessage(nodes),
    startedAt: timestamp(status.startedMs),
    finishedAt: timestamp(status.finishedMs),
    progress: untouched ? undefined : formatProgress(nodes.tally(TOP).sums),
    outputs: status.outputs,
    resourcesDuration: hasEnded(status.phase) ? totalResourcesDuration(nodes.all()) : undefined,
    conditions: untouched ? status.conditions : conditionsOf(run),
    storedTemplates: frozen.templates,
    storedWorkflowTemplateSpec: frozen.spec,
    synchronization: synchronizationOf(run),
  };
}

/** Nothing but a person ends this wait, so Argo's clients must see it without looking at the nodes. */
function runtimeChoiceMessage(nodes: NodeTree): string | undefined {
  const heldUp = nodes.pick(nodes.group('heldUp').toSeq().take(WAIT_SAMPLE));
  const node = heldUp.find(({ waits }) => waits?.some(awaitsRuntimeChoice));
  return node && `Waiting for a choice of runtime: ${holdMessage(node)}`;
}

function conditionsOf({ status, nodes }: Run): Condition[] {
  return [
    ...(status.conditions ?? []),
    { type: 'PodRunning', status: nodes.tally(TOP).sums.activeSteps > 0 ? 'True' : 'False' },
    ...(hasEnded(status.phase) ? [{ type: 'Completed', status: 'True' } as const] : []),
  ];
}

function synchronizationOf({ metadata, status, nodes }: Run): ArgoSynchronization | undefined {
  const own = `${metadata.namespace}/${metadata.name}`;
  const claims: [string, LockClaim | undefined][] = [
    [own, hasEnded(status.phase) ? undefined : status.claim],
    ...nodes
      .pick(nodes.group('claiming'))
      .map((node): [string, LockClaim | undefined] => [`${own}/${node.id}`, node.claim]),
  ];
  const result: ArgoSynchronization = {};
  for (const [holder, claim] of claims) {
    for (const lock of claim?.locks ?? []) {
      const side = claim?.held ? 'holding' : 'waiting';
      const name = argoLockName(lock);
      if (lockType(lock) === 'mutex') {
        const entries = ((result.mutex ??= {})[side] ??= []);
        if (!entries.some(({ mutex }) => mutex === name))
          entries.push({ mutex: name, holder: claim?.held ? holder : undefined });
      } else if (lockType(lock) === 'semaphore') {
        const entries = ((result.semaphore ??= {})[side] ??= []);
        if (!entries.some(({ semaphore }) => semaphore === name)) entries.push({ semaphore: name, holders: [] });
        if (claim?.held) entries.find(({ semaphore }) => semaphore === name)?.holders?.push(holder);
      }
    }
  }
  return result.mutex || result.semaphore ? result : undefined;
}

function* toArgoNodes(nodes: NodeTree): Work<Record<NodeId, ArgoNode>> {
  const edges = yield* Edges.of(nodes);
  const result: Record<NodeId, ArgoNode> = {};
  yield* eachOf(nodes.all(), (node) => {
    if (isStepLoop(nodes, node)) return;
    result[node.id] = {
      ...(nodes.size > MAX_NODES_REMEMBERED ? ownFields(node) : getOrInsert(converted, node, () => ownFields(node))),
      progress: progressOf(nodes, node),
      children: edges.childrenOf(node),
      outboundNodes: edges.outboundOf(node),
    };
  });
  return result;
}

function progressOf(nodes: NodeTree, node: RunNode): string | undefined {
  const progress = ownProgress(node) ?? nodes.tally(node.id).sums;
  return progress.total > 0 ? formatProgress(progress) : undefined;
}

/** Nodes are immutable, so a big run's unchanged ones are converted once. */
const converted = new WeakMap<RunNode, ArgoNode>();
/** A weak map of many more makes the garbage collector's pauses long. */
const MAX_NODES_REMEMBERED = 5000;

function ownFields(node: RunNode): ArgoNode {
  const awaitedLock = node.claim?.held === false && !hasEnded(node.phase) ? node.claim.locks[0] : undefined;
  return {
    id: node.id,
    name: node.name,
    displayName: node.displayName,
    type: node.reusedFrom ? 'Skipped' : node.type,
    phase: node.reusedFrom ? 'Skipped' : node.phase,
    message: node.reusedFrom ? `original pod: ${node.reusedFrom}` : (node.message ?? holdMessage(node)),
    templateName: node.templateName,
    templateRef: node.templateRef,
    templateScope: node.templateScope,
    boundaryID: node.boundaryId,
    startedAt: timestamp(node.startedMs),
    finishedAt: timestamp(node.finishedMs),
    resourcesDuration: node.step?.resourcesDuration,
    inputs: node.inputs,
    outputs: node.outputs,
    nodeFlag: node.role === 'child' ? undefined : node.role === 'hook' ? { hooked: true } : { retried: true },
    daemoned: node.daemoned,
    podIP: node.step?.ip,
    hostNodeName: node.step?.host,
    memoizationStatus: node.memo,
    synchronizationStatus: awaitedLock && { waiting: argoLockName(awaitedLock) },
    // These are set in a copy, which is many times faster if it gains no field.
    progress: undefined,
    children: undefined,
    outboundNodes: undefined,
  };
}

/** Argo's clients know no waits, so what holds a node up goes where they look: in its message. */
function holdMessage({ waits = [] }: RunNode): string | undefined {
  for (const wait of waits) {
    if (wait.kind === 'lock') return `Waiting for ${wait.locks.map(argoLockName).join(', ')} lock`;
    if (wait.kind === 'step' && wait.hold) {
      return wait.hold.kind === 'slot' ? `Waiting for one of ${wait.hold.limit} slots` : wait.hold.detail;
    }
    if (wait.kind === 'timer' && wait.reason === 'backoff' && wait.untilMs !== undefined) {
      return `Backoff until ${toTimestamp(wait.untilMs)}`;
    }
  }
  return undefined;
}
