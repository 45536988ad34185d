import type { DatabaseAccess } from '@/controller/adapters/database/access';
import { schemaOf } from '@/controller/adapters/history/schema-name';
import type { ReceiverLocks } from '@/controller/ports/notifier';
import type { Setup } from './backend';

/** In the history's database, if that is PostgreSQL. Nothing connects until there is a message to send. */
export async function openReceiverLocks(
  { config: { persistence, instanceID } }: Pick<Setup, 'config'>,
  access: DatabaseAccess,
): Promise<ReceiverLocks | undefined> {
  if (!persistence?.postgresql) return undefined;
  const { Postgres } = await import('@/controller/adapters/database/postgres');
  const { postgresReceiverLocks } = await import('@/controller/adapters/locks/receivers');
  const postgres = new Postgres('the history', persistence.postgresql, persistence, access);
  return postgresReceiverLocks(postgres, schemaOf(persistence.clusterName, instanceID));
}
