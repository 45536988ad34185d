import type { RunEvent } from '@/controller/ports/store';
import { sameData } from '@/lib/model/json';
import type { Run } from '@/lib/model/run';

export type RunChanged = Extract<RunEvent, { type: 'changed' }>;

/** The event between two versions of a run. Unchanged parts keep their identity. */
export function changeBetween(before: Run, after: Run): RunChanged {
  const changed = [...after.nodes.all()].filter((node) => !sameData(node, before.nodes.get(node.id)));
  const removedIds = [...before.nodes.all()].map(({ id }) => id).filter((id) => !after.nodes.get(id));
  const run: Run = {
    metadata: after.metadata,
    spec: reuseIfEqual(before.spec, after.spec),
    frozen: reuseIfEqual(before.frozen, after.frozen),
    status: reuseIfEqual(before.status, after.status),
    nodes: changed.length + removedIds.length > 0 ? before.nodes.apply(changed, removedIds) : before.nodes,
  };
  return { type: 'changed', run, changedIds: changed.map(({ id }) => id), removedIds };
}

export function reuseIfEqual<T>(before: T, after: T): T {
  return sameData(before, after) ? before : after;
}
