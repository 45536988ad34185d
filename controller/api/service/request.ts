import type { z } from 'zod';
import { HeadwayError } from '@/lib/model/errors';

/** Checks what came from outside, and names each field that is wrong. */
export function parseRequest<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'the request'}: ${message}`);
  throw new HeadwayError('Invalid', faults.join('; '));
}
