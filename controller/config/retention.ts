import * as z from 'zod';
import { goDurationNs, MILLISECOND_NS } from '@/lib/language/duration';
import { DAY_MS } from '@/lib/model/time';

function ageMs(text: string): number | undefined {
  if (text === '') return 0;
  if (/^\d+d$/.test(text)) return Number.parseInt(text, 10) * DAY_MS;
  const ns = goDurationNs(text);
  return ns === undefined || ns < 0n ? undefined : Number(ns / MILLISECOND_NS);
}

/** Gives milliseconds. Zero or an empty text means no limit, as it does in Argo. */
export const AGE_SCHEMA = z
  .union([z.string(), z.literal(0)])
  .transform((age) => ageMs(String(age)))
  .pipe(z.number('expected an age such as 30d, 12h or 90s'));

const COUNT = z.int().nonnegative().optional();

/** Argo's `retentionPolicy`: how many objects of each final phase to keep. */
export const RETENTION_POLICY_SCHEMA = z.strictObject({ completed: COUNT, failed: COUNT, errored: COUNT });

/** Our `retention`: which ended runs to keep at all. */
export const RETENTION_SCHEMA = z.strictObject({
  maxAge: AGE_SCHEMA.optional(),
  maxRuns: z.int().positive().optional(),
});

export interface RetentionSettings {
  readonly retention?: z.infer<typeof RETENTION_SCHEMA>;
  readonly retentionPolicy?: z.infer<typeof RETENTION_POLICY_SCHEMA>;
  readonly persistence?: { readonly archiveTTL?: number };
}
