import { evaluateCondition } from '@/lib/language/expr';
import { layered, type Scope } from '@/lib/language/scope';
import { substitute } from '@/lib/language/tags';
import { messageOf } from '@/lib/model/json';
import { isSettled, type RunNode } from '@/lib/model/node';
import { hasEnded, wasPassedOver } from '@/lib/model/phases';
import type { Call, Hook } from '@/lib/model/template';
import { callOf } from '@/lib/model/templates';
import type { Changed } from '../agenda';
import { haltVerdict } from '../gate';
import type { Pass } from '../pass';
import { callsRoot, scopeAround } from '../scope';
import { resultScope } from '../scope/results';
import { hooksOf } from '../templates';
import { NodeFault } from '../types';
import { startedNode } from './create';
import { invoke } from './invoke';

/** What a hook needs to know of the node that it watches. A workflow may be stopped before it has any. */
type Watched = Pick<RunNode, 'id' | 'name' | 'parentId' | 'index' | 'boundaryId' | 'templateScope'>;

export function hookNodeName(watchedName: string, hookName: string): string {
  return hookName === 'exit' ? `${watchedName}.onExit` : `${watchedName}.hooks.${hookName}`;
}

function isDue(pass: Pass, nodeName: string, { expression }: Hook, scope: Scope): boolean {
  if (!expression) return true;
  const timeAndRandom = pass.timeAndRandom(nodeName);
  try {
    return evaluateCondition(substitute(expression, scope, timeAndRandom), scope, timeAndRandom);
  } catch (error) {
    throw new NodeFault(`the expression of the hook '${nodeName}' failed: ${messageOf(error)}`);
  }
}

/** Starts a hook if it is due and has not fired. Says whether it did. */
export function fireHook(pass: Pass, watched: Watched, hookName: string, hook: Hook, scope: () => Scope): boolean {
  const name = hookNodeName(watched.name, hookName);
  if (startedNode(pass, name)) return false;
  const variables = scope();
  if (!isDue(pass, name, hook, variables)) return false;
  const { id: of, parentId, index, boundaryId, templateScope } = watched;
  invoke(
    pass,
    { name, parentId, role: 'hook', index, boundaryId, templateScope, hook: { of, name: hookName } },
    hook,
    variables,
  );
  return true;
}

function readsItem(hook: Hook): boolean {
  return /\bitem\b/.test([hook.expression, ...(JSON.stringify(hook).match(/{{.*?}}/g) ?? [])].join(' '));
}

/**
 * As in Argo, the hooks of a loop of steps watch each item. Those of a DAG's loop watch the whole, and its exit hook
 * watches each item too. One that reads `item` can only watch items.
 */
function watches(pass: Pass, node: RunNode, hookName: string, hook: Hook): boolean {
  const inDag = pass.nodes.get(node.boundaryId)?.type === 'DAG';
  if (node.type === 'TaskGroup') return inDag && !readsItem(hook);
  return !inDag || pass.nodes.get(node.parentId)?.type !== 'TaskGroup' || hookName === 'exit' || readsItem(hook);
}

function mayFire(pass: Pass, node: RunNode, hookName: string): boolean {
  if (hookName !== 'exit') return !haltVerdict(pass, node);
  return hasEnded(node.phase) && pass.status.halt !== 'Terminate';
}

function fireHooksOf(pass: Pass, node: RunNode, call: Call): boolean {
  const scope = (): Scope => {
    // In a hook of a loop, the step's name stands for the one item that the hook watches.
    const prefix = `${callsRoot(pass.node(node.boundaryId ?? ''))}.${call.name}`;
    return layered(resultScope(pass.run, prefix, call, node), scopeAround(pass, node));
  };
  return Object.entries(hooksOf(call))
    .filter(([hookName, hook]) => watches(pass, node, hookName, hook) && mayFire(pass, node, hookName))
    .map(([hookName, hook]) => fireHook(pass, node, hookName, hook, scope))
    .includes(true);
}

/** Fires the hooks that the changes to a group's children make due. Says whether any did. */
export function fireChildHooks(pass: Pass, group: RunNode, changed: Changed): boolean {
  // The items of a loop share its call, so without hooks there none of them need be looked at.
  const shared = group.type === 'TaskGroup' ? callOf(pass.run, pass.nodes, group) : undefined;
  if (shared && !shared.hooks && !shared.onExit) return false;
  const children =
    changed === 'all' ? pass.nodes.children(group.id) : pass.nodes.pick(changed).sort((a, b) => a.index - b.index);
  let fired = false;
  for (const child of children) {
    const ran = child.role === 'child' && !wasPassedOver(child.phase) && !child.reopened;
    const call = ran ? callOf(pass.run, pass.nodes, child) : undefined;
    if (call && (call.hooks || call.onExit) && fireHooksOf(pass, child, call)) fired = true;
  }
  return fired;
}

export function hooksHaveSettled(pass: Pass, node: RunNode, call: Call): boolean {
  return Object.keys(hooksOf(call)).every((hookName) => {
    const hook = startedNode(pass, hookNodeName(node.name, hookName));
    return !hook || isSettled(hook);
  });
}
