import { Map as IdMap, Set as IdSet } from 'immutable';
import { getOrInsert } from '../base/maps';
import { collect, eachOf, type Work } from '../base/work';
import { type NodeId, type RunNode, TOP } from './node';
import { hasEnded, isFailure } from './phases';
import { addSums, ownSums, type Sums } from './sums';
import { count, EMPTY_TALLY, isCall, type Tally } from './tally';
import { hasWaker, isHoldUp, type Wait } from './waits';

/** Sets of nodes that would otherwise take a walk of the whole tree to find. */
const GROUPS = {
  open: (node: RunNode) => !hasEnded(node.phase),
  timed: (node: RunNode) => hasWait(node, (wait) => wait.untilMs !== undefined),
  wakeable: (node: RunNode) => hasWait(node, hasWaker),
  served: (node: RunNode) => node.served === true,
  heldUp: (node: RunNode) => hasWait(node, isHoldUp),
  atGate: (node: RunNode) =>
    hasWait(node, (wait) => wait.kind === 'slot' || (wait.kind === 'person' && wait.reason === 'resume')),
  answered: (node: RunNode) => node.type === 'Suspend' && hasEnded(node.phase),
  failedAttempt: (node: RunNode) => node.role === 'attempt' && isFailure(node.phase) && !node.interrupted,
  claiming: (node: RunNode) => node.claim !== undefined && !hasEnded(node.phase),
};
export type NodeGroup = keyof typeof GROUPS;
const GROUP_NAMES = Object.keys(GROUPS) as NodeGroup[];

function hasWait(node: RunNode, test: (wait: Wait) => boolean): boolean {
  return node.waits?.some(test) ?? false;
}

const MANY_CHILDREN = 1000;
const ROLE_ORDER = { child: 0, attempt: 0, hook: 1 };

/** Declared order, with a node's hooks after it. */
export function compareSiblings(a: RunNode, b: RunNode): number {
  return (
    a.index - b.index || ROLE_ORDER[a.role] - ROLE_ORDER[b.role] || Number(a.name > b.name) - Number(a.name < b.name)
  );
}

/** A loop's items come in no order. Putting each where its index says leaves the sort little to do. */
export function inDeclaredOrder(siblings: RunNode[]): RunNode[] {
  if (siblings.length < MANY_CHILDREN) return siblings.sort(compareSiblings);
  const places = Array.from<RunNode | undefined>({ length: siblings.length });
  const others: RunNode[] = [];
  for (const node of siblings) {
    if (node.index in places && !places[node.index]) places[node.index] = node;
    else others.push(node);
  }
  return places
    .filter((node) => node !== undefined)
    .concat(others)
    .sort(compareSiblings);
}

/** A tally is replaced whenever one of its node's children changes. */
const largeFamilies = new WeakMap<Tally, readonly RunNode[]>();

interface Parts {
  nodes: IdMap<NodeId, RunNode>;
  idsByName: IdMap<string, NodeId>;
  tallies: IdMap<NodeId, Tally>;
  groups: IdMap<NodeGroup, IdSet<NodeId>>;
}

/**
 * A run's nodes, as an immutable value. A change is O(depth of the node), not O(size of the tree), and nodes may arrive
 * in any order, children before their parents too.
 */
export class NodeTree {
  static readonly empty = new NodeTree({ nodes: IdMap(), idsByName: IdMap(), tallies: IdMap(), groups: IdMap() });

  private constructor(private readonly parts: Readonly<Parts>) {}

  static of(nodes: Iterable<RunNode>): NodeTree {
    return NodeTree.empty.apply(nodes);
  }

  get size(): number {
    return this.parts.nodes.size;
  }

  get(id: NodeId | undefined): RunNode | undefined {
    return id === undefined ? undefined : this.parts.nodes.get(id);
  }

  named(name: string): RunNode | undefined {
    return this.get(this.parts.idsByName.get(name));
  }

  /** In no particular order. */
  all(): Iterable<RunNode> {
    return this.parts.nodes.values();
  }

  /** In declared order. `TOP` gives the entrypoint, the workflow's hooks and its exit handler. */
  children(id: NodeId): RunNode[] {
    const tally = this.tally(id);
    const find = (): RunNode[] => inDeclaredOrder(this.pick(tally.childIds));
    return tally.childIds.size < MANY_CHILDREN ? find() : [...getOrInsert(largeFamilies, tally, find)];
  }

  /** Makes `children` quick for the nodes that have thousands. */
  *ordering(): Work {
    if (this.size < MANY_CHILDREN) return;
    for (const tally of this.parts.tallies.values()) {
      if (tally.childIds.size >= MANY_CHILDREN && !largeFamilies.has(tally))
        largeFamilies.set(tally, inDeclaredOrder(yield* collect(tally.childIds, (id) => this.get(id))));
      yield;
    }
  }

  /** Every node inside this one, parents first, in declared order. */
  *descendants(id: NodeId): Generator<RunNode> {
    for (const child of this.children(id)) {
      yield child;
      if (this.tally(child.id).childIds.size > 0) yield* this.descendants(child.id);
    }
  }

  /** Nearest first. */
  *ancestors(node: RunNode): Generator<RunNode> {
    for (let above = this.get(node.parentId); above; above = this.get(above.parentId)) yield above;
  }

  tally(id: NodeId): Tally {
    return this.parts.tallies.get(id) ?? EMPTY_TALLY;
  }

  /** In no particular order. */
  group(name: NodeGroup): IdSet<NodeId> {
    return this.parts.groups.get(name) ?? IdSet();
  }

  pick(ids: Iterable<NodeId>): RunNode[] {
    return Array.from(ids, (id) => this.get(id)).filter((node) => node !== undefined);
  }

  /** Removes nodes, leaving their descendants alone, and then adds or replaces others. */
  apply(changed: Iterable<RunNode>, removedIds: Iterable<NodeId> = []): NodeTree {
    const draft = this.draft();
    for (const id of removedIds) replace(draft, id, undefined);
    for (const node of changed) replace(draft, node.id, node);
    return NodeTree.from(draft);
  }

  /** `apply`, for any number of nodes. */
  *applying(changed: Iterable<RunNode>, removedIds: Iterable<NodeId> = []): Work<NodeTree> {
    const draft = this.draft();
    yield* eachOf(removedIds, (id) => replace(draft, id, undefined));
    yield* eachOf(changed, (node) => replace(draft, node.id, node));
    return NodeTree.from(draft);
  }

  private draft(): Parts {
    const { nodes, idsByName, tallies, groups } = this.parts;
    return { nodes: nodes.asMutable(), idsByName: idsByName.asMutable(), tallies: tallies.asMutable(), groups };
  }

  private static from({ nodes, idsByName, tallies, groups }: Parts): NodeTree {
    return new NodeTree({
      nodes: nodes.asImmutable(),
      idsByName: idsByName.asImmutable(),
      tallies: tallies.asImmutable(),
      groups,
    });
  }
}

function replace(parts: Parts, id: NodeId, next: RunNode | undefined): void {
  const previous = parts.nodes.get(id);
  const moved = previous && next && (previous.parentId !== next.parentId || previous.name !== next.name);
  if (moved) {
    replace(parts, id, undefined);
    replace(parts, id, next);
    return;
  }
  const node = next ?? previous;
  if (!node) return;
  if (next) parts.nodes.set(id, next);
  else parts.nodes.delete(id);
  if (!previous) parts.idsByName.set(node.name, id);
  // Another node may have taken the name first, in the same change.
  if (!next && parts.idsByName.get(node.name) === id) parts.idsByName.delete(node.name);

  for (const name of GROUP_NAMES) {
    const belongs = next !== undefined && GROUPS[name](next);
    if (belongs === (previous !== undefined && GROUPS[name](previous))) continue;
    parts.groups = parts.groups.update(name, IdSet(), (ids) => withMember(ids, id, belongs));
  }
  if (previous) recount(parts, previous, -1, !next);
  if (next) recount(parts, next, 1, !previous);

  const own = addSums(ownSums(next), ownSums(previous), -1);
  const inside = parts.tallies.get(id)?.sums;
  const arrivesOrLeaves = !previous || !next;
  propagateSums(parts, node, arrivesOrLeaves && inside ? addSums(own, inside, next ? 1 : -1) : own);
}

function withMember(ids: IdSet<NodeId>, id: NodeId, belongs: boolean): IdSet<NodeId> {
  return belongs ? ids.add(id) : ids.remove(id);
}

function recount(parts: Parts, node: RunNode, sign: 1 | -1, changesMembership: boolean): void {
  const field = node.role === 'hook' ? 'hooks' : 'children';
  parts.tallies.update(node.parentId, EMPTY_TALLY, (tally) => ({
    ...tally,
    [field]: count(tally[field], node, sign),
    childIds: changesMembership ? withMember(tally.childIds, node.id, sign > 0) : tally.childIds,
  }));
  if (node.boundaryId && isCall(node)) {
    parts.tallies.update(node.boundaryId, EMPTY_TALLY, (tally) => ({
      ...tally,
      calls: count(tally.calls, node, sign),
    }));
  }
}

function propagateSums(parts: Parts, start: RunNode, change: Sums): void {
  for (
    let node: RunNode | undefined = start;
    node;
    node = node.parentId === TOP ? undefined : parts.nodes.get(node.parentId)
  ) {
    const { id, parentId } = node;
    const present = parts.nodes.get(id);
    const live = present !== undefined && (!hasEnded(present.phase) || Boolean(parts.tallies.get(id)?.liveIds.size));
    parts.tallies.update(parentId, EMPTY_TALLY, (tally) => ({
      ...tally,
      sums: addSums(tally.sums, change),
      liveIds: withMember(tally.liveIds, id, live),
    }));
  }
}
