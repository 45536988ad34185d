import { createHash } from 'node:crypto';
import type { Persistence } from '@/controller/config/persistence';
import type { ObjectStore } from '@/controller/ports/store';
import { HeadwayError } from '@/lib/model/errors';
import { SECRET } from '@/lib/model/kinds';
import type { KeySelector } from '@/lib/model/objects';
import type { PostgresSettings } from './postgres-client';

const MAX_IDENTIFIER_BYTES = 63;
const DIGEST_LENGTH = 12;

type Postgresql = NonNullable<Persistence['postgresql']>;

/** Each controller has its own schema, or it would mark the others' runs as deleted. */
export function postgresSettings(
  { clusterName = 'default', connectionPool }: Persistence,
  postgresql: Postgresql,
  owner: { readonly objects: ObjectStore; readonly namespace: string; readonly instanceId?: string },
): PostgresSettings {
  const { host, port, database, userNameSecret, passwordSecret } = postgresql;
  const read = async ({ name, key }: KeySelector): Promise<string> => {
    const value = (await owner.objects.get(SECRET, { namespace: owner.namespace, name }))?.data?.[key];
    if (value !== undefined) return Buffer.from(value, 'base64').toString();
    throw new HeadwayError(
      'Unavailable',
      `the history needs the key "${key}" of the Secret ${owner.namespace}/${name}`,
    );
  };
  return {
    schema: identifier(['headway', clusterName, owner.instanceId].filter(Boolean).join('_')),
    connection: { host, port, database, ssl: tlsOptions(postgresql), max: connectionPool?.maxOpenConns || undefined },
    credentials: async () => ({ user: await read(userNameSecret), password: await read(passwordSecret) }),
  };
}

/** PostgreSQL cuts a long name short without an error, which could give two controllers one schema. */
function identifier(name: string): string {
  if (Buffer.byteLength(name) <= MAX_IDENTIFIER_BYTES) return name;
  const digest = createHash('sha256').update(name).digest('hex').slice(0, DIGEST_LENGTH);
  return `${name.replace(/[^ -~]/g, '').slice(0, MAX_IDENTIFIER_BYTES - DIGEST_LENGTH - 1)}_${digest}`;
}

/** As libpq has them: `require` encrypts without checking the certificate, and `verify-ca` leaves out the host name. */
function tlsOptions({ ssl, sslMode = ssl ? 'require' : 'disable' }: Postgresql): PostgresSettings['connection']['ssl'] {
  switch (sslMode) {
    case 'disable':
      return false;
    case 'require':
      return { rejectUnauthorized: false };
    case 'verify-ca':
      return { checkServerIdentity: () => undefined };
    case 'verify-full':
      return true;
  }
}
