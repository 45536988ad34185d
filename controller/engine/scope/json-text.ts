// Loop items and gathered outputs pass through JSON. Numbers keep their digits: a long id must not be rounded.
import { isLosslessNumber, parse, stringify } from 'lossless-json';
import { isRecord } from '@/lib/model/json';

/** `undefined` if the text is not JSON. */
export function parseExact(text: string): unknown {
  try {
    return parse(text, null, { onDuplicateKey: ({ newValue }) => newValue });
  } catch {
    return undefined;
  }
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !isLosslessNumber(value);
}

export function exactJson(value: unknown): string {
  return stringify(value) ?? 'null';
}

/** With a map's keys in order, as Go writes maps. What is inside it is sorted too, unless `inner` writes that. */
export function sortedJson(value: unknown, inner: (each: unknown) => string = sortedJson): string {
  if (Array.isArray(value)) return `[${value.map((each) => inner(each)).join(',')}]`;
  if (!isMap(value)) return exactJson(value);
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${inner(value[key])}`);
  return `{${members.join(',')}}`;
}
