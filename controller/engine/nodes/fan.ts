// What step groups and loops share: children that start in order as slots allow, and run side by side.
import type { RunNode } from '@/lib/model/node';
import type { Changed } from '../agenda';
import { type Gate, gateOf, isOpen, OPEN } from '../gate';
import type { Pass } from '../pass';
import { startedNode } from '../start/create';
import { fireChildHooks } from '../start/hooks';
import { AWAIT_CHILDREN, type Outcome } from '../types';

/** After a restart, a loop looks again at each child that it has started. */
const CHILDREN_PER_VISIT = 500;

export interface Fan {
  readonly size: number;
  nameAt(index: number): string;
  start(index: number): void;
}

/** What a group waits for, or how its gate ends it; nothing if all its children have started and settled. */
export function unfinishedOutcome(gate: Gate, busy: boolean): Outcome | undefined {
  if (gate.wait) return { waits: busy ? [{ kind: 'children' }, gate.wait] : [gate.wait] };
  return busy ? AWAIT_CHILDREN : gate.closed;
}

/** The same pass comes back to it. Until then it keeps its waits, which would otherwise lose their start. */
function paused(pass: Pass, group: RunNode, cursor: number): Outcome {
  pass.hint(group.id, cursor);
  pass.wake(group.id);
  const [first, ...others] = group.waits ?? [];
  return first ? { waits: [first, ...others] } : AWAIT_CHILDREN;
}

export function advanceFan(pass: Pass, group: RunNode, changed: Changed, fan: Fan): Outcome | undefined {
  const createdBefore = pass.created;
  fireChildHooks(pass, group, changed);
  const boundary = pass.node(group.boundaryId ?? '');
  let gate = OPEN;
  let cursor = group.cursor ?? 0;
  for (const pauseAt = cursor + CHILDREN_PER_VISIT; cursor < fan.size; cursor += 1) {
    if (cursor === pauseAt || pass.isDueToPause) return paused(pass, group, cursor);
    if (startedNode(pass, fan.nameAt(cursor))) continue;
    gate = gateOf(pass, boundary);
    if (!isOpen(gate)) break;
    fan.start(cursor);
  }
  pass.hint(group.id, cursor);
  const { children, hooks } = pass.nodes.tally(group.id);
  // A new child wakes its parent, so the verdict can wait for that, when its hooks have had their turn.
  return unfinishedOutcome(gate, pass.created > createdBefore || children.unsettled + hooks.unsettled > 0);
}
