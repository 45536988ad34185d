import { layered, type Scope } from '@/lib/language/scope';
import { substitute } from '@/lib/language/tags';
import { evaluateWhen } from '@/lib/language/when';
import type { NodeId, RunNode } from '@/lib/model/node';
import { type Call, isLoop } from '@/lib/model/template';
import { faultVerdict } from '../fault';
import type { Pass } from '../pass';
import { bodyScope } from '../scope';
import { expandItems, itemName, itemScope } from '../scope/items';
import { requireResults } from '../scope/unfilled';
import { countOfCall, countOfItem, times, unlessPlain } from '../step-count';
import { templateFor } from '../templates';
import type { Done, NodeSlot } from '../types';
import { addNode, addUnrunNode, blankNode } from './create';
import { invoke } from './invoke';

export function placeOfCall(
  pass: Pass,
  boundary: RunNode,
  parent: RunNode,
  call: Call,
  index: number,
  after?: readonly NodeId[],
): NodeSlot {
  const { scope } = templateFor(pass.run, boundary);
  return {
    name: `${parent.name}.${call.name}`,
    parentId: parent.id,
    role: 'child',
    index,
    boundaryId: boundary.id,
    call: call.name,
    after,
    templateName: call.template || undefined,
    templateRef: call.templateRef,
    templateScope: scope,
    foreseen: unlessPlain((parent.type === 'TaskGroup' ? countOfItem : countOfCall)(pass.run, scope, call)),
  };
}

/** Why a call does not run, if its `when` says so or cannot be read. */
function whenVerdict(pass: Pass, place: NodeSlot, { when }: Call, scope: Scope): Done | undefined {
  if (!when) return undefined;
  try {
    const condition = substitute(when, scope, { ...pass.timeAndRandom(place.name), onUnfilled: requireResults });
    const runs = condition.trim() === '' || evaluateWhen(condition, pass.meter);
    return runs ? undefined : { phase: 'Skipped', message: `when '${condition}' evaluated false` };
  } catch (error) {
    return faultVerdict(error);
  }
}

function startOnce(pass: Pass, place: NodeSlot, call: Call, scope: Scope): void {
  const verdict = whenVerdict(pass, place, call, scope);
  if (verdict) addUnrunNode(pass, place, verdict);
  else invoke(pass, place, call, scope);
}

function startLoop(pass: Pass, place: NodeSlot, call: Call, scope: Scope): void {
  let items: string[];
  try {
    items = expandItems(pass, call, scope);
  } catch (error) {
    // A loop that is not to run need not have a list.
    const verdict = whenVerdict(pass, place, call, scope);
    addUnrunNode(pass, place, verdict?.phase === 'Skipped' ? verdict : faultVerdict(error));
    return;
  }
  if (items.length === 0) {
    addUnrunNode(pass, place, { phase: 'Skipped', message: 'Skipped, empty params' });
    return;
  }
  dropStaleItems(pass, place.name, items);
  const planned = unlessPlain(
    times(countOfItem(pass.run, place.templateScope ?? '', call), items.length),
    items.length,
  );
  addNode(pass, { ...blankNode(pass, place, 'TaskGroup'), items, declared: items.length, planned });
}

/** After a retry with other parameters, the results of items that the list no longer has are not valid. */
function dropStaleItems(pass: Pass, loopName: string, items: readonly string[]): void {
  const reopened = pass.nodes.named(loopName);
  for (const { id, index, name, hook } of reopened ? pass.nodes.children(reopened.id) : []) {
    const item = items[index];
    const owner = hook ? pass.nodes.get(hook.of)?.name : name;
    if (item === undefined || owner !== itemName(loopName, index, item)) pass.remove(id);
  }
}

/** Starts a step or a task, as a loop if it is one. */
export function startCall(pass: Pass, boundary: RunNode, place: NodeSlot, call: Call): void {
  (isLoop(call) ? startLoop : startOnce)(pass, place, call, bodyScope(pass, boundary));
}

export function startItem(pass: Pass, loop: RunNode, call: Call, index: number, item: string): void {
  const boundary = pass.node(loop.boundaryId ?? '');
  const place = { ...placeOfCall(pass, boundary, loop, call, index), name: itemName(loop.name, index, item) };
  startOnce(pass, place, call, layered(itemScope(item), bodyScope(pass, boundary)));
}
