// The values of the expression language. Go tells ints from floats, so an int is a bigint and a float a number.
// A number from JSON that neither can hold stays an ExactNumber, and is a float to whatever computes with it.
import { compareNumber } from 'lossless-json';
import { ExactNumber } from '../../model/json';
import { formatDuration } from '../duration';
import { LanguageError } from '../errors';
import { formatTime } from '../time-layout';
import type { Instant, Zone } from '../time-zone';

export class Time implements Instant {
  readonly ns: bigint;
  readonly zone: Zone;

  constructor({ ns, zone }: Instant) {
    this.ns = ns;
    this.zone = zone;
  }
}

export class Duration {
  constructor(readonly ns: bigint) {}
}

export type List = readonly Value[];
export type Dict = ReadonlyMap<string, Value>;
export type Numeric = bigint | number | ExactNumber;
export type Value = null | boolean | string | Numeric | List | Dict | Time | Duration;

export function isList(value: Value | undefined): value is List {
  return Array.isArray(value);
}

export function isDict(value: Value | undefined): value is Dict {
  return value instanceof Map;
}

export function isNumeric(value: Value | undefined): value is Numeric {
  return typeof value === 'bigint' || typeof value === 'number' || value instanceof ExactNumber;
}

/** Ints are 64 bits wide, and wrap. */
export function wrapped(value: bigint): bigint {
  return BigInt.asIntN(64, value);
}

export function typeName(value: Value): string {
  if (value === null) return 'nil';
  if (isList(value)) return 'array';
  if (isDict(value)) return 'map';
  if (value instanceof Time) return 'time.Time';
  if (value instanceof Duration) return 'time.Duration';
  if (typeof value === 'bigint') return 'int';
  if (isNumeric(value)) return 'float';
  return typeof value === 'string' ? 'string' : 'bool';
}

/** Go's maps have no order; it prints them by key, and so do we wherever order shows. */
export function sortedEntries(dict: Dict): [string, Value][] {
  return [...dict].sort(([a], [b]) => (a < b ? -1 : 1));
}

export function equal(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a instanceof ExactNumber && b instanceof ExactNumber) return compareNumber(a.text, b.text) === 0;
  if (isNumeric(a) && isNumeric(b)) return typeof a !== typeof b && Number(a) === Number(b);
  if (isList(a) && isList(b)) return a.length === b.length && a.every((each, i) => equal(each, b[i] ?? null));
  if (isDict(a) && isDict(b)) {
    return a.size === b.size && [...a].every(([key, each]) => b.has(key) && equal(each, b.get(key) ?? null));
  }
  if (a instanceof Time && b instanceof Time) return a.ns === b.ns;
  return a instanceof Duration && b instanceof Duration && a.ns === b.ns;
}

function order<T>(a: T, b: T): number {
  if (a < b) return -1;
  return a > b ? 1 : 0;
}

export function compare(a: Value, b: Value): number {
  if (a instanceof ExactNumber && b instanceof ExactNumber) return compareNumber(a.text, b.text);
  if (isNumeric(a) && isNumeric(b)) return order(a, b);
  if (typeof a === 'string' && typeof b === 'string') return order(a, b);
  if (a instanceof Time && b instanceof Time) return order(a.ns, b.ns);
  if (a instanceof Duration && b instanceof Duration) return order(a.ns, b.ns);
  const hint = typeof a === 'string' || typeof b === 'string' ? '; asInt() turns text into a number' : '';
  throw new LanguageError(`cannot compare ${typeName(a)} with ${typeName(b)}${hint}`);
}

/** Go's `%v` for a float: the shortest digits, with an exponent from 1e6 up and below 1e-4. */
export function floatText(value: number, exponentFrom = 6): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? '+Inf' : '-Inf';
  const [digits = '', exponent = ''] = value.toExponential().split('e');
  if (Number(exponent) >= -4 && Number(exponent) < exponentFrom) return String(value);
  return `${digits}e${exponent.charAt(0)}${exponent.slice(1).padStart(2, '0')}`;
}

/** Go's `%v`. */
export function display(value: Value): string {
  if (value === null) return '<nil>';
  if (typeof value === 'number') return floatText(value);
  if (isList(value)) return `[${value.map(display).join(' ')}]`;
  if (isDict(value)) {
    const pairs = sortedEntries(value).map(([key, each]) => `${key}:${display(each)}`);
    return `map[${pairs.join(' ')}]`;
  }
  if (value instanceof Time) return formatTime('2006-01-02 15:04:05.999999999 -0700 MST', value);
  if (value instanceof Duration) return formatDuration(value.ns);
  return String(value);
}
