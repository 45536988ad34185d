// Argo's `children` are execution edges, and some are missing. Node names encode containment reliably.

import { getOrInsert } from '../../base/maps';
import type { ArgoNode } from '../argo-status';
import { displayNameOf, nodeIdOf } from '../names';
import { type RunNode, TOP } from '../node';
import { hasEnded, isFailure, type NodePhase } from '../phases';

const ITEM = /^(.+)\((\d+):[^()]*\)$/s;
const ATTEMPT = /^(.+)\((\d+)\)$/s;
const GROUP = /^(.+)\[(\d+)\]$/s;
const HOOK = /^(.+)\.(?:onExit|hooks\.([^.()[\]]+))$/s;
const CALL = /^(.+)\.([^.()[\]]+)$/s;

/** `index` is missing where only the template can tell it. */
export type TreePosition = Pick<RunNode, 'parentId' | 'role' | 'call' | 'hook'> & { readonly index?: number };

export interface PositionedNode extends TreePosition {
  readonly wire: ArgoNode;
}

/** Finds each node's parent, and gives loops of steps their TaskGroup. Parents come before their children. */
export function placeNodes(workflowName: string, nodes: readonly ArgoNode[]): PositionedNode[] {
  const all = [...nodes, ...missingLoops(workflowName, nodes)].sort((a, b) => a.name.length - b.name.length);
  // A parent's name is shorter than its child's, and only nodes placed before are looked up, so no cycle can form.
  const placed = new Map<string, PositionedNode>();
  const placedIds = new Set<string>();
  for (const wire of all) {
    const boundaryId = wire.boundaryID !== undefined && placedIds.has(wire.boundaryID) ? wire.boundaryID : TOP;
    const place = placeOf(wire, workflowName, placed) ?? { parentId: boundaryId, role: 'child' };
    placed.set(wire.name, { ...place, wire });
    placedIds.add(wire.id);
  }
  return [...placed.values()];
}

function placeOf(
  node: ArgoNode,
  workflowName: string,
  placed: ReadonlyMap<string, PositionedNode>,
): TreePosition | undefined {
  if (node.name === workflowName) return { parentId: TOP, role: 'child', index: 0 };
  const under = (pattern: RegExp): { above?: PositionedNode; prefix: string; suffix?: string } => {
    const [, prefix = '', suffix] = pattern.exec(node.name) ?? [];
    return { above: placed.get(prefix), prefix, suffix };
  };

  const hook = under(HOOK);
  const hookOf = (of: string, parentId: string): TreePosition => ({
    parentId,
    role: 'hook',
    hook: { of, name: hook.suffix ?? 'exit' },
  });
  // A run that was stopped at once has an exit handler and no entrypoint.
  if (hook.prefix === workflowName && !hook.above) return hookOf(workflowName, TOP);
  if (hook.above && !declaresChild(hook.above.wire, node)) return hookOf(hook.above.wire.id, hook.above.parentId);
  const attempt = under(ATTEMPT);
  if (attempt.above)
    return {
      parentId: attempt.above.wire.id,
      role: 'attempt',
      index: Number(attempt.suffix),
      call: attempt.above.call,
    };
  const item = under(ITEM);
  if (item.above) {
    return { parentId: item.above.wire.id, role: 'child', index: Number(item.suffix), call: item.above.call };
  }
  const group = under(GROUP);
  if (group.above) return { parentId: group.above.wire.id, role: 'child', index: Number(group.suffix) };
  const call = under(CALL);
  return call.above && { parentId: call.above.wire.id, role: 'child', call: call.suffix };
}

/** A step, task or container may itself be called `onExit`. */
function declaresChild(above: ArgoNode, node: ArgoNode): boolean {
  return above.type === 'StepGroup' || node.boundaryID === above.id;
}

function missingLoops(workflowName: string, nodes: readonly ArgoNode[]): ArgoNode[] {
  const names = new Set(nodes.map((node) => node.name));
  const namesById = new Map(nodes.map((node) => [node.id, node.name]));
  const itemsByLoop = new Map<string, ArgoNode[]>();
  for (const node of nodes) {
    const loopName = ITEM.exec(node.name)?.[1];
    if (loopName !== undefined && !names.has(loopName)) getOrInsert(itemsByLoop, loopName, () => []).push(node);
  }
  const phases = new Map(nodes.map((node) => [node.name, node.phase]));
  return [...itemsByLoop]
    .map(([name, items]): ArgoNode => {
      const { boundaryID, templateName, templateRef, templateScope } = items[0] ?? {};
      const phase = loopPhase(items, phases.get(CALL.exec(name)?.[1] ?? ''));
      return {
        id: nodeIdOf(workflowName, name),
        name,
        displayName: displayNameOf(name, namesById.get(boundaryID ?? '')),
        type: 'TaskGroup',
        phase,
        boundaryID,
        templateName,
        templateRef,
        templateScope,
        startedAt: sortedTimes(items, 'startedAt').at(0),
        finishedAt: hasEnded(phase) ? sortedTimes(items, 'finishedAt').at(-1) : undefined,
      };
    })
    .filter((loop) => !namesById.has(loop.id));
}

/** While its group is open, more items may be yet to start. */
function loopPhase(items: readonly ArgoNode[], groupPhase: NodePhase = 'Running'): NodePhase {
  if (!hasEnded(groupPhase)) return 'Running';
  const phases = items.map((item) => item.phase ?? 'Pending');
  return phases.find(isFailure) ?? (isFailure(groupPhase) && !phases.every(hasEnded) ? groupPhase : 'Succeeded');
}

function sortedTimes(nodes: readonly ArgoNode[], field: 'startedAt' | 'finishedAt'): string[] {
  return nodes.flatMap((node) => node[field] ?? []).sort();
}
