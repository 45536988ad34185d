import { hostname } from 'node:os';
import type { DatabaseAccess } from '@/controller/adapters/database/access';
import { sha256 } from '@/controller/base/digest';
import type { LockDatabase } from '@/controller/ports/lock-database';
import type { Setup } from './backend';

/** What the column has room for, beside the digest. */
const MAX_NAME_LENGTH = 50;

export async function openLockDatabase(setup: Setup, access: DatabaseAccess): Promise<LockDatabase | undefined> {
  const { synchronization } = setup.config;
  if (!synchronization?.postgresql) return undefined;
  const { PostgresLocks } = await import('@/controller/adapters/locks/postgres');
  const controllerName = nameOf(setup, synchronization.controllerName);
  return new PostgresLocks({ ...synchronization, postgresql: synchronization.postgresql, controllerName }, access);
}

/** Many a `headway run` may have one config, and controllers of one name would remove each other's rows. */
function nameOf({ baseUrl, dataDir }: Setup, name: string): string {
  if (baseUrl !== undefined) return name;
  const digest = sha256(`${hostname()}:${dataDir}`, 12);
  return `${name.slice(0, MAX_NAME_LENGTH)}-${digest}`;
}
