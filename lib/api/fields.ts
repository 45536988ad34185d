import { isRecord } from '../model/json';

/** Argo's `fields` parameter: dotted paths to keep or, after a leading `-`, to drop. A path passes through lists. */
export interface Projection {
  readonly drops: boolean;
  readonly paths: readonly (readonly string[])[];
}

export function parseProjection(text: string | null | undefined, prefix = ''): Projection {
  if (!text) return { drops: true, paths: [] };
  const drops = text.startsWith('-');
  const fields = text.slice(Number(drops)).split(',');
  return { drops, paths: fields.map((field) => field.slice(field.startsWith(prefix) ? prefix.length : 0).split('.')) };
}

export function project<T extends object>(value: T, projection: Projection): Partial<T> {
  return cut(value, projection) as Partial<T>;
}

/** Whether anything at or below the path is kept. */
export function keeps({ drops, paths }: Projection, path: readonly string[]): boolean {
  const along = paths.filter((each) => each.slice(0, path.length).every((key, index) => key === path[index]));
  return drops ? along.every((each) => each.length > path.length) : along.length > 0;
}

function cut(value: unknown, { drops, paths }: Projection): unknown {
  if (drops && paths.length === 0) return value;
  if (Array.isArray(value)) return value.map((each) => cut(each, { drops, paths }));
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).flatMap(([key, inner]) => {
    const below = paths.filter(([first]) => first === key).map((path) => path.slice(1));
    if (below.some((path) => path.length === 0)) return drops ? [] : [[key, inner]];
    if (below.length === 0) return drops ? [[key, inner]] : [];
    return [[key, cut(inner, { drops, paths: below })]];
  });
  return Object.fromEntries(kept);
}
