import { UnsupportedError } from '../errors';
import { LIMITS } from '../limits';
import { isDict, isList, type Value } from './value';

const CHARACTERS_PER_STEP = 16;

interface Measure {
  size: number;
  depth: number;
}

/** Remembered, because a list that holds one list twice, forty times over, is small to make and endless to walk. */
const measures = new WeakMap<object, Measure>();

export function textSize(length: number): number {
  return 1 + Math.floor(length / CHARACTERS_PER_STEP);
}

function measure(value: Value): Measure {
  if (!isList(value) && !isDict(value)) return { size: sizeOf(value), depth: 0 };
  const known = measures.get(value);
  if (known) return known;
  const total = { size: 1, depth: 1 };
  for (const each of value.values()) {
    const { size, depth } = measure(each);
    total.size += size;
    total.depth = Math.max(total.depth, depth + 1);
  }
  if (isDict(value)) for (const key of value.keys()) total.size += textSize(key.length) - 1;
  measures.set(value, total);
  return total;
}

export function sizeOf(value: Value): number {
  if (typeof value === 'string') return textSize(value.length);
  return isList(value) || isDict(value) ? measure(value).size : 1;
}

/** Call this before making something whose size the caller chose. */
export function checkSize(size: number): void {
  if (size > LIMITS.valueSize) {
    throw new UnsupportedError(`a value would pass the limit of ${LIMITS.valueSize} elements or 16 MB of text`);
  }
}

/** Every new value passes through this, so any walk over a value is bounded. */
export function bounded<T extends Value>(value: T): T {
  const { size, depth } = measure(value);
  checkSize(size);
  if (depth > LIMITS.nesting) throw new UnsupportedError(`a value is nested more than ${LIMITS.nesting} levels deep`);
  return value;
}

/** The work left to one evaluation. */
export class Budget {
  private left: number = LIMITS.expressionWork;

  spend(steps: number): void {
    this.left -= steps;
    if (this.left < 0) throw new UnsupportedError(`it takes more than the limit of ${LIMITS.expressionWork} steps`);
  }
}
