import type { NodeId, NodeType, RunNode } from '../model/node';
import type { NodeTree } from '../model/tree';

/** Oldest first. Only a Retry node has any. */
export function attemptsOf(nodes: NodeTree, node: RunNode | undefined): RunNode[] {
  return node?.type === 'Retry' ? nodes.children(node.id).filter((child) => child.role === 'attempt') : [];
}

/** The node that does the work: a Retry's last attempt, or else the node itself. */
export function bodyOf(nodes: NodeTree, node: RunNode): RunNode {
  return attemptsOf(nodes, node).at(-1) ?? node;
}

/** The node that stands for the step: an attempt's Retry, or else the node itself. */
export function stepOf(nodes: NodeTree, node: RunNode): RunNode {
  return (node.role === 'attempt' && nodes.get(node.parentId)) || node;
}

/**
 * Every try at a step, oldest first: those that a retry of the whole run took out, and then the present ones.
 * Node ids repeat between them, so only id and epoch together name one.
 */
export function historyOf(
  nodes: NodeTree,
  retired: readonly RunNode[],
  step: { id: NodeId; node?: RunNode },
): RunNode[] {
  const isTry = ({ id, parentId, role, type }: RunNode): boolean =>
    role === 'attempt'
      ? parentId === step.id
      : id === step.id && type !== 'Retry' && type !== 'Skipped' && !hasStepsInside(type);
  const ranBefore = retired.filter(isTry).sort((a, b) => a.epoch - b.epoch || a.index - b.index);
  const attempts = attemptsOf(nodes, step.node);
  return [...ranBefore, ...(attempts.length === 0 && step.node ? [step.node] : attempts)];
}

/** A retry only reopens these: their history is that of their steps. */
function hasStepsInside(type: NodeType): boolean {
  return type === 'Steps' || type === 'DAG' || type === 'TaskGroup';
}
