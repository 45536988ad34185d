import { createHash } from 'node:crypto';
import * as z from 'zod';
import { HeadwayError } from '@/lib/model/errors';
import { SECRET } from '@/lib/model/kinds';
import type { KeySelector } from '@/lib/model/objects';
import { AGE_SCHEMA } from '../../retention/settings';
import type { ObjectStore } from '../store';
import type { PostgresSettings } from './postgres-client';

const LONGEST_IDENTIFIER_BYTES = 63;
const DIGEST_LENGTH = 12;
const SECRET_KEY = z.strictObject({ name: z.string(), key: z.string() });

/** Argo's `persistence`. */
export const PERSISTENCE_SCHEMA = z.strictObject({
  archive: z.boolean().optional(),
  archiveTTL: AGE_SCHEMA.optional(),
  clusterName: z.string().optional(),
  connectionPool: z.strictObject({ maxOpenConns: z.int().nonnegative().optional() }).optional(),
  postgresql: z
    .strictObject({
      host: z.string(),
      port: z.int().optional(),
      database: z.string(),
      userNameSecret: SECRET_KEY,
      passwordSecret: SECRET_KEY,
      ssl: z.boolean().optional(),
      sslMode: z.enum(['disable', 'require', 'verify-ca', 'verify-full']).optional(),
    })
    .optional(),
});

export type Persistence = z.infer<typeof PERSISTENCE_SCHEMA>;
type Postgresql = NonNullable<Persistence['postgresql']>;

/** Controllers that share a database must not take each other's runs for deleted ones, so each has a schema. */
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
  if (Buffer.byteLength(name) <= LONGEST_IDENTIFIER_BYTES) return name;
  const digest = createHash('sha256').update(name).digest('hex').slice(0, DIGEST_LENGTH);
  return `${name.replace(/[^ -~]/g, '').slice(0, LONGEST_IDENTIFIER_BYTES - DIGEST_LENGTH - 1)}_${digest}`;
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
