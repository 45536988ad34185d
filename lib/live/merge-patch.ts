import { isRecord, sameData } from '../model/json';

/** A JSON merge patch (RFC 7386): `null` removes a field, and an array is replaced whole. */
export type MergePatch = Readonly<Record<string, unknown>>;

/** Nothing when the two are the same. Parts that kept their identity are not looked into. */
export function diff(before: object, after: object): MergePatch | undefined {
  if (before === after) return undefined;
  const old = new Map<string, unknown>(Object.entries(before));
  const fields: [string, unknown][] = [];
  for (const [key, value] of Object.entries(after)) {
    const change = diffField(old.get(key), value);
    if (change !== undefined) fields.push([key, change]);
    old.delete(key);
  }
  for (const [key, value] of old) if (value !== undefined) fields.push([key, null]);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

function diffField(before: unknown, after: unknown): unknown {
  if (isRecord(before) && isRecord(after)) return diff(before, after);
  return sameData(before, after) ? undefined : (after ?? null);
}

/** Parts that the patch leaves alone keep their identity. */
export function applyPatch<T extends object>(before: T | undefined, patch: MergePatch): T {
  const fields = new Map<string, unknown>(Object.entries(before ?? {}));
  for (const [key, value] of Object.entries(patch)) {
    const old = fields.get(key);
    if (value === null) fields.delete(key);
    else fields.set(key, isRecord(value) && isRecord(old) ? applyPatch(old, value) : value);
  }
  return Object.fromEntries(fields) as T;
}
