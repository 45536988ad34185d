// Sprig changes a map in place. Ours are values, so `set`, `unset` and `merge` only give the changed copy.
import { LanguageError } from '../../../errors';
import { type Dict, display, equal, isDict, type List, sortedEntries, typeName, type Value } from '../../value';
import { distinct } from '../shared';
import {
  anything,
  type Builtin,
  bool,
  count,
  dict,
  type FunctionTable,
  fn,
  list,
  optional,
  text,
  variadic,
} from '../signature';
import { isEmpty, looseInt } from './casts';

const GO_KINDS: Readonly<Record<string, string>> = {
  nil: 'invalid',
  float: 'float64',
  array: 'slice',
  'time.Time': 'struct',
  'time.Duration': 'int64',
};
const GO_TYPES: Readonly<Record<string, string>> = {
  nil: '<nil>',
  float: 'float64',
  array: '[]interface {}',
  map: 'map[string]interface {}',
};

function kindOf(value: Value): string {
  return GO_KINDS[typeName(value)] ?? typeName(value);
}

function typeOf(value: Value): string {
  return GO_TYPES[typeName(value)] ?? typeName(value);
}

function chunks(size: number, elements: List): List {
  if (size < 1) throw new LanguageError('the size must be at least 1');
  return Array.from({ length: Math.ceil(elements.length / size) }, (_, i) => elements.slice(i * size, (i + 1) * size));
}

function slice(elements: List, from = 0n, to = BigInt(elements.length)): Value {
  if (elements.length === 0) return null;
  if (from < 0n || from > to || to > elements.length) throw new LanguageError('the bounds are out of range');
  return elements.slice(Number(from), Number(to));
}

function pairs(values: List): Dict {
  const keys = values.filter((_, index) => index % 2 === 0);
  return new Map(
    keys.map((key, index) => [display(key), index * 2 + 1 < values.length ? (values[index * 2 + 1] ?? null) : '']),
  );
}

function merged(into: Dict, sources: readonly Dict[], overwrites: boolean): Dict {
  const result = new Map(into);
  for (const [key, value] of sources.flatMap((source) => [...source])) {
    const old = result.get(key) ?? null;
    if (isDict(old) && isDict(value)) result.set(key, merged(old, [value], overwrites));
    else if (overwrites || isEmpty(old)) result.set(key, value);
  }
  return result;
}

/** Keys, then a fallback, then the map. */
function dig(args: List): Value {
  if (args.length < 3) throw new LanguageError('it needs at least a key, a default and a map');
  let current = args.at(-1);
  for (const key of args.slice(0, -2)) {
    current = dict(current).get(text(key));
    if (current === undefined) break;
  }
  return current === undefined ? (args.at(-2) ?? null) : current;
}

function keeping(wanted: boolean): Builtin {
  return variadic([dict], text, (keys, map) => {
    const named = new Set(keys);
    return new Map([...map].filter(([key]) => named.has(key) === wanted));
  });
}

const listOf = variadic([], anything, (elements) => elements);
const append = fn([list, anything], (elements, last) => [...elements, last]);
const typeIs = fn([text, anything], (name, value) => typeOf(value) === name);

export const COLLECTIONS: FunctionTable = {
  list: listOf,
  tuple: listOf,
  append,
  push: append,
  prepend: fn([list, anything], (elements, first) => [first, ...elements]),
  first: fn([list], (elements) => elements.at(0) ?? null),
  last: fn([list], (elements) => elements.at(-1) ?? null),
  rest: fn([list], (elements) => (elements.length > 0 ? elements.slice(1) : null)),
  initial: fn([list], (elements) => (elements.length > 0 ? elements.slice(0, -1) : null)),
  reverse: fn([list], (elements) => elements.toReversed()),
  uniq: fn([list], distinct),
  compact: fn([list], (elements) => elements.filter((each) => !isEmpty(each))),
  without: variadic([list], anything, (unwanted, all) => all.filter((a) => !unwanted.some((b) => equal(a, b)))),
  has: fn([anything, anything], (needle, within) => list(within ?? []).some((each) => equal(each, needle))),
  slice: fn([list, optional(looseInt), optional(looseInt)], slice),
  concat: variadic([], list, (lists) => lists.flat()),
  chunk: fn([count, list], chunks),

  dict: variadic([], anything, pairs),
  get: fn([dict, text], (map, key) => (map.has(key) ? (map.get(key) ?? null) : '')),
  set: fn([dict, text, anything], (map, key, value) => new Map(map).set(key, value)),
  unset: keeping(false),
  omit: keeping(false),
  pick: keeping(true),
  hasKey: fn([dict, text], (map, key) => map.has(key)),
  pluck: variadic([text], dict, (maps, key) => maps.map((map) => map.get(key)).filter((each) => each !== undefined)),
  keys: variadic([], dict, (maps) => maps.flatMap(sortedEntries).map(([key]) => key)),
  values: fn([dict], (map) => sortedEntries(map).map(([, value]) => value)),
  merge: variadic([dict], dict, (sources, into) => merged(into, sources, false)),
  mergeOverwrite: variadic([dict], dict, (sources, into) => merged(into, sources, true)),
  dig: variadic([], anything, dig),
  deepCopy: fn([anything], (value) => value),
  deepEqual: fn([anything, anything], (a, b) => typeName(a) === typeName(b) && equal(a, b)),

  default: variadic([anything], anything, ([given = null], fallback) => (isEmpty(given) ? fallback : given)),
  empty: fn([anything], isEmpty),
  coalesce: variadic([], anything, (values) => values.find((each) => !isEmpty(each)) ?? null),
  all: variadic([], anything, (values) => !values.some(isEmpty)),
  any: variadic([], anything, (values) => !values.every(isEmpty)),
  ternary: fn([anything, anything, bool], (yes, no, test) => (test ? yes : no)),
  kindOf: fn([anything], kindOf),
  kindIs: fn([text, anything], (name, value) => kindOf(value) === name),
  typeOf: fn([anything], typeOf),
  typeIs,
  typeIsLike: typeIs,
  fail: fn([text], (message) => {
    throw new LanguageError(message);
  }),
};
