import * as z from 'zod';
import { AGE_SCHEMA } from './retention';
import { SECRET_KEY } from './secret-key';

/** Argo's `persistence`. */
export const PERSISTENCE_SCHEMA = z.strictObject({
  archive: z.boolean().optional(),
  archiveTTL: AGE_SCHEMA.optional(),
  clusterName: z.string().optional(),
  connectionPool: z.strictObject({ maxOpenConns: z.int().nonnegative().optional() }).optional(),
  mysql: z
    .never('MySQL is not supported; use persistence.postgresql, or remove this to keep the history in the data folder')
    .optional(),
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
