// Loop items and aggregated outputs pass through JSON, and are text afterwards, so even `1.10` must stay as it is.
import { ExactNumber, isRecord } from '@/lib/model/json';
import { parseWithNumbers, stringifyJson } from '@/lib/model/json-text';

const MAY_CHANGE = /\d[.eE]|\d{16}|-0/;

/** `undefined` if the text is not JSON. */
export function parseVerbatim(text: string): unknown {
  try {
    return MAY_CHANGE.test(text) ? parseWithNumbers(text, (number) => new ExactNumber(number)) : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** With a map's keys in order, as Go writes maps. What is inside it is sorted too, unless `inner` writes that. */
export function sortedJson(value: unknown, inner: (each: unknown) => string = sortedJson): string {
  if (Array.isArray(value)) return `[${value.map((each) => inner(each)).join(',')}]`;
  if (!isRecord(value)) return stringifyJson(value ?? null);
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${inner(value[key])}`);
  return `{${members.join(',')}}`;
}
