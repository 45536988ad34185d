// Which node of the run that ended a node of the new templates stands for. A wrong guess costs only a kept result,
// since a step is kept on the evidence of its digest.
import { getOrInsert, groupBy } from '@/lib/base/maps';
import { sameData } from '@/lib/model/json';
import { type NodeId, type RunNode, TOP } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import type { Call } from '@/lib/model/template';
import { callNamed, callOf, templateOf } from '@/lib/model/templates';
import type { NodeTree } from '@/lib/model/tree';
import { hookNodeName } from '../../start/hooks';
import type { NodeSlot } from '../../types';

/** The steps or tasks of a Steps or DAG node, with a loop as one. */
export function callNodes(nodes: NodeTree, boundaryId: NodeId): RunNode[] {
  return nodes
    .children(boundaryId)
    .flatMap((child) => (child.type === 'StepGroup' ? nodes.children(child.id) : child))
    .filter(({ role }) => role === 'child');
}

/** The `eu` of `load(3:eu)`. */
function itemOf(name: string, loopName: string): string {
  return name.slice(name.indexOf(':', loopName.length) + 1, -1);
}

/** A new node takes the id of its counterpart, so that logs and artifacts stay with a step that is renamed or moved. */
export class Counterparts {
  private readonly byName = new Map<string, RunNode | undefined>();
  private readonly taken = new Set<NodeId>();
  private readonly callsByBoundary = new Map<NodeId, Map<string | undefined, RunNode>>();
  private readonly itemsByLoop = new Map<NodeId, Map<string, RunNode[]>>();

  constructor(private readonly old: Run) {}

  of(id: NodeId | undefined): RunNode | undefined {
    return id !== undefined && this.taken.has(id) ? this.old.nodes.get(id) : undefined;
  }

  /** `run` is the new one, as far as it has been built. */
  take(run: Run, place: NodeSlot): RunNode | undefined {
    if (!this.byName.has(place.name)) {
      const found = this.find(run, place);
      const free = found && !this.taken.has(found.id) ? found : undefined;
      if (free) this.taken.add(free.id);
      this.byName.set(place.name, free);
    }
    return this.byName.get(place.name);
  }

  callNamed(boundaryId: NodeId, name: string): RunNode | undefined {
    return this.of(boundaryId) && this.callsOf(boundaryId).get(name);
  }

  private find(run: Run, place: NodeSlot): RunNode | undefined {
    const { nodes } = this.old;
    const { name, parentId, hook, role, index, call } = place;
    if (hook) {
      const watched = this.of(hook.of);
      return watched && nodes.named(hookNodeName(watched.name, hook.name));
    }
    if (parentId === TOP) return nodes.named(name);
    const [parent, oldParent] = [run.nodes.get(parentId), this.of(parentId)];
    if (role === 'attempt') return oldParent && nodes.named(`${oldParent.name}(${index})`);
    if (call === undefined) return oldParent && nodes.named(`${oldParent.name}[${index}]`);
    if (parent?.type === 'TaskGroup') return oldParent && this.item(oldParent, itemOf(name, parent.name));
    const boundary = run.nodes.get(place.boundaryId);
    return boundary && this.of(boundary.id) && (this.callNamed(boundary.id, call) ?? this.renamed(run, boundary, call));
  }

  private callsOf(boundaryId: NodeId): Map<string | undefined, RunNode> {
    const index = (): Map<string | undefined, RunNode> =>
      new Map(callNodes(this.old.nodes, boundaryId).map((node) => [node.call, node]));
    return getOrInsert(this.callsByBoundary, boundaryId, index);
  }

  /** An item keeps its result wherever it now stands in the list. */
  private item(loop: RunNode, item: string): RunNode | undefined {
    const index = (): Map<string, RunNode[]> =>
      groupBy(
        this.old.nodes
          .children(loop.id)
          .filter(({ role }) => role === 'child')
          .reverse(),
        ({ name }) => itemOf(name, loop.name),
      );
    return getOrInsert(this.itemsByLoop, loop.id, index).get(item)?.pop();
  }

  /** A step that is no longer declared, and that called the same template; for choice, with the same arguments. */
  private renamed(run: Run, boundary: RunNode, name: string): RunNode | undefined {
    const template = templateOf(run, run.nodes, boundary)?.template ?? {};
    const call = callNamed(template, name);
    const sameIn = (node: RunNode, fields: readonly (keyof Call)[]): boolean => {
      const oldCall = callOf(this.old, this.old.nodes, node);
      return fields.every((field) => sameData(oldCall?.[field], call?.[field]));
    };
    const alike = [...this.callsOf(boundary.id).values()].filter(
      (node) =>
        !this.taken.has(node.id) && !callNamed(template, node.call ?? '') && sameIn(node, ['template', 'templateRef']),
    );
    return alike.find((node) => sameIn(node, ['arguments', 'inline'])) ?? alike[0];
  }
}
