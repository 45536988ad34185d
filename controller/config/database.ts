// How a database is reached. Argo's `persistence` and `synchronization` have these keys in common.
import * as z from 'zod';
import { AGE_SCHEMA } from './retention';
import { SECRET_KEY } from './secret-key';

/** It goes into statements unquoted, as it does in Argo, so that both mean the same table. An empty one is none. */
export const TABLE_NAME = z
  .string()
  .regex(/^(?:[a-z_]\w*(?:\.[a-z_]\w*)?)?$/i, 'expected the name of a table, of letters, digits and _')
  .optional();

const SERVER = {
  host: z.string().min(1),
  port: z.int().min(0).max(65_535).optional(),
  database: z.string(),
  userNameSecret: SECRET_KEY,
};

const POSTGRESQL = z.strictObject({
  ...SERVER,
  passwordSecret: SECRET_KEY.optional(),
  ssl: z.boolean().optional(),
  sslMode: z.enum(['', 'disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full']).optional(),
  awsRDSToken: z.strictObject({ enabled: z.boolean().optional(), region: z.string().optional() }).optional(),
  azureToken: z.strictObject({ enabled: z.boolean().optional(), scope: z.string().optional() }).optional(),
});

const MYSQL = z.strictObject({
  ...SERVER,
  passwordSecret: SECRET_KEY,
  /** Those of Go's driver. */
  options: z
    .looseObject({
      tls: z.coerce
        .string()
        .toLowerCase()
        .pipe(z.enum(['true', '1', 'false', '0', 'skip-verify', 'preferred']))
        .optional(),
    })
    .optional(),
});

const CONNECTIONS = z.strictObject({
  connectionPool: z
    .strictObject({ maxOpenConns: z.int().nonnegative().optional(), connMaxLifetime: AGE_SCHEMA.optional() })
    .optional(),
  connectionTimeoutSeconds: z.int().nonnegative().optional(),
});

export type Postgresql = z.infer<typeof POSTGRESQL>;
export type Mysql = z.infer<typeof MYSQL>;
export type Connections = z.infer<typeof CONNECTIONS>;

export const DATABASE_KEYS = { ...CONNECTIONS.shape, postgresql: POSTGRESQL.optional(), mysql: MYSQL.optional() };

export const DATABASE_KEYS_WITH_TABLE = {
  ...CONNECTIONS.shape,
  postgresql: POSTGRESQL.extend({ tableName: TABLE_NAME }).optional(),
  mysql: MYSQL.extend({ tableName: TABLE_NAME }).optional(),
};

/** A cloud's token is sent as it is, so it goes without TLS only where that is asked for. */
export function sslModeOf({ ssl, sslMode, awsRDSToken, azureToken }: Postgresql): NonNullable<Postgresql['sslMode']> {
  if (sslMode) return sslMode;
  if (awsRDSToken?.enabled || azureToken?.enabled) return 'require';
  return ssl ? 'prefer' : 'disable';
}
