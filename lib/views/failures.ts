import { isStep, type NodeId, type RunNode } from '../model/node';
import { isFailure } from '../model/phases';
import type { Tally } from '../model/tally';
import { inDeclaredOrder, type NodeTree } from '../model/tree';
import { bodyOf } from './attempts';
import { nodeIndexOf } from './node-index';

const NONE: readonly RunNode[] = [];
/** A tally is replaced whenever anything below its node changes, so it names one state of a subtree. */
const bySubtree = new WeakMap<Tally, readonly RunNode[]>();

/** The deepest nodes inside this one that failed by a fault of their own, in declared order. */
export function failuresIn(nodes: NodeTree, id: NodeId): readonly RunNode[] {
  const tally = nodes.tally(id);
  const known = bySubtree.get(tally);
  if (known) return known;
  const nodeIndex = nodeIndexOf(nodes);
  const suspects = nodeIndex
    .members(id)
    .filter((child) => isFailure(child.phase) || nodeIndex.members(child.id).length > 0);
  const found = inDeclaredOrder(suspects).flatMap((child) => failuresAt(nodes, child));
  bySubtree.set(tally, found);
  return found;
}

/**
 * The failures inside a node, or the node itself if it failed with none inside. Of a retried step only the last
 * attempt counts, and not while another may follow.
 */
export function failuresAt(nodes: NodeTree, node: RunNode): readonly RunNode[] {
  const body = bodyOf(nodes, node);
  if (body !== node) return isFailure(body.phase) && !isFailure(node.phase) ? NONE : failuresAt(nodes, body);
  const inside = failuresIn(nodes, node.id);
  if (inside.length > 0) return inside;
  const { failed, errored } = nodes.tally(node.id).children;
  // Children that failed without being a cause were stopped, and then their parent is no cause either.
  return isFailure(node.phase) && !node.interrupted && failed + errored === 0 ? [node] : NONE;
}

/** The steps that had failed by a fault of their own when a retry took them out of the run, the latest first. */
export function earlierFailures(retired: readonly RunNode[]): RunNode[] {
  const failed = retired.filter(({ phase, interrupted }) => isFailure(phase) && !interrupted);
  const parents = new Set(retired.map(({ parentId }) => parentId));
  const leaves = failed.filter((node) => isStep(node) || !(parents.has(node.id) || node.declared));
  // Of a step's attempts, the last stands for all.
  const last = new Map(
    leaves
      .toSorted((a, b) => a.startedMs - b.startedMs)
      .map((node) => [`${node.role === 'attempt' ? node.parentId : node.id} ${node.epoch}`, node]),
  );
  return [...last.values()].reverse();
}
