import { ANNOTATION } from '../model/labels';
import { podNameOf } from '../model/names';
import { hasPod, type RunNode, TOP } from '../model/node';
import type { RunHead } from '../model/run';
import type { NodeTree } from '../model/tree';
import { stepOf } from './attempts';

/**
 * The name that people know a node by, with the steps around it, as in `shard(2:eu) › … › load`. The outermost and
 * the items of loops are what tell equal names apart, so the others give way. `withinId` leaves out that node and all
 * above it.
 */
export function stepPath(nodes: NodeTree, node: RunNode, withinId: string = TOP): string {
  const chain = [node, ...nodes.ancestors(node)];
  const cut = chain.findIndex(({ id }) => id === withinId);
  const inside = (cut < 0 ? chain : chain.slice(0, cut)).filter(
    (each) => each.role !== 'attempt' && each.type !== 'StepGroup' && (each.type !== 'TaskGroup' || each === node),
  );
  const steps = inside.filter((each, index) => index === 0 || each.parentId !== TOP || each.role === 'hook').reverse();
  const parts = steps.map((step, index) => {
    const isKept = index === 0 || index === steps.length - 1 || nodes.get(step.parentId)?.type === 'TaskGroup';
    return isKept ? labelOf(step) : '…';
  });
  return (
    parts.filter((part, index) => part !== '…' || parts[index - 1] !== '…').join(' › ') || labelOf(stepOf(nodes, node))
  );
}

/** A workflow's own hooks go by their templates: their names only repeat the workflow's. */
function labelOf(node: RunNode): string {
  const isOwnHook = node.role === 'hook' && node.parentId === TOP;
  return (isOwnHook && (node.templateRef?.template ?? node.templateName)) || node.displayName;
}

/** The name of a node's pod, if it is a step that has one. */
export function podOf({ metadata }: RunHead, node: RunNode | undefined): string | undefined {
  return node && hasPod(node)
    ? podNameOf(metadata.name, node, metadata.annotations?.[ANNOTATION.podNameFormat])
    : undefined;
}

export function clipMiddle(text: string, most: number): string {
  const characters = Array.from(text);
  if (characters.length <= most) return text;
  const tail = Math.floor(most / 2);
  return `${characters.slice(0, most - tail - 1).join('')}…${characters.slice(-tail).join('')}`;
}
