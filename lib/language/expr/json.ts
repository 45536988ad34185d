// Between JSON and the language's values, as Go's encoding/json would go.
import { ExactNumber, isRecord, type Json, messageOf } from '../../model/json';
import { parseJson, parseNumber } from '../../model/json-text';
import { LanguageError, UnsupportedError } from '../errors';
import { LIMITS } from '../limits';
import { formatTime, RFC3339_NANO } from '../time-layout';
import { Duration, isDict, isList, sortedEntries, Time, type Value } from './value';

/**
 * `numbers` says whether a whole number becomes an int; Go's JSON reader makes floats of them all. One that a float
 * would round is an int either way.
 */
export function fromData(data: unknown, numbers: 'ints' | 'floats' = 'ints', depth = 0): Value {
  if (typeof data === 'string' || typeof data === 'boolean') return data;
  if (typeof data === 'number') return numbers === 'ints' && Number.isSafeInteger(data) ? BigInt(data) : data;
  if (data instanceof ExactNumber) return data.isInt64 ? BigInt(data.text) : data;
  if (depth > LIMITS.nesting) throw new UnsupportedError(`a value is nested more than ${LIMITS.nesting} levels deep`);
  if (Array.isArray(data)) return data.map((each) => fromData(each, numbers, depth + 1));
  if (!isRecord(data)) return null;
  const present = Object.entries(data).filter(([, each]) => each !== undefined);
  return new Map(present.map(([key, each]) => [key, fromData(each, numbers, depth + 1)]));
}

export function unmarshal(text: string): Value {
  let data: unknown;
  try {
    data = parseJson(text);
  } catch (error) {
    throw new LanguageError(`invalid JSON: ${messageOf(error)}`);
  }
  return fromData(data, 'floats');
}

function finite(value: number): number {
  if (Number.isFinite(value)) return value;
  throw new LanguageError('the result is not a finite number');
}

export function toData(value: Value): Json {
  if (typeof value === 'bigint') return parseNumber(String(value));
  if (typeof value === 'number') return finite(value);
  if (isList(value)) return value.map(toData);
  if (isDict(value)) return Object.fromEntries([...value].map(([key, each]) => [key, toData(each)]));
  if (value instanceof Time) return formatTime(RFC3339_NANO, value);
  return value instanceof Duration ? toData(value.ns) : value;
}

export interface JsonStyle {
  indent?: string;
  /** Leave `<`, `>` and `&` as they are. */
  raw?: boolean;
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function marshal(value: Value, style: JsonStyle = {}, margin = ''): string {
  const { indent = '', raw = false } = style;
  const inner = margin + indent;
  const block = (open: string, parts: readonly string[], close: string): string =>
    indent && parts.length > 0
      ? `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${margin}${close}`
      : open + parts.join(',') + close;

  if (typeof value === 'string') {
    return JSON.stringify(value).replace(raw ? /[\u2028\u2029]/g : /[<>&\u2028\u2029]/g, unicodeEscape);
  }
  if (typeof value === 'bigint' || value instanceof ExactNumber) return String(value);
  if (value instanceof Duration) return String(value.ns);
  if (isList(value)) {
    const elements = value.map((each) => marshal(each, style, inner));
    return block('[', elements, ']');
  }
  if (isDict(value)) {
    const colon = indent ? ': ' : ':';
    const pairs = sortedEntries(value).map(([key, each]) => marshal(key, style) + colon + marshal(each, style, inner));
    return block('{', pairs, '}');
  }
  return JSON.stringify(toData(value));
}

/** What stands in place of a tag: text as it is, anything else as JSON. */
export function render(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof Time ? formatTime(RFC3339_NANO, value) : marshal(value);
}
