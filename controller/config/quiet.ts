// Apart from the schema, so that reading it does not load zod.
import type { Config } from './schema';

const DEFAULT_QUIET_SECONDS = 1800;

/** A step with no output and no progress for this long may be stalled. */
export function quietMsOf({ attention }: Config): number {
  return (attention?.quietAfterSeconds ?? DEFAULT_QUIET_SECONDS) * 1000;
}
