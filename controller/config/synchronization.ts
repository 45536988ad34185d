import * as z from 'zod';
import { DATABASE_KEYS, TABLE_NAME } from './database';

const SECONDS = z.int().positive();

/** Argo's `synchronization`. */
export const SYNCHRONIZATION_SCHEMA = z.strictObject({
  ...DATABASE_KEYS,
  controllerName: z.string().max(64).default(''),
  enableAPI: z.boolean().optional(),
  skipMigration: z.boolean().optional(),
  limitTableName: TABLE_NAME,
  stateTableName: TABLE_NAME,
  controllerTableName: TABLE_NAME,
  pollSeconds: SECONDS.default(5),
  heartbeatSeconds: SECONDS.default(60),
  // Argo's docs say 300. Its code has 600, and a lock must not be taken from a controller that it would call alive.
  inactiveControllerSeconds: SECONDS.default(600),
});

export type SynchronizationSettings = z.infer<typeof SYNCHRONIZATION_SCHEMA>;
