// One part of a journal. Whoever may edit a Workflow can write one, so it is checked before it touches a tree.

import * as z from 'zod';
import { eachOf, type Work } from '@/lib/base/work';
import { type NodeId, type RunNode, TOP } from '@/lib/model/node';
import { RUN_PHASES } from '@/lib/model/phases';
import type { Run, RunStatus } from '@/lib/model/run';
import type { NodeTree } from '@/lib/model/tree';

/** Far beyond what the engine's limit on recursion allows. */
const MAX_DEPTH = 2000;

export interface Entries {
  readonly status: RunStatus;
  readonly nodes: readonly RunNode[];
  readonly removedIds: readonly NodeId[];
}

const NODE_SCHEMA = z.object({ id: z.string().min(1), name: z.string(), parentId: z.string(), startedMs: z.number() });
const ENTRIES_SCHEMA = z.object({
  status: z.object({ phase: z.enum(RUN_PHASES), epoch: z.int() }),
  nodes: z.custom(Array.isArray),
  removedIds: z.array(z.string()),
});

export function entriesOf({ status, nodes }: Run, ids: readonly NodeId[]): Entries {
  return {
    status,
    // A loop's items can be long, and the engine works them out again.
    nodes: nodes.pick(ids).map((node) => (node.items ? { ...node, items: undefined } : node)),
    removedIds: ids.filter((id) => !nodes.get(id)),
  };
}

/** Throws if the entries are malformed, or would make a node its own ancestor. */
export function* applyEntries(tree: NodeTree, entries: Entries): Work<NodeTree> {
  ENTRIES_SCHEMA.parse(entries);
  const changed = new Map<NodeId, RunNode>();
  yield* eachOf(entries.nodes, (node) => changed.set(NODE_SCHEMA.parse(node).id, node));
  yield* eachOf(changed.values(), (node) => {
    for (let id = node.parentId, depth = 0; id !== TOP; id = (changed.get(id) ?? tree.get(id))?.parentId ?? TOP) {
      if (++depth > MAX_DEPTH) throw new Error(`the node ${node.id} is its own ancestor`);
    }
  });
  // Reparented nodes are removed first, so that no temporary cycle forms.
  const moved = [...changed.values()].filter(({ id, parentId }) => (tree.get(id)?.parentId ?? parentId) !== parentId);
  return yield* tree.applying(changed.values(), [...entries.removedIds, ...moved.map(({ id }) => id)]);
}
