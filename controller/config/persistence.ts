import * as z from 'zod';
import { DATABASE_KEYS_WITH_TABLE } from './database';
import { AGE_SCHEMA } from './retention';

/** Argo's `persistence`. */
export const PERSISTENCE_SCHEMA = z.strictObject({
  ...DATABASE_KEYS_WITH_TABLE,
  archive: z.boolean().optional(),
  archiveTTL: AGE_SCHEMA.optional(),
  clusterName: z.string().optional(),
});

export type Persistence = z.infer<typeof PERSISTENCE_SCHEMA>;
