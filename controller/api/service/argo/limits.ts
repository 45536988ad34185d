// The size of a semaphore, which is one key of a ConfigMap or one row of the lock database.
import * as z from 'zod';
import { HeadwayError } from '@/lib/model/errors';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { retryingConflicts, rightTo } from '../objects';
import { audit } from '../provenance';
import { parseRequest } from '../request';
import { changeDatabaseLimit, type DatabaseLimit, getDatabaseLimit, isOfDatabase } from './database-limits';

const LOCATION_SCHEMA = z.object({
  namespace: z.string(),
  cmName: z.string().min(1),
  key: z.string().regex(/^[-\w.]+$/),
  // Protobuf writes an enum by name or by number.
  type: z.literal(['CONFIGMAP', '0', 0], 'expected CONFIGMAP or DATABASE').optional(),
});
const LIMIT_SCHEMA = z.object({ limit: z.int().positive() });

export interface SyncLimit {
  readonly namespace: string;
  readonly cmName: string;
  readonly key: string;
  readonly limit: number;
}

function missing({ namespace, cmName, key }: Omit<SyncLimit, 'limit'>): HeadwayError {
  return new HeadwayError('NotFound', `there is no key "${key}" in the ConfigMap ${namespace}/${cmName}`);
}

export async function getSyncLimit(context: Context, request: unknown): Promise<SyncLimit | DatabaseLimit> {
  if (isOfDatabase(request)) return getDatabaseLimit(context, request);
  const { type: _, ...location } = parseRequest(LOCATION_SCHEMA, request);
  const configMap = { namespace: location.namespace, name: location.cmName };
  await authorise(context, rightTo('get', CONFIG_MAP, configMap));
  const stored = await context.store.objects.get(CONFIG_MAP, configMap);
  const text = new Map(Object.entries(stored?.data ?? {})).get(location.key);
  if (text === undefined) throw missing(location);
  if (!/^\d+$/.test(text)) throw new HeadwayError('Invalid', `the value of "${location.key}" is not a number`);
  return { ...location, limit: Number(text) };
}

export async function changeSyncLimit(
  context: Context,
  change: 'Create' | 'Update' | 'Delete',
  request: unknown,
): Promise<SyncLimit | DatabaseLimit | undefined> {
  if (isOfDatabase(request)) return changeDatabaseLimit(context, change, request);
  const { objects } = context.store;
  const { type: _, ...location } = parseRequest(LOCATION_SCHEMA, request);
  const metadata = { namespace: location.namespace, name: location.cmName };
  await authorise(context, rightTo('update', CONFIG_MAP, metadata));
  const limit = change === 'Delete' ? undefined : parseRequest(LIMIT_SCHEMA, request).limit;
  await retryingConflicts(async () => {
    const stored = await objects.get(CONFIG_MAP, metadata);
    const data = new Map(Object.entries(stored?.data ?? {}));
    if (change === 'Create' && data.has(location.key))
      throw new HeadwayError('AlreadyExists', `"${location.key}" already has a limit`);
    if (change !== 'Create' && !data.has(location.key)) throw missing(location);
    if (limit === undefined) data.delete(location.key);
    else data.set(location.key, String(limit));
    if (stored) return objects.update(CONFIG_MAP, { ...stored, data: Object.fromEntries(data) });
    await authorise(context, rightTo('create', CONFIG_MAP, metadata));
    return objects.create(CONFIG_MAP, { metadata, data: Object.fromEntries(data) });
  });
  audit(context, `${change}Limit`, CONFIG_MAP.kind, metadata);
  return limit === undefined ? undefined : { ...location, limit };
}
