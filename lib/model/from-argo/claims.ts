import type { ArgoStatus } from '../argo-status';
import { type NodeId, TOP } from '../node';
import type { LockRef } from '../waits';

/** Reads `<namespace>/Mutex/<name>` and `<namespace>/ConfigMap/<name>/<key>`. */
export function parseLockKey(text: string | undefined): LockRef | undefined {
  const [namespace, kind, name, key] = text?.split('/') ?? [];
  if (!namespace || !name) return undefined;
  if (kind === 'ConfigMap' && key) return { kind: 'semaphore', namespace, name, key };
  // A lock in Argo's database has no ConfigMap, and shows as a mutex.
  return { kind: 'mutex', namespace, name: text?.split('/').slice(2).join('/') ?? name };
}

/** The locks that a run holds, by the node that holds them; `TOP` stands for the run itself. */
export function heldLocks(workflowName: string, { synchronization }: ArgoStatus): Map<NodeId, LockRef[]> {
  const holdings = [
    ...(synchronization?.mutex?.holding ?? []).map(({ mutex, holder = '' }) => ({ key: mutex, holder })),
    ...(synchronization?.semaphore?.holding ?? []).flatMap(({ semaphore, holders = [] }) =>
      holders.map((holder) => ({ key: semaphore, holder })),
    ),
  ];
  const held = new Map<NodeId, LockRef[]>();
  for (const { key, holder } of holdings) {
    // `<namespace>/<workflow>[/<node id>]`, or before Argo 3.6 its last part alone.
    const parts = holder.split('/');
    const id = parts.length === 2 || holder === workflowName ? TOP : (parts.at(-1) ?? TOP);
    const lock = parseLockKey(key);
    if (lock) held.set(id, [...(held.get(id) ?? []), lock]);
  }
  return held;
}

/** The locks that the run, or any of its nodes, is waiting for. */
export function awaitedLocks({ synchronization }: ArgoStatus): LockRef[] {
  const keys = [
    ...(synchronization?.mutex?.waiting ?? []).map(({ mutex }) => mutex),
    ...(synchronization?.semaphore?.waiting ?? []).map(({ semaphore }) => semaphore),
  ];
  return keys.flatMap((key) => parseLockKey(key) ?? []);
}
