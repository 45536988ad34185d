import type { ArgoStatus } from '../argo-status';
import { type NodeId, TOP } from '../node';
import type { DatabaseLock, LockRef } from '../waits';

/** Reads `<namespace>/Mutex/<name>`, `<namespace>/ConfigMap/<name>/<key>` and `<namespace>/Database/<name>`. */
export function parseLockKey(text: string | undefined, type: DatabaseLock['type']): LockRef | undefined {
  const [namespace, kind, name, key] = text?.split('/') ?? [];
  if (!namespace || !name) return undefined;
  if (kind === 'ConfigMap' && key) return { kind: 'semaphore', namespace, name, key };
  const named = { namespace, name: text?.split('/').slice(2).join('/') ?? name };
  return kind === 'Database' ? { kind: 'database', type, ...named } : { kind: 'mutex', ...named };
}

/** The locks that a run holds, by the node that holds them; `TOP` stands for the run itself. */
export function heldLocks(workflowName: string, { synchronization }: ArgoStatus): Map<NodeId, LockRef[]> {
  const holdings = [
    ...(synchronization?.mutex?.holding ?? []).map(({ mutex, holder = '' }) => ({
      lock: parseLockKey(mutex, 'mutex'),
      holder,
    })),
    ...(synchronization?.semaphore?.holding ?? []).flatMap(({ semaphore, holders = [] }) =>
      holders.map((holder) => ({ lock: parseLockKey(semaphore, 'semaphore'), holder })),
    ),
  ];
  const held = new Map<NodeId, LockRef[]>();
  for (const { lock, holder } of holdings) {
    // `<namespace>/<workflow>[/<node id>]`, or before Argo 3.6 its last part alone.
    const parts = holder.split('/');
    const id = parts.length === 2 || holder === workflowName ? TOP : (parts.at(-1) ?? TOP);
    if (lock) held.set(id, [...(held.get(id) ?? []), lock]);
  }
  return held;
}

/** The locks that the run, or any of its nodes, is waiting for. */
export function awaitedLocks({ synchronization }: ArgoStatus): LockRef[] {
  return [
    ...(synchronization?.mutex?.waiting ?? []).flatMap(({ mutex }) => parseLockKey(mutex, 'mutex') ?? []),
    ...(synchronization?.semaphore?.waiting ?? []).flatMap(
      ({ semaphore }) => parseLockKey(semaphore, 'semaphore') ?? [],
    ),
  ];
}
