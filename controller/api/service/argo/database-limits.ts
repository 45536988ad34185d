// The size of a semaphore in the lock database. As in Argo, the right to it is the same right to workflows.
import * as z from 'zod';
import type { LockDatabase } from '@/controller/ports/lock-database';
import { HeadwayError } from '@/lib/model/errors';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { audit } from '../provenance';
import { parseRequest } from '../request';

// Protobuf writes an enum by name or by number.
const TYPE_SCHEMA = z.object({ type: z.literal(['DATABASE', '1', 1]) });
const LOCATION_SCHEMA = z.object({ namespace: z.string().regex(/^[-a-z\d]{1,63}$/), key: z.string().min(1).max(188) });
const LIMIT_SCHEMA = z.object({ limit: z.int32().positive() });

export interface DatabaseLimit {
  readonly type: 'DATABASE';
  readonly namespace: string;
  readonly key: string;
  readonly limit: number;
}

export function isOfDatabase(request: unknown): boolean {
  return TYPE_SCHEMA.safeParse(request).success;
}

function databaseOf({ config, lockDatabase }: Context): LockDatabase {
  if (lockDatabase && config.synchronization?.enableAPI) return lockDatabase;
  throw new HeadwayError('Unsupported', 'limits in a database need synchronization.enableAPI in the config');
}

function missing(name: string): HeadwayError {
  return new HeadwayError('NotFound', `the lock database has no limit for "${name}"`);
}

export async function getDatabaseLimit(context: Context, request: unknown): Promise<DatabaseLimit> {
  const { namespace, key } = parseRequest(LOCATION_SCHEMA, request);
  await authorise(context, { verb: 'get', resource: 'workflows', namespace });
  const limit = (await databaseOf(context).read()).sizes.get(`${namespace}/${key}`);
  if (limit === undefined) throw missing(`${namespace}/${key}`);
  return { type: 'DATABASE', namespace, key, limit };
}

export async function changeDatabaseLimit(
  context: Context,
  change: 'Create' | 'Update' | 'Delete',
  request: unknown,
): Promise<DatabaseLimit | undefined> {
  const { namespace, key } = parseRequest(LOCATION_SCHEMA, request);
  const verb = ({ Create: 'create', Update: 'update', Delete: 'delete' } as const)[change];
  await authorise(context, { verb, resource: 'workflows', namespace });
  if (context.mode === 'attach') throw new HeadwayError('Unsupported', "attach mode never writes to Argo's database");
  const limit = change === 'Delete' ? undefined : parseRequest(LIMIT_SCHEMA, request).limit;
  const name = `${namespace}/${key}`;
  if (!(await databaseOf(context).changeSize(change, name, limit)))
    throw change === 'Create' ? new HeadwayError('AlreadyExists', `"${name}" already has a limit`) : missing(name);
  audit(context, `${change}Limit`, 'Semaphore', { namespace, name: key });
  return limit === undefined ? undefined : { type: 'DATABASE', namespace, key, limit };
}
