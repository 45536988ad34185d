import { FRESH } from '@/lib/base/spread';
import { displayNameOf } from '@/lib/model/names';
import { type NodeType, type RunNode } from '@/lib/model/node';
import { closeNode } from '../close';
import { MAX_NODES } from '../limits';
import type { Pass } from '../pass';
import { type Done, NodeFault, type NodeSlot } from '../types';

/** The node of this name, unless it has yet to start. */
export function startedNode(pass: Pass, name: string): RunNode | undefined {
  const node = pass.nodes.named(name);
  return node?.reopened ? undefined : node;
}

export function blankNode(pass: Pass, place: NodeSlot, type: NodeType): RunNode {
  if (pass.nodes.size >= MAX_NODES) throw new NodeFault(`a run may have at most ${MAX_NODES} nodes`);
  return {
    ...FRESH,
    ...place,
    ...pass.identify(place, type),
    displayName: displayNameOf(place.name, pass.nodes.get(place.boundaryId)?.name),
    type,
    phase: 'Pending',
    startedMs: pass.nowMs,
  };
}

/** A node that a retry reopened keeps the results inside it, as long as it comes back as what it was. */
function put(pass: Pass, node: RunNode): void {
  const earlier = pass.nodes.get(node.id);
  const identity = ({ type, templateName, templateRef, calls }: RunNode): string =>
    JSON.stringify([type, templateName, templateRef?.name, templateRef?.template, calls]);
  const isSame = earlier !== undefined && identity(earlier) === identity(node);
  if (earlier && !isSame) pass.remove(earlier.id);
  pass.created += 1;
  pass.put(isSame ? { ...node, restoring: earlier.restoring } : node);
}

/** Adds a node and lets it go as far as it can. */
export function addNode(pass: Pass, node: RunNode): void {
  put(pass, node);
  pass.visit(node.id, 'all');
}

/** Adds a node for a call that does not run: skipped, omitted, or impossible to start. */
export function addUnrunNode(pass: Pass, place: NodeSlot, done: Done): void {
  const node = blankNode(pass, place, 'Skipped');
  put(pass, node);
  closeNode(pass, node.id, done);
}
