import type { RunEvent } from '@/controller/ports/store';
import { atOnce, collect, type Work } from '@/lib/base/work';
import { sameData } from '@/lib/model/json';
import type { Run } from '@/lib/model/run';

export type RunChanged = Extract<RunEvent, { type: 'changed' }>;

/** The event between two versions of a run. Unchanged parts keep their identity. */
export function changeBetween(before: Run, after: Run): RunChanged {
  return atOnce(comparing(before, after));
}

export function* comparing(before: Run, after: Run): Work<RunChanged> {
  const changed = yield* collect(after.nodes.all(), (node) =>
    sameData(node, before.nodes.get(node.id)) ? undefined : node,
  );
  const removedIds = yield* collect(before.nodes.all(), ({ id }) => (after.nodes.get(id) ? undefined : id));
  const run: Run = {
    metadata: after.metadata,
    spec: reuseIfEqual(before.spec, after.spec),
    frozen: reuseIfEqual(before.frozen, after.frozen),
    status: reuseIfEqual(before.status, after.status),
    nodes: changed.length + removedIds.length > 0 ? yield* before.nodes.applying(changed, removedIds) : before.nodes,
  };
  return { type: 'changed', run, changedIds: changed.map(({ id }) => id), removedIds };
}

export function reuseIfEqual<T>(before: T, after: T): T {
  return sameData(before, after) ? before : after;
}
