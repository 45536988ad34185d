import type { RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';

/**
 * Merges an external edit of the Argo status. The edit wins; where it agrees with our state, ours is kept for its
 * detail.
 */
export function withExternalEdits(ours: Pick<Run, 'status' | 'nodes'>, theirs: Run): Run {
  const wasRetried = hasEnded(ours.status.phase) && !hasEnded(theirs.status.phase);
  const epoch = ours.status.epoch + Number(wasRetried);
  const status = agree(ours.status, theirs.status) ? ours.status : { ...theirs.status, epoch };
  const nodes = [...theirs.nodes.all()].map((node) => mergedNode(ours.nodes.get(node.id), node));
  return { ...theirs, status, nodes: NodeTree.of(nodes) };
}

function mergedNode(ours: RunNode | undefined, theirs: RunNode): RunNode {
  if (!ours) return theirs;
  if (!agree(ours, theirs)) return sameSecond(ours, theirs) ? { ...theirs, epoch: ours.epoch } : theirs;
  return theirs.type === 'Suspend' ? { ...ours, outputs: theirs.outputs } : ours;
}

type Timed = { readonly phase: string; readonly startedMs?: number };

function agree(a: Timed, b: Timed): boolean {
  return a.phase === b.phase && sameSecond(a, b);
}

function sameSecond({ startedMs: aMs = 0 }: Timed, { startedMs: bMs = 0 }: Timed): boolean {
  return Math.floor(aMs / 1000) === Math.floor(bMs / 1000);
}
