import type { Synchronization } from '@/lib/model/template';
import { type LockRef, lockKey } from '@/lib/model/waits';
import type { Pass } from './pass';
import { NodeFault } from './types';

export function semaphoreLimit(text: string | undefined): number | undefined {
  return text !== undefined && /^\d+$/.test(text.trim()) ? Number(text) : undefined;
}

/** The locks that a `synchronization`, with its tags filled in, asks for. */
export function locksOf(pass: Pass, { mutex, mutexes = [], semaphore, semaphores = [] }: Synchronization): LockRef[] {
  const own = pass.run.metadata.namespace;
  const locks: LockRef[] = [...mutexes, ...(mutex ? [mutex] : [])].map(({ name, namespace }) => ({
    kind: 'mutex',
    namespace: namespace || own,
    name,
  }));
  for (const { configMapKeyRef: ref, namespace } of [...semaphores, ...(semaphore ? [semaphore] : [])]) {
    if (!ref) throw new NodeFault('a semaphore needs a configMapKeyRef');
    const lock: LockRef = { kind: 'semaphore', namespace: namespace || own, name: ref.name, key: ref.key };
    const limit = pass.library.configMapValue(lock.name, lock.key, lock.namespace);
    if (semaphoreLimit(limit) === undefined) {
      // The value is not quoted: it was read with our rights, from any namespace.
      const cause = limit === undefined ? ', and there is no such ConfigMap or key; apply one' : '';
      throw new NodeFault(
        `a semaphore needs a whole number under the key '${lock.key}' of the ConfigMap '${lock.name}'${cause}`,
      );
    }
    locks.push(lock);
  }
  return [...new Map(locks.map((lock) => [lockKey(lock), lock])).values()];
}
