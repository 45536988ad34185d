import { ExactNumber } from '../model/json';
import { LIMITS } from './limits';

export interface Size {
  /** Lists, maps and scalars. */
  values: number;
  /** Characters of its texts and keys. */
  length: number;
  depth: number;
}

/** It stops counting past `mostValues` or the limit on nesting, so data that holds itself is safe to give it. */
export function sizeOf(data: unknown, mostValues: number): Size {
  const size = { values: 0, length: 0, depth: 0 };
  const visit = (value: unknown, depth: number): void => {
    size.values += 1;
    if (typeof value === 'string') size.length += value.length;
    if (typeof value !== 'object' || value === null || value instanceof ExactNumber) return;
    size.depth = Math.max(size.depth, depth);
    if (size.values > mostValues || size.depth > LIMITS.nesting) return;
    if (Array.isArray(value)) for (const each of value) visit(each, depth + 1);
    else {
      for (const key of Object.keys(value)) {
        size.length += key.length;
        visit(Reflect.get(value, key), depth + 1);
      }
    }
  };
  visit(data, 0);
  return size;
}

export const TOO_DEEP = `it is nested more than ${LIMITS.nesting} levels deep`;

/** The limit that it passes, in words. */
export function excessOf(data: unknown, most: Pick<Size, 'values' | 'length'>): string | undefined {
  const { values, length, depth } = sizeOf(data, most.values);
  if (depth > LIMITS.nesting) return TOO_DEEP;
  if (values > most.values) return `it has more than the limit of ${most.values} values`;
  return length > most.length ? `it has more than the limit of ${most.length} characters` : undefined;
}
