import TinyQueue from 'tinyqueue';
import type { NodeId, RunNode } from '@/lib/model/node';
import type { NodeTree } from '@/lib/model/tree';

/** Which of a node's children have changed since it was last evaluated. */
export type Changed = ReadonlySet<NodeId> | 'all';

interface AgendaEntry {
  readonly id: NodeId;
  /** The indexes on the way from the top to the node. */
  readonly path: readonly number[];
}

function compareEntries(a: AgendaEntry, b: AgendaEntry): number {
  if (a.path.length !== b.path.length) return b.path.length - a.path.length;
  const fork = a.path.findIndex((index, depth) => index !== b.path[depth]);
  return fork < 0 ? Number(a.id > b.id) - Number(a.id < b.id) : (a.path[fork] ?? 0) - (b.path[fork] ?? 0);
}

/**
 * The nodes that a pass has yet to evaluate: deepest first, then in declared order. The order does not depend on
 * why a node is here, which is why a pass over what changed ends like a pass over everything.
 */
export class Agenda {
  private readonly queue = new TinyQueue<AgendaEntry>([], compareEntries);
  private readonly changed = new Map<NodeId, Set<NodeId> | 'all'>();

  add(nodes: NodeTree, node: RunNode, because: readonly NodeId[] | 'all'): void {
    let changed = this.changed.get(node.id);
    if (!changed) {
      changed = new Set();
      this.queue.push({ id: node.id, path: [node, ...nodes.ancestors(node)].map(({ index }) => index).reverse() });
    }
    if (because === 'all') changed = 'all';
    else if (changed !== 'all') for (const id of because) changed.add(id);
    this.changed.set(node.id, changed);
  }

  take(): { id: NodeId; changed: Changed } | undefined {
    const entry = this.queue.pop();
    if (!entry) return undefined;
    const changed = this.changed.get(entry.id) ?? 'all';
    this.changed.delete(entry.id);
    return { id: entry.id, changed };
  }
}
