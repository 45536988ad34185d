import type { LockClaim } from '@/lib/model/node';
import type { Synchronization } from '@/lib/model/template';
import { argoLockName, type DatabaseLock, type LockRef, lockKey } from '@/lib/model/waits';
import type { Pass } from './pass';
import { type Done, NodeFault } from './types';

/** What Argo's table has room for, beside the lock's type. */
const MAX_DATABASE_NAME = 251;

export function semaphoreLimit(text: string | undefined): number | undefined {
  return text !== undefined && /^\d+$/.test(text.trim()) ? Number(text) : undefined;
}

/** The locks that a `synchronization`, with its tags filled in, asks for. */
export function locksOf(pass: Pass, { mutex, mutexes = [], semaphore, semaphores = [] }: Synchronization): LockRef[] {
  const own = pass.run.metadata.namespace;
  const locks: LockRef[] = [...mutexes, ...(mutex ? [mutex] : [])].map(({ name, namespace, database }) =>
    database
      ? databaseLock(pass, 'mutex', namespace || own, name)
      : { kind: 'mutex', namespace: namespace || own, name },
  );
  for (const { configMapKeyRef: ref, database, namespace } of [...semaphores, ...(semaphore ? [semaphore] : [])]) {
    if (database) {
      locks.push(databaseLock(pass, 'semaphore', namespace || own, database.key));
      continue;
    }
    if (!ref) throw new NodeFault('a semaphore needs a configMapKeyRef or a database');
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

function databaseLock(pass: Pass, type: DatabaseLock['type'], namespace: string, name: string): DatabaseLock {
  if (pass.settings.lacksLockDatabase)
    throw new NodeFault(
      `the ${type} '${name}' is in a database, and the server's config has no synchronization.postgresql`,
    );
  // A row that the database refuses would fail the transaction for every run.
  if (!name || namespace.length + name.length > MAX_DATABASE_NAME || /[\p{Cc}\p{Cs}]/u.test(namespace + name)) {
    throw new NodeFault(
      `a ${type} in a database needs a name of printable characters, at most ${MAX_DATABASE_NAME} with its namespace`,
    );
  }
  return { kind: 'database', type, namespace, name };
}

/** The claim as it is stored, or if it is missing or partial, a new one on the locks that `wanted` gives. */
export function wholeClaim(pass: Pass, stored: LockClaim | undefined, wanted: () => LockRef[]): LockClaim {
  return stored && !stored.isPartial
    ? stored
    : { locks: wanted(), held: false, sinceMs: stored?.sinceMs ?? pass.nowMs };
}

export function lossVerdict(lock: LockRef): Done {
  const message = `lost the lock ${argoLockName(lock)}: it was released in the database, and another controller has taken it`;
  return { phase: 'Error', message };
}
