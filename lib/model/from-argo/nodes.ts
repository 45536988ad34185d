import type { ArgoNode } from '../argo-status';
import { isStep, type LockClaim, type NodeId, type RunNode, type StepFacts } from '../node';
import { hasEnded } from '../phases';
import { parseProgress } from '../progress';
import type { RunHead } from '../run';
import { argoLockName, type LockRef } from '../waits';
import { parseLockKey } from './claims';
import { Declarations } from './declarations';
import { type PositionedNode, placeNodes } from './places';
import { holdOf, type NodeContext, nodeWaits } from './waits';
import { readTimeMs } from './wire';

interface RunLocks {
  readonly held: ReadonlyMap<NodeId, readonly LockRef[]>;
  readonly awaited: readonly LockRef[];
}

export function fromArgoNodes(head: RunHead, wires: readonly ArgoNode[], locks: RunLocks): RunNode[] {
  const placed = placeNodes(head.metadata.name, wires);
  const declarations = new Declarations(head, placed);
  const attempts = attemptsByRetry(placed);
  return placed.map((each) => {
    const { id } = each.wire;
    const node: RunNode = { ...ownFields(each, head, locks), ...declarations.of(each) };
    return { ...node, waits: nodeWaits(node, { template: declarations.templateOf(id), attempts: attempts.get(id) }) };
  });
}

function ownFields(placed: PositionedNode, head: RunHead, locks: RunLocks): Omit<RunNode, 'index'> {
  const { wire, parentId, role, call, hook } = placed;
  const { id, name, type, message, templateName, templateRef, templateScope, inputs, outputs } = wire;
  const phase = wire.phase ?? 'Pending';
  const startedMs = readTimeMs(wire.startedAt) ?? head.status.startedMs ?? Date.parse(head.metadata.creationTimestamp);
  const finishedMs = hasEnded(phase) ? (readTimeMs(wire.finishedAt) ?? startedMs) : undefined;
  const claim = hasEnded(phase) ? undefined : claimOf(wire, locks, startedMs);
  const progress = isStep(wire) ? parseProgress(wire.progress ?? '') : undefined;
  const daemoned = (wire.daemoned && !hasEnded(phase)) || undefined;
  const neverStarted = claim?.held === false || wire.memoizationStatus?.hit === true;
  return {
    id,
    name,
    type,
    parentId,
    role,
    call,
    hook,
    templateName,
    templateRef,
    templateScope,
    phase,
    message,
    startedMs,
    finishedMs,
    inputs,
    outputs,
    claim,
    displayName: wire.displayName || name,
    boundaryId: wire.boundaryID || undefined,
    epoch: 0,
    // Every step counts as one by itself; only another total is something that it reported.
    progress: progress && progress.total > 1 ? { ...progress, atMs: finishedMs ?? startedMs } : undefined,
    step: isStep(wire) && !neverStarted ? stepFacts(wire, startedMs) : undefined,
    memo: wire.memoizationStatus,
    daemoned,
    served: role === 'attempt' ? undefined : daemoned,
    reusedFrom: /^original pod: (.+)/.exec(message ?? '')?.[1],
    interrupted: /^(Stopped with strategy|workflow shutdown with strategy)/.test(message ?? '') || undefined,
  };
}

function claimOf(wire: ArgoNode, locks: RunLocks, sinceMs: number): LockClaim | undefined {
  const name = wire.synchronizationStatus?.waiting;
  // Only the run's own list tells a database's semaphore from its mutex.
  const awaited = locks.awaited.find((lock) => argoLockName(lock) === name) ?? parseLockKey(name, 'mutex');
  if (awaited) return { locks: [awaited], held: false, sinceMs, isPartial: true };
  const held = locks.held.get(wire.id);
  return held && { locks: held, held: true, sinceMs };
}

function stepFacts(wire: ArgoNode, launchedMs: number): StepFacts {
  const isPending = (wire.phase ?? 'Pending') === 'Pending';
  if (wire.type === 'Plugin') {
    const detail = hasEnded(wire.phase ?? 'Pending') ? undefined : wire.message;
    return { launchedMs, seen: !isPending || undefined, hold: detail ? { kind: 'pluginTask', detail } : undefined };
  }
  return {
    launchedMs,
    // A Pending step may have no pod yet.
    seen: !isPending || undefined,
    hold: isPending ? holdOf(wire.message) : undefined,
    runtime: 'pod',
    ip: wire.podIP,
    host: wire.hostNodeName,
    resourcesDuration: wire.resourcesDuration,
  };
}

function attemptsByRetry(placed: readonly PositionedNode[]): Map<NodeId, NodeContext['attempts']> {
  const latest = new Map<NodeId, NodeContext['attempts']>();
  for (const { role, parentId, index = 0, wire } of placed) {
    if (role !== 'attempt' || index < (latest.get(parentId)?.count ?? 0)) continue;
    latest.set(parentId, { count: index + 1, endedMs: readTimeMs(wire.finishedAt) });
  }
  return latest;
}
