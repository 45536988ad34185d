import { isRecord } from '../../lib/model/json';

type Path = readonly string[];
type Entry = readonly [key: string, value: unknown];

const slip = (text: string): string => text.slice(0, -3) + text.slice(-2);

/** What takes the place of one field or element. */
const CHANGES: Readonly<Record<string, (entry: Entry) => Entry[]>> = {
  removed: () => [],
  misspelt: ([key, value]) => [[slip(key), value]],
  emptied: ([key, value]) => [[key, typeof value === 'object' ? emptyLike(value) : '']],
  repeated: (entry) => [entry, entry],
  reordered: ([key, value]) => [[key, Array.isArray(value) ? value.toReversed() : value]],
  retyped: ([key, value]) => [[key, typeof value === 'string' ? 7 : 'seven']],
  altered: ([key, value]) => [[key, altered(value)]],
  'made a variable': ([key]) => [[key, '{{workflow.name}}']],
};

function emptyLike(value: unknown): unknown {
  return Array.isArray(value) ? [] : {};
}

function altered(value: unknown): unknown {
  if (typeof value === 'string') return slip(value);
  if (typeof value === 'number') return -value;
  return typeof value === 'boolean' ? !value : value;
}

function entriesOf(value: unknown): Entry[] {
  return Array.isArray(value) || isRecord(value) ? Object.entries(value) : [];
}

function pathsIn(value: unknown): Path[] {
  return entriesOf(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])]);
}

function changedAt(value: unknown, [first, ...rest]: Path, change: (entry: Entry) => Entry[]): unknown {
  const entries = entriesOf(value).flatMap((entry): Entry[] => {
    if (entry[0] !== first) return [entry];
    return rest.length === 0 ? change(entry) : [[entry[0], changedAt(entry[1], rest, change)]];
  });
  return Array.isArray(value) ? entries.map(([, each]) => each) : Object.fromEntries(entries);
}

/** A copy with one change to its spec, which the two numbers choose. */
export function mutated(manifest: unknown, where: number, how: number): { manifest: unknown; change: string } {
  const paths = pathsIn(manifest).filter(([first]) => first === 'spec');
  const path = paths[where % paths.length] ?? [];
  const results = Object.entries(CHANGES)
    .map(([name, change]) => ({ manifest: changedAt(manifest, path, change), change: `${path.join('.')} ${name}` }))
    .filter((result) => JSON.stringify(result.manifest) !== JSON.stringify(manifest));
  return results[how % results.length] ?? { manifest, change: 'unchanged' };
}
