// Applies an action to the status that Argo wrote. Only changed fields are touched, so unknown ones are preserved.
import type { ArgoNode, ArgoStatus, ArgoWorkflow } from '@/lib/model/argo-status';
import { LABEL } from '@/lib/model/labels';
import type { NodeId, RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { RunPatch } from '@/lib/model/run';
import { toTimestamp } from '@/lib/model/time';

export function isRetry({ before, after }: RunPatch): boolean {
  return hasEnded(before.status.phase) && !hasEnded(after.status.phase);
}

/** `workflow` has its nodes unpacked, and the patch's spec and metadata already. */
export function withStatusEdit(workflow: ArgoWorkflow, patch: RunPatch, nowMs: number): ArgoWorkflow {
  const { before, after } = patch;
  const status: ArgoStatus = { ...workflow.status, nodes: editedNodes(workflow.status?.nodes ?? {}, patch, nowMs) };
  if (after.status.outputs !== before.status.outputs) status.outputs = after.status.outputs;
  if (after.frozen.spec !== before.frozen.spec) status.storedWorkflowTemplateSpec = after.frozen.spec;
  return isRetry(patch) ? reopened({ ...workflow, status }, nowMs) : { ...workflow, status };
}

/** The steps that a retry runs again. Their pods must go first, or Argo takes the old outcome for the new one. */
export function stepsToRunAgain({ retired }: RunPatch): RunNode[] {
  return retired.filter(({ type }) => type === 'Pod');
}

function editedNodes(
  wire: Readonly<Record<NodeId, ArgoNode>>,
  patch: RunPatch,
  nowMs: number,
): Record<NodeId, ArgoNode> {
  const { after, changedIds, retired } = patch;
  const removed = new Set(retired.filter(({ id }) => !after.nodes.get(id)).map(({ id }) => id));
  const changed = new Set(changedIds);
  const kept = (ids: string[] | undefined): string[] | undefined => ids?.filter((id) => !removed.has(id));
  const edited = Object.entries(wire)
    .filter(([id]) => !removed.has(id))
    .map(([id, node]) => {
      const ours = changed.has(id) ? after.nodes.get(id) : undefined;
      const edges = { children: kept(node.children), outboundNodes: kept(node.outboundNodes) };
      return [id, { ...node, ...edges, ...(ours && outcomeOf(ours, node, nowMs)) }];
    });
  return Object.fromEntries(edited);
}

function outcomeOf({ phase, message, finishedMs, outputs }: RunNode, wire: ArgoNode, nowMs: number): Partial<ArgoNode> {
  if (hasEnded(phase)) return { phase, message, outputs, finishedAt: toTimestamp(finishedMs ?? nowMs) };
  if (!hasEnded(wire.phase ?? 'Pending')) return { message, outputs };
  return { phase: 'Running', message: undefined, outputs, startedAt: toTimestamp(nowMs), finishedAt: null };
}

function reopened({ metadata, status = {}, ...workflow }: ArgoWorkflow, nowMs: number): ArgoWorkflow {
  // Argo's controller ignores whatever is labelled as completed.
  const { [LABEL.completed]: _completed, [LABEL.archivingStatus]: _archiving, ...labels } = metadata.labels ?? {};
  const { storedWorkflowTemplateSpec: stored, conditions = [], taskResultsCompletionStatus: results, nodes } = status;
  const fresh = {
    // With no phase, the controller checks the spec again and makes the run's volume claims anew.
    phase: undefined,
    message: undefined,
    startedAt: toTimestamp(nowMs),
    finishedAt: null,
    persistentVolumeClaims: undefined,
    storedWorkflowTemplateSpec: stored && { ...stored, shutdown: undefined },
    conditions: conditions.filter(({ type }) => type !== 'Completed'),
    taskResultsCompletionStatus: results && Object.fromEntries(Object.entries(results).filter(([id]) => nodes?.[id])),
  };
  return { ...workflow, metadata: { ...metadata, labels }, status: { ...status, ...fresh } };
}
