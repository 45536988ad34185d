// The history's place in PostgreSQL, which replicas share.
import type { Persistence } from '@/controller/config/persistence';
import { hasCode } from '@/lib/model/errors';
import type { DatabaseAccess } from '../database/access';
import type { SqlClient } from './copies';
import { schemaOf } from './schema-name';

export interface ClientOptions extends DatabaseAccess {
  readonly persistence?: Persistence;
  readonly instanceId?: string;
  /** The database is Argo's, so nothing is made in it. */
  readonly isAttached?: boolean;
}

/** Nothing if the history is not to be in PostgreSQL. */
export async function openSharedClient(options: ClientOptions): Promise<SqlClient | undefined> {
  const { persistence, instanceId, isAttached, log } = options;
  if (!persistence?.postgresql) return undefined;
  const { PostgresClient } = await import('./postgres-client');
  const schema = schemaOf(persistence.clusterName, instanceId);
  const client = new PostgresClient(schema, { ...persistence, postgresql: persistence.postgresql }, options);
  const isThere = (): Promise<boolean> =>
    client.exists().catch((error) => {
      if (!hasCode(error, 'Unavailable')) throw error;
      log.warn({ error: error.message }, 'the history is kept in the data folder, at least until the next start');
      return false;
    });
  if (!isAttached || (await isThere())) return client;
  await client.close();
  return undefined;
}
