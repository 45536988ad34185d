// Which results stop being valid when some nodes are to run again. It reads the tree alone, and no template.
import { collect, type Work } from '@/lib/base/work';
import { isBoundary, type NodeId, type RunNode, TOP } from '@/lib/model/node';
import { hasEnded, isFailure, wasPassedOver } from '@/lib/model/phases';
import type { NodeTree } from '@/lib/model/tree';

export class Invalidation {
  /** Each goes with all that is inside it. */
  readonly removed = new Set<NodeId>();
  /** The nodes around removed ones: they keep their other children, and are made anew. */
  readonly reopened = new Set<NodeId>();
  /** The removed nodes that are the reason, as opposed to those that merely come after one. */
  readonly causes = new Set<NodeId>();
  /** By DAG, the names of its daemon tasks that have to come back. */
  readonly restoring = new Map<NodeId, string[]>();
  private readonly followersByParent = new Map<NodeId, Map<NodeId, RunNode[]>>();
  private readonly followersRemoved = new Set<NodeId>();

  constructor(private readonly nodes: NodeTree) {}

  /** Runs this node again, and all that comes after it. */
  restart(node: RunNode): void {
    // A hook, a retried call and a container set each run again as a whole.
    const whole = [node, ...this.nodes.ancestors(node)].findLast((each) => each.hook) ?? this.wholeCall(node);
    this.causes.add(whole.id);
    this.removed.add(whole.id);
    this.invalidateAround(whole);
  }

  /** Runs again what made this node fail. */
  *restartFailed(node: RunNode): Work {
    const inside = this.nodes.children(node.id).filter(({ hook }) => !hook);
    const last = inside.at(-1);
    if (node.type === 'Retry' && last && isBoundary(last) && isFailure(last.phase)) yield* this.restartFailed(last);
    else if (node.type === 'Retry' || node.type === 'Pod' || !last) this.restart(node);
    else yield* this.restartFailedIn(node, inside);
    yield;
  }

  /** Daemons were stopped when their template ended, and the steps that run again will need them. */
  restoreDaemons(): void {
    for (const boundary of this.nodes.pick([...this.reopened]).filter(isBoundary)) {
      if (this.isRemoved(boundary)) continue;
      for (const daemon of this.daemonsOf(boundary).filter((each) => !this.isRemoved(each))) {
        const above = [...this.nodes.ancestors(daemon)].filter(({ boundaryId }) => boundaryId === boundary.id);
        for (const group of above) this.reopen(group);
        this.removed.add(daemon.id);
        this.removeHooksOf(daemon);
        if (boundary.type === 'DAG' && daemon.call) {
          this.restoring.set(boundary.id, [...new Set([...(this.restoring.get(boundary.id) ?? []), daemon.call])]);
        }
      }
    }
  }

  isRemoved(node: RunNode): boolean {
    return [node, ...this.nodes.ancestors(node)].some(({ id }) => this.removed.has(id));
  }

  private wholeCall(node: RunNode): RunNode {
    const superseded = [...this.nodes.ancestors(node)].findLast(
      ({ role, index, parentId }) => role === 'attempt' && index < this.nodes.tally(parentId).children.all - 1,
    );
    const part = superseded ?? node;
    const whole = part.role === 'attempt' || part.type === 'Container' ? this.nodes.get(part.parentId) : undefined;
    return whole ? this.wholeCall(whole) : part;
  }

  private *restartFailedIn(group: RunNode, children: readonly RunNode[]): Work {
    yield;
    const failed = children.filter(({ phase }) => isFailure(phase));
    // A failure that later work succeeded on was tolerated, and stays; unless nothing else failed.
    const untolerated = yield* collect(failed, (child) =>
      this.failsTarget(group, child) || !this.after(child).some(({ phase }) => phase === 'Succeeded')
        ? child
        : undefined,
    );
    for (const child of untolerated.length > 0 ? untolerated : failed) yield* this.restartFailed(child);
    this.reopen(group);
    this.invalidateAround(group);
  }

  /** A DAG's target inherits a failure through the tasks that were passed over, whatever else ran after it. */
  private failsTarget({ targets = [] }: RunNode, failed: RunNode): boolean {
    if (targets.length === 0) return false;
    const heirs = new Set([failed]);
    for (const node of heirs) for (const next of this.followers(node)) if (wasPassedOver(next.phase)) heirs.add(next);
    return this.nodes.pick(targets).some((target) => heirs.has(target));
  }

  private daemonsOf(node: RunNode): RunNode[] {
    return this.nodes.children(node.id).flatMap((child) => {
      if (child.type === 'StepGroup' || child.type === 'TaskGroup') return this.daemonsOf(child);
      return child.daemon && !child.hook ? child : [];
    });
  }

  /** Undoes what came of a node's result, as far as the nearest node around it that is still open. */
  invalidateAround(start: RunNode): void {
    for (const node of [start, ...this.nodes.ancestors(start)]) {
      if (!hasEnded(node.phase)) return;
      if (node !== start) this.reopen(node);
      if (this.followersRemoved.has(node.id)) return;
      this.removeHooksOf(node);
      for (const later of this.after(node, this.followersRemoved)) {
        this.removed.add(later.id);
        this.removeHooksOf(later);
      }
    }
  }

  private reopen(node: RunNode): void {
    if (this.reopened.has(node.id)) return;
    this.reopened.add(node.id);
    if (this.nodes.tally(node.id).hooks.all === 0) return;
    for (const child of this.nodes.children(node.id))
      if (child.hook && isFailure(child.phase)) this.removed.add(child.id);
  }

  private removeHooksOf(node: RunNode): void {
    for (const follower of this.followers(node)) if (follower.hook) this.removed.add(follower.id);
  }

  /** The siblings that come after a node, directly or not. It does not go on from nodes in `seen`, and adds to it. */
  private after(start: RunNode, seen: Set<NodeId> = new Set()): RunNode[] {
    const found = new Set([start]);
    for (const node of found) {
      if (seen.has(node.id)) continue;
      seen.add(node.id);
      for (const follower of this.followers(node)) if (!follower.hook) found.add(follower);
    }
    return [...found].slice(1);
  }

  /** The siblings that come directly after a node, and its hooks. */
  private followers({ id, parentId }: RunNode): readonly RunNode[] {
    let followers = this.followersByParent.get(parentId);
    if (!followers) {
      followers = new Map();
      const siblings = this.nodes.children(parentId);
      for (const [i, sibling] of siblings.entries()) {
        const previous = sibling.type === 'StepGroup' && parentId !== TOP ? siblings[i - 1]?.id : undefined;
        if (!sibling.after && !previous && !sibling.hook) continue;
        for (const earlier of [...(sibling.after ?? []), previous ?? sibling.hook?.of ?? TOP]) {
          const known = followers.get(earlier);
          if (known) known.push(sibling);
          else followers.set(earlier, [sibling]);
        }
      }
      this.followersByParent.set(parentId, followers);
    }
    return followers.get(id) ?? [];
  }
}
