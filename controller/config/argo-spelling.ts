// Go reads a config more loosely than our schema does, and ConfigMaps in use rely on that.
import * as z from 'zod';
import type { Path } from '@/lib/language/fault';
import { isRecord, sameData } from '@/lib/model/json';
import { ARGO_KEYS } from './schema';
import { argoOnlyKeysAt } from './unused';

const ARGO_SCHEMA = z.object(ARGO_KEYS);

/** Under Argo's keys, a key matches in any case, an empty text is no setting, and a number may stand for a text. */
export function asArgoReads(value: unknown, schema: unknown = ARGO_SCHEMA, path: Path = []): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault)
    return asArgoReads(value, schema.unwrap(), path);
  if (schema instanceof z.ZodPipe) return asArgoReads(value, schema.in, path);
  if (schema instanceof z.ZodString) return typeof value === 'number' ? String(value) : value;
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    return value.map((each, index) => asArgoReads(each, schema.element, [...path, index]));
  }
  if (!(schema instanceof z.ZodObject) || !isRecord(value)) return value;
  const known = [...Object.keys(schema.shape), ...argoOnlyKeysAt(path)];
  const entries = Object.entries(value).flatMap(([written, inner]) => {
    const key = known.find((each) => each.toLowerCase() === written.toLowerCase() && !(each in value)) ?? written;
    const field: z.ZodType | undefined = Object.hasOwn(schema.shape, key) ? schema.shape[key] : undefined;
    const isBlank = inner === '' || (sameData(inner, {}) && !field?.safeParse({}).success);
    if (inner === null || (isBlank && field?.safeParse(undefined).success)) return [];
    return [[key, field ? asArgoReads(inner, field, [...path, key]) : inner]];
  });
  return Object.fromEntries(entries);
}
