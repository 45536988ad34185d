// From Argo's wire form to ours. It never throws, whatever the object holds.
import type { ArgoStatus, ArgoWorkflow } from '../argo-status';
import { isRecord, type JsonObject } from '../json';
import { type LockClaim, TOP } from '../node';
import type { Stored } from '../objects';
import { hasEnded } from '../phases';
import { NEW_STATUS, type Run, type RunHead, type RunStatus } from '../run';
import { NodeTree } from '../tree';
import { awaitedLocks, heldLocks } from './claims';
import { fromArgoNodes } from './nodes';
import { runWaits } from './waits';
import { OWN_STATUS_FIELDS, readNodes, readStatus, readTimeMs } from './wire';

const DERIVED_CONDITIONS = ['Completed', 'PodRunning'];

/** Compressed nodes must have been unpacked. */
export function fromArgoWorkflow(workflow: Stored<ArgoWorkflow>): Run {
  const head = fromArgoHead(workflow);
  const wire = readStatus(workflow.status);
  const locks = { held: heldLocks(head.metadata.name, wire), awaited: awaitedLocks(wire) };
  return { ...head, nodes: NodeTree.of(fromArgoNodes(head, readNodes(workflow.status), locks)) };
}

export function fromArgoHead(workflow: Stored<ArgoWorkflow>): RunHead {
  const wire = readStatus(workflow.status);
  const head: RunHead = {
    metadata: workflow.metadata,
    spec: isRecord(workflow.spec) ? workflow.spec : {},
    frozen: { spec: wire.storedWorkflowTemplateSpec, templates: wire.storedTemplates },
    status: wire.phase || wire.outputs ? statusOf(workflow, wire) : NEW_STATUS,
  };
  const waits = runWaits(head);
  return waits ? { ...head, status: { ...head.status, waits } } : head;
}

function statusOf(workflow: Stored<ArgoWorkflow>, wire: ArgoStatus): RunStatus {
  const { message, outputs } = wire;
  const phase = wire.phase || 'Pending';
  const createdMs = Date.parse(workflow.metadata.creationTimestamp);
  // Argo sets a start time on a run that it holds back, too.
  const startedMs = phase === 'Pending' ? undefined : (readTimeMs(wire.startedAt) ?? createdMs);
  const conditions = wire.conditions?.filter(({ type }) => !DERIVED_CONDITIONS.includes(type));
  const other = Object.entries(workflow.status ?? {}).filter(([field]) => !OWN_STATUS_FIELDS.has(field));
  return {
    phase,
    message,
    startedMs,
    outputs,
    epoch: 0,
    finishedMs: hasEnded(phase) ? (readTimeMs(wire.finishedAt) ?? startedMs) : undefined,
    conditions: conditions?.length ? conditions : undefined,
    claim: hasEnded(phase) ? undefined : claimOf(workflow.metadata.name, wire, createdMs),
    other: other.length > 0 ? (Object.fromEntries(other) as JsonObject) : undefined,
  };
}

function claimOf(workflowName: string, wire: ArgoStatus, sinceMs: number): LockClaim | undefined {
  const held = heldLocks(workflowName, wire).get(TOP);
  if (held) return { locks: held, held: true, sinceMs };
  const awaited = wire.phase === 'Pending' ? awaitedLocks(wire) : [];
  return awaited.length > 0 ? { locks: awaited, held: false, sinceMs, isPartial: true } : undefined;
}
