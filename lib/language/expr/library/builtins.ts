// expr's own functions over numbers, text, lists, maps and dates.
import { goDurationNs } from '../../duration';
import { LanguageError, quoted } from '../../errors';
import { RFC3339 } from '../../time-layout';
import { parseTime } from '../../time-parse';
import { zoneNamed } from '../../time-zone';
import { marshal } from '../json';
import {
  compare,
  Duration,
  display,
  isDict,
  isList,
  isNumeric,
  type List,
  sortedEntries,
  Time,
  typeName,
  type Value,
  wrapped,
} from '../value';
import { sortedBy } from './predicates';
import { readJson } from './read-json';
import {
  characters,
  distinct,
  fromBase64,
  hasPairs,
  joined,
  now,
  repeated,
  replaced,
  split,
  toBase64,
  trimmed,
  truncated,
} from './shared';
import {
  anything,
  type Builtin,
  contextual,
  count,
  dict,
  type FunctionTable,
  float,
  fn,
  int,
  list,
  optional,
  text,
  variadic,
} from './signature';

const DATE_LAYOUTS = [
  '2006-01-02',
  '15:04:05',
  '2006-01-02 15:04:05',
  RFC3339,
  '02 Jan 06 15:04 MST',
  'Monday, 02-Jan-06 15:04:05 MST',
  'Mon, 02 Jan 2006 15:04:05 MST',
];

function cannotConvert(value: Value, type: string): LanguageError {
  return new LanguageError(`cannot convert ${typeof value === 'string' ? quoted(value) : typeName(value)} to ${type}`);
}

function toInt(value: Value): bigint {
  if (isNumeric(value)) return truncated(value);
  if (value instanceof Duration) return value.ns;
  if (typeof value === 'string' && /^[+-]?\d{1,40}$/.test(value) && wrapped(BigInt(value)) === BigInt(value)) {
    return BigInt(value);
  }
  throw cannotConvert(value, 'an int');
}

function toFloat(value: Value): number {
  if (isNumeric(value)) return Number(value);
  if (typeof value === 'string' && /^[+-]?[\d.][\d.eE+-]*$/.test(value) && Number.isFinite(Number(value))) {
    return Number(value);
  }
  throw cannotConvert(value, 'a float');
}

function length(value: Value): number {
  if (typeof value === 'string') return hasPairs(value) ? characters(value).length : value.length;
  return isDict(value) ? value.size : list(value).length;
}

function flattened(elements: List, into: Value[] = []): Value[] {
  for (const each of elements) {
    if (isList(each)) flattened(each, into);
    else into.push(each);
  }
  return into;
}

function overNumbers(body: (numbers: (bigint | number)[]) => Value): Builtin {
  return variadic([anything], anything, (rest, first) =>
    body(flattened([first, ...rest]).map((each) => (typeof each === 'bigint' ? each : float(each)))),
  );
}

function median(numbers: readonly number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

function get(from: Value, key: Value): Value {
  if (isDict(from)) return from.get(display(key)) ?? null;
  return isList(from) && isNumeric(key) ? (from.at(Number(key)) ?? null) : null;
}

function date(written: string, layout: string | undefined, zoneName = 'UTC'): Value {
  for (const each of layout === undefined ? DATE_LAYOUTS : [layout]) {
    const instant = parseTime(each, written, zoneNamed(zoneName));
    if (instant) return new Time(instant);
  }
  throw cannotConvert(written, 'a date');
}

function bits(apply: (a: bigint, b: bigint) => bigint): Builtin {
  return fn([int, int], (a, b) => wrapped(apply(a, b)));
}

function shift(apply: (value: bigint, places: bigint) => bigint): Builtin {
  return bits((value, places) => {
    if (places < 0n) throw new LanguageError('cannot shift by a negative count');
    return apply(value, places > 64n ? 64n : places);
  });
}

function notNegative(value: Value | undefined): number {
  if (count(value) < 0) throw new LanguageError('the count must not be negative');
  return count(value);
}

export const BUILTINS: FunctionTable = {
  type: fn([anything], typeName),
  int: fn([anything], toInt),
  float: fn([anything], toFloat),
  string: fn([anything], display),
  len: fn([anything], (value) => BigInt(length(value))),
  toJSON: fn([anything], (value) => marshal(value, { indent: '  ' })),
  fromJSON: contextual([text], readJson),
  toBase64: fn([text], toBase64),
  fromBase64: fn([text], fromBase64),

  abs: fn([anything], (value) => (typeof value === 'bigint' ? (value < 0n ? -value : value) : Math.abs(float(value)))),
  ceil: fn([float], Math.ceil),
  floor: fn([float], Math.floor),
  round: fn([float], (value) => Math.sign(value) * Math.round(Math.abs(value))),
  max: overNumbers((numbers) => numbers.reduce<Value>((a, b) => (a === null || compare(a, b) <= 0 ? b : a), null)),
  min: overNumbers((numbers) => numbers.reduce<Value>((a, b) => (a === null || compare(a, b) > 0 ? b : a), null)),
  mean: overNumbers((numbers) => numbers.map(Number).reduce((a, b) => a + b, 0) / (numbers.length || 1)),
  median: overNumbers((numbers) => median(numbers.map(Number))),
  bitand: bits((a, b) => a & b),
  bitor: bits((a, b) => a | b),
  bitxor: bits((a, b) => a ^ b),
  bitnand: bits((a, b) => a & ~b),
  bitnot: fn([int], (value) => ~value),
  bitshl: shift((value, places) => value << places),
  bitshr: shift((value, places) => value >> places),
  bitushr: shift((value, places) => BigInt.asUintN(64, value) >> places),

  trim: fn([text, optional(text)], (s, cutset) => (cutset === undefined ? s.trim() : trimmed(s, cutset))),
  trimPrefix: fn([text, optional(text)], (s, prefix = ' ') => (s.startsWith(prefix) ? s.slice(prefix.length) : s)),
  trimSuffix: fn([text, optional(text)], (s, end = ' ') => (s.endsWith(end) ? s.slice(0, s.length - end.length) : s)),
  upper: fn([text], (s) => s.toUpperCase()),
  lower: fn([text], (s) => s.toLowerCase()),
  split: fn([text, text, optional(count)], (s, separator, most) => split(s, separator, most)),
  splitAfter: fn([text, text, optional(count)], (s, separator, most) =>
    split(s, separator, most).map((part, i, parts) => (i < parts.length - 1 ? part + separator : part)),
  ),
  replace: fn([text, text, text, optional(count)], replaced),
  repeat: fn([text, notNegative], repeated),
  join: fn([list, optional(text)], (parts, separator = '') => joined(parts.map(text), separator)),
  indexOf: fn([text, text], (s, part) => BigInt(s.indexOf(part))),
  lastIndexOf: fn([text, text], (s, part) => BigInt(s.lastIndexOf(part))),
  hasPrefix: fn([text, text], (s, prefix) => s.startsWith(prefix)),
  hasSuffix: fn([text, text], (s, suffix) => s.endsWith(suffix)),

  first: fn([anything], (from) => get(from, 0n)),
  last: fn([anything], (from) => get(from, -1n)),
  get: fn([anything, anything], get),
  take: fn([list, notNegative], (elements, most) => elements.slice(0, most)),
  reverse: fn([list], (elements) => elements.toReversed()),
  uniq: fn([list], distinct),
  flatten: fn([list], (elements) => flattened(elements)),
  concat: variadic([list], list, (rest, first) => [first, ...rest].flat()),
  sort: contextual([list, optional(text)], ({ budget }, elements, order) =>
    sortedBy(budget, elements, (each) => each, order),
  ),
  keys: fn([dict], (map) => sortedEntries(map).map(([key]) => key)),
  values: fn([dict], (map) => sortedEntries(map).map(([, value]) => value)),
  toPairs: fn([dict], sortedEntries),
  fromPairs: fn([list], (pairs) => new Map(pairs.map(list).map(([key, v]) => [display(anything(key)), anything(v)]))),

  now: contextual([], now),
  date: fn([text, optional(text), optional(text)], date),
  duration: fn([text], (written) => {
    const ns = goDurationNs(written);
    if (ns === undefined) throw cannotConvert(written, 'a duration');
    return new Duration(ns);
  }),
  timezone: fn([text], (name) => {
    zoneNamed(name);
    return name;
  }),
};
