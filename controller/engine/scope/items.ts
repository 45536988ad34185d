import { sprintf } from '@/lib/language/printf';
import { type Scope, scopeOf } from '@/lib/language/scope';
import { substituteDeep } from '@/lib/language/tags';
import type { IntOrString } from '@/lib/model/pod';
import type { Call, Sequence } from '@/lib/model/template';
import { MAX_NODES } from '../limits';
import { NodeFault } from '../types';
import type { Reader } from './globals';
import { exactJson, isMap, parseExact, sortedJson } from './json-text';
import type { Values } from './lazy';

const PREVIEW_LENGTH = 200;

export function wholeNumber(field: string, value: IntOrString): number {
  if (!/^[-+]?\d+$/.test(String(value).trim()))
    throw new NodeFault(`${field} must be a whole number, and is '${value}'`);
  return Number(value);
}

function checkCount(count: number): void {
  if (count > MAX_NODES) throw new NodeFault(`the loop has ${count} items, and a run may have ${MAX_NODES} nodes`);
}

function sequenceItems({ start = 0, end, count, format }: Sequence): string[] {
  const first = wholeNumber('withSequence.start', start);
  if (end === undefined && count === undefined) throw new NodeFault('withSequence needs an end or a count');
  const length = end === undefined ? wholeNumber('withSequence.count', count ?? 0) : undefined;
  if (length !== undefined && length < 0)
    throw new NodeFault(`withSequence.count must not be negative, and is ${length}`);
  const span = length ?? wholeNumber('withSequence.end', end ?? 0) - first;
  const size = length ?? Math.abs(span) + 1;
  checkCount(size);
  return Array.from({ length: size }, (_, i) => {
    const number = span < 0 ? first - i : first + i;
    return format ? sprintf(format, number) : String(number);
  });
}

/** A loop's items, each as JSON text. */
export function expandItems(reader: Reader, call: Call, scope: Scope): string[] {
  const fill = <T>(value: T): T => substituteDeep(value, scope, reader.chance(call.name));
  if (call.withItems?.length) return fill(call.withItems).map(sortedJson);
  if (!call.withParam) return sequenceItems(fill(call.withSequence ?? {})).map((item) => JSON.stringify(item));
  const text = fill(call.withParam);
  const items = parseExact(text);
  if (items === null) return [];
  if (!Array.isArray(items)) {
    throw new NodeFault(`withParam value could not be parsed as a JSON list: ${text.trim().slice(0, PREVIEW_LENGTH)}`);
  }
  checkCount(items.length);
  return items.map(exactJson);
}

function plainText(value: unknown): string {
  return typeof value === 'string' ? value : exactJson(value);
}

export function itemScope(itemJson: string): Scope {
  const item = parseExact(itemJson);
  const values: Values = { item: isMap(item) ? sortedJson(item) : plainText(item) };
  if (isMap(item)) for (const [key, value] of Object.entries(item)) values[`item.${key}`] = plainText(value);
  return scopeOf(values);
}

/** In a node's name Argo writes text as JSON, less the quotes. The id is a hash of the name, so this must match. */
function nameText(value: unknown): string {
  return typeof value === 'string' ? exactJson(value).slice(1, -1) : exactJson(value);
}

function describeItem(item: unknown): string {
  if (Array.isArray(item)) return `[${item.map(nameText).join(' ')}]`;
  if (!isMap(item)) return nameText(item);
  return Object.entries(item)
    .map(([key, value]) => `${key}:${nameText(value)}`)
    .sort()
    .join(',');
}

export function itemName(loopName: string, index: number, itemJson: string): string {
  return `${loopName}(${index}:${describeItem(parseExact(itemJson)).replace(/[()]/g, '')})`;
}
