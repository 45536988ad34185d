// How dotted names in a Scope appear to an expression, which sees nested maps.
import { isRecord, type Json } from '../../model/json';
import type { Scope } from '../scope';
import { RFC3339 } from '../time-layout';
import { parseTime } from '../time-parse';
import { fromData, render } from './json';
import { isDict, Time, type Value } from './value';

/** Argo hands these over as text, whatever they hold. */
const TEXT_ROOTS = new Set(['item', 'retries', 'lastRetry']);
/** Their keys may have dots. */
const FLAT_MAP = /\.(?:labels|annotations)$/;
/** Names longer than this are never a Scope's own, so the search for a prefix starts here. */
const MAX_NAME_LENGTH = 16;

function descend(data: Json, keys: readonly string[]): Json | undefined {
  let current: Json | undefined = data;
  for (const key of keys) {
    if (!isRecord(current) || !Object.hasOwn(current, key)) return undefined;
    current = (current as Record<string, Json | undefined>)[key];
  }
  return current;
}

/** The variable of exactly this name, or else a field inside the structured variable with the longest name. */
export function lookUp(scope: Scope, keys: readonly string[]): Json | undefined {
  const exact = scope.value(keys.join('.'));
  if (exact !== undefined) return exact;
  for (let length = Math.min(keys.length - 1, MAX_NAME_LENGTH); length > 0; length--) {
    const outer = scope.value(keys.slice(0, length).join('.'));
    if (outer === undefined) continue;
    const rest = keys.slice(length);
    const nested = descend(outer, rest);
    return nested === undefined ? descend(outer, [rest.join('.')]) : nested;
  }
  return undefined;
}

function asText(value: Value): Value {
  return isDict(value) ? new Map([...value].map(([key, each]) => [key, render(each)])) : render(value);
}

function converted(name: string, data: Json): Value {
  const value = fromData(data);
  if (value === null) return null;
  if (TEXT_ROOTS.has(name)) return asText(value);
  if (TEXT_ROOTS.has(name.split('.', 1)[0] ?? '')) return render(value);
  if (name !== 'cronworkflow.lastScheduledTime' || typeof value !== 'string') return value;
  const instant = parseTime(RFC3339, value);
  return instant ? new Time(instant) : value;
}

function wholeMap(scope: Scope, prefix: string, names: readonly string[]): Value {
  const groups = new Map<string, string[]>();
  for (const name of names) {
    const rest = name.slice(prefix.length + 1);
    const key = FLAT_MAP.test(prefix) ? rest : (rest.split('.', 1)[0] ?? rest);
    const inner = groups.get(key) ?? [];
    if (key !== rest) inner.push(name);
    groups.set(key, inner);
  }
  return new Map(
    [...groups].map(([key, inner]) => {
      const name = `${prefix}.${key}`;
      return [key, inner.length > 0 ? wholeMap(scope, name, inner) : converted(name, scope.value(name) ?? null)];
    }),
  );
}

/**
 * `undefined` if there is no such variable. `inputs.parameters` and its like, and an `item` with fields, are JSON
 * text to a simple tag, but maps to an expression.
 */
export function readVariable(scope: Scope, keys: readonly string[]): Value | undefined {
  const name = keys.join('.');
  const data = lookUp(scope, keys);
  if (data === undefined || (typeof data === 'string' && (keys.at(-1) === 'parameters' || name === 'item'))) {
    const names = scope.names(name);
    if (names.length > 0) return wholeMap(scope, name, names);
  }
  return data === undefined ? undefined : converted(name, data);
}

export function hasVariable(scope: Scope, keys: readonly string[]): boolean {
  return lookUp(scope, keys) !== undefined || scope.names(keys.join('.')).length > 0;
}
