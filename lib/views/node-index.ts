import { getOrInsert } from '../base/maps';
import type { NodeId, RunNode } from '../model/node';
import { hasEnded } from '../model/phases';
import { compareSiblings, type NodeTree } from '../model/tree';

const NONE: readonly RunNode[] = [];

/**
 * For views that read thousands of nodes after every change. The tree is optimised for updates, and looking nodes up
 * one by one costs ten times as much as this single pass.
 */
class NodeIndex {
  /** In no particular order. */
  readonly open: RunNode[] = [];
  private readonly byParent = new Map<NodeId, RunNode[]>();
  private readonly sorted = new Set<NodeId>();

  constructor(nodes: NodeTree) {
    for (const node of nodes.all()) {
      getOrInsert(this.byParent, node.parentId, () => []).push(node);
      if (!hasEnded(node.phase)) this.open.push(node);
    }
  }

  /** In no particular order. */
  members(id: NodeId): readonly RunNode[] {
    return this.byParent.get(id) ?? NONE;
  }

  /** In declared order. */
  children(id: NodeId): readonly RunNode[] {
    if (!this.sorted.has(id)) this.byParent.get(id)?.sort(compareSiblings);
    this.sorted.add(id);
    return this.members(id);
  }
}

const indexes = new WeakMap<NodeTree, NodeIndex>();

export function nodeIndexOf(nodes: NodeTree): NodeIndex {
  return getOrInsert(indexes, nodes, () => new NodeIndex(nodes));
}
