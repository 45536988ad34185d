// Argo's `children` and `outboundNodes` are execution edges. We derive them from containment, and never decide by them.

import { getOrInsert } from '../base/maps';
import { collect, eachOf, type Work } from '../base/work';
import { isBoundary, type NodeId, type RunNode, TOP } from './node';
import { FAILED_FAST, hasEnded } from './phases';
import type { NodeTree } from './tree';

/** Argo has no node for a loop of steps: its items stand directly in the step group. */
export function isStepLoop(nodes: NodeTree, node: RunNode): boolean {
  return node.type === 'TaskGroup' && nodes.get(node.parentId)?.type === 'StepGroup';
}

export class Edges {
  private readonly successors = new Map<NodeId, NodeId[]>();
  private readonly exits = new Map<NodeId, readonly NodeId[]>();

  /** In declared order, without hooks. */
  private readonly members = new Map<NodeId, RunNode[]>();

  private constructor(private readonly nodes: NodeTree) {}

  static *of(nodes: NodeTree): Work<Edges> {
    const edges = new Edges(nodes);
    yield* nodes.ordering();
    const hooks: RunNode[] = [];
    const others = yield* collect(nodes.descendants(TOP), (node) => {
      (node.hook ? hooks : getOrInsert(edges.members, node.parentId, () => [])).push(node);
      return node.hook ? undefined : node;
    });
    // From the inside out, so that no node has to work out the exits of all that is in it.
    for (const node of others.toReversed()) {
      edges.exitsOf(node);
      yield;
    }
    // Hooks come after a node's other children.
    yield* eachOf(others.concat(hooks), (node) => {
      if (isStepLoop(nodes, node)) return;
      for (const id of edges.predecessors(node)) getOrInsert(edges.successors, id, () => []).push(node.id);
    });
    return edges;
  }

  childrenOf(node: RunNode): NodeId[] | undefined {
    return this.successors.get(node.id);
  }

  outboundOf(node: RunNode): NodeId[] | undefined {
    const outbound =
      isBoundary(node) && hasEnded(node.phase) && node.message !== FAILED_FAST ? this.innerExits(node) : [];
    return outbound.length > 0 ? outbound : undefined;
  }

  private predecessors(node: RunNode): readonly NodeId[] {
    if (node.hook) return node.parentId === TOP && node.hook.name === 'exit' ? [] : [node.hook.of];
    const parent = this.nodes.get(node.parentId);
    if (!parent) return [];
    if (node.type === 'StepGroup' && node.index > 0) {
      const earlier = this.nodes.named(`${parent.name}[${node.index - 1}]`);
      return earlier ? this.exitsOf(earlier) : [parent.id];
    }
    if (node.after?.length) return this.nodes.pick(node.after).flatMap((dependency) => this.exitsOf(dependency));
    return [isStepLoop(this.nodes, parent) ? parent.parentId : parent.id];
  }

  /** The nodes from which edges leave for whatever follows this one. */
  private exitsOf(node: RunNode): readonly NodeId[] {
    const known = this.exits.get(node.id);
    if (known) return known;
    const inner = this.innerExits(node);
    // Argo looks into an attempt only when it meets it among a template's outbound nodes.
    const reached = isBoundary(node) ? inner.flatMap((id) => this.exitsAt(id)) : inner;
    const exits = reached.length > 0 || isStepLoop(this.nodes, node) ? reached : [node.id];
    this.exits.set(node.id, exits);
    return exits;
  }

  private exitsAt(id: NodeId): readonly NodeId[] {
    return this.exits.get(id) ?? this.nodes.pick([id]).flatMap((node) => this.exitsOf(node));
  }

  private innerExits(node: RunNode): NodeId[] {
    const inside = this.members.get(node.id) ?? [];
    // To Argo the exit handler of a Retry or TaskGroup node is one more child of it.
    const mayHaveHandler = (node.type === 'Retry' || node.type === 'TaskGroup') && node.parentId !== TOP;
    const handler = mayHaveHandler ? this.nodes.named(`${node.name}.onExit`) : undefined;
    if (node.type === 'Retry') return (handler ? [handler] : inside.slice(-1)).map(({ id }) => id);
    const last = handler ? [...inside, handler] : this.lastOf(node, inside);
    return last.flatMap((child) => this.exitsOf(child));
  }

  private lastOf(node: RunNode, inside: readonly RunNode[]): readonly RunNode[] {
    if (node.type === 'Steps') return inside.slice(-1);
    if (node.targets) return this.nodes.pick(node.targets);
    if (inside.length === 0) return inside;
    const followed = new Set(inside.flatMap(({ after }) => after ?? []));
    return inside.filter(({ id }) => !followed.has(id));
  }
}
