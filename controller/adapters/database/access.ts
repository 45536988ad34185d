// What the clients of PostgreSQL and MySQL have in common.
import type { Log } from '@/controller/base/log';
import { secretText } from '@/controller/base/secret';
import type { Connections } from '@/controller/config/database';
import type { ObjectStore } from '@/controller/ports/store';
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { SECRET } from '@/lib/model/kinds';
import type { KeySelector } from '@/lib/model/objects';

const DEFAULT_CONNECT_SECONDS = 5;
export const QUERY_TIMEOUT_MS = 60_000;

export interface DatabaseAccess {
  readonly objects: Pick<ObjectStore, 'get'>;
  /** Where the database's Secrets are. */
  readonly namespace: string;
  readonly log: Log;
}

export async function readSecret({ objects, namespace }: DatabaseAccess, { name, key }: KeySelector): Promise<string> {
  const value = secretText(await objects.get(SECRET, { namespace, name }), key);
  if (value === undefined) throw new Error(`it needs the key "${key}" of the Secret ${namespace}/${name}`);
  return value;
}

/** Argo also takes the port as a part of the host. */
export function addressOf(
  server: { host: string; port?: number },
  defaultPort: number,
): { host: string; port: number } {
  const [, host = server.host, port] = /^([^:]+):(\d+)$/.exec(server.host) ?? [];
  return { host, port: server.port || Number(port) || defaultPort };
}

export function connectTimeoutMs({ connectionTimeoutSeconds }: Connections): number {
  return (connectionTimeoutSeconds || DEFAULT_CONNECT_SECONDS) * 1000;
}

/** `what` is such as "the history in PostgreSQL at db". */
export function unavailable(what: string, cause: unknown): HeadwayError {
  if (isHeadwayError(cause) && cause.code === 'Unsupported') return cause;
  // A name with several addresses fails with an error that has no message of its own.
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  return new HeadwayError('Unavailable', `${what} cannot be used: ${reason}`, { cause });
}
