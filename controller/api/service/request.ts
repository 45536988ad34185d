import * as z from 'zod';
import { HeadwayError } from '@/lib/model/errors';

/** Checks what came from outside, and names each field that is wrong. */
export function parseRequest<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'the request'}: ${message}`);
  throw new HeadwayError('Invalid', faults.join('; '));
}

/** Python's clients send `True`, and Go's server also takes `t` and `1`. */
const FLAG = z.stringbool({ truthy: ['true', 't', '1'], falsy: ['false', 'f', '0'], error: 'use true or false' });

/** A boolean of a query string. */
export function isSet(query: Readonly<Record<string, string | undefined>>, name: string): boolean {
  return parseRequest(z.object({ [name]: FLAG.optional() }), query)[name] ?? false;
}
