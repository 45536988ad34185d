import { sprintf } from '@/lib/language/printf';
import { type Scope, scopeOf } from '@/lib/language/scope';
import { substituteDeep } from '@/lib/language/tags';
import { isRecord } from '@/lib/model/json';
import { parseNumber, stringifyJson } from '@/lib/model/json-text';
import type { IntOrString } from '@/lib/model/pod';
import type { Call, Sequence } from '@/lib/model/template';
import { MAX_NODES } from '../limits';
import { NodeFault } from '../types';
import type { Reader } from './globals';
import { parseVerbatim, sortedJson } from './json-text';

const PREVIEW_LENGTH = 200;

export function wholeNumber(field: string, value: IntOrString): bigint {
  if (!/^[-+]?\d+$/.test(String(value).trim()))
    throw new NodeFault(`${field} must be a whole number, and is '${value}'`);
  return BigInt(String(value).trim());
}

function checkCount(count: number | bigint): void {
  if (count > MAX_NODES) throw new NodeFault(`the loop has ${count} items, and a run may have ${MAX_NODES} nodes`);
}

function sequenceItems({ start = 0, end, count, format }: Sequence): string[] {
  const first = wholeNumber('withSequence.start', start);
  if (end === undefined && count === undefined) throw new NodeFault('withSequence needs an end or a count');
  const length = end === undefined ? wholeNumber('withSequence.count', count ?? 0) : undefined;
  if (length !== undefined && length < 0n)
    throw new NodeFault(`withSequence.count must not be negative, and is ${length}`);
  const span = length ?? wholeNumber('withSequence.end', end ?? 0) - first;
  const size = length ?? (span < 0n ? -span : span) + 1n;
  checkCount(size);
  return Array.from({ length: Number(size) }, (_, i) => {
    const number = String(span < 0n ? first - BigInt(i) : first + BigInt(i));
    return format ? sprintf(format, parseNumber(number)) : number;
  });
}

/** A loop's items, each as JSON text. */
export function expandItems(reader: Reader, call: Call, scope: Scope): string[] {
  const fill = <T>(value: T): T => substituteDeep(value, scope, reader.timeAndRandom(call.name));
  if (call.withItems?.length) return fill(call.withItems).map((item) => sortedJson(item));
  if (!call.withParam) return sequenceItems(fill(call.withSequence ?? {})).map((item) => JSON.stringify(item));
  const text = fill(call.withParam);
  const items = parseVerbatim(text);
  if (items === null) return [];
  if (!Array.isArray(items)) {
    throw new NodeFault(`withParam value could not be parsed as a JSON list: ${text.trim().slice(0, PREVIEW_LENGTH)}`);
  }
  checkCount(items.length);
  return items.map((item) => stringifyJson(item));
}

/**
 * Argo writes an item's field, and an item in a node's name, as JSON less the quotes: a quote or a line break in it
 * stays escaped. Manifests are written around that, and a node's id is a hash of its name.
 */
function escapedText(value: unknown): string {
  return typeof value === 'string' ? stringifyJson(value).slice(1, -1) : stringifyJson(value);
}

export function itemScope(itemJson: string): Scope {
  const item = parseVerbatim(itemJson);
  if (!isRecord(item)) return scopeOf({ item: typeof item === 'string' ? item : itemJson });
  const fields = Object.entries(item).map(([key, value]) => [`item.${key}`, escapedText(value)]);
  return scopeOf({ ...Object.fromEntries(fields), item: sortedJson(item, stringifyJson) });
}

function describeItem(item: unknown): string {
  if (Array.isArray(item)) return `[${item.map(escapedText).join(' ')}]`;
  if (!isRecord(item)) return escapedText(item);
  return Object.entries(item)
    .map(([key, value]) => `${key}:${escapedText(value)}`)
    .sort()
    .join(',');
}

export function itemName(loopName: string, index: number, itemJson: string): string {
  return `${loopName}(${index}:${describeItem(parseVerbatim(itemJson)).replace(/[()]/g, '')})`;
}
