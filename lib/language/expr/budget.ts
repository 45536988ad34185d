import { ExactNumber } from '../../model/json';
import { UnsupportedError } from '../errors';
import { LIMITS } from '../limits';
import { isDict, isList, Time, type Value } from './value';

const CHARACTERS_PER_STEP = 16;
/** A smaller value is measured again sooner than it is looked up. */
const REMEMBERED_COUNT = 32;
/** In scalars: what it takes to build a list or a map, and to write out a time. */
const [LIST_COUNT, MAP_COUNT, TIME_COUNT] = [2, 4, 32];

interface Measure {
  /** Elements, where 16 characters count as one. */
  size: number;
  /** The part of `size` that is long text. */
  text: number;
  /** Elements and keys, the dearer ones counted several times. */
  count: number;
  depth: number;
}

/** Remembered, because a list that holds one list twice, forty times over, is small to make and endless to walk. */
const measures = new WeakMap<object, Measure>();

export function textSize(length: number): number {
  return 1 + Math.floor(length / CHARACTERS_PER_STEP);
}

function scalarSize(value: Value): number {
  if (typeof value === 'string') return textSize(value.length);
  // Its digits are compared one by one.
  return value instanceof ExactNumber ? value.text.length : 1;
}

function measure(value: Value): Measure {
  if (!isList(value) && !isDict(value)) {
    const size = scalarSize(value);
    return { size, text: size - 1, count: value instanceof Time ? TIME_COUNT : 1, depth: 0 };
  }
  const known = measures.get(value);
  if (known) return known;
  const total = { size: 1, text: 0, count: isList(value) ? LIST_COUNT : MAP_COUNT + value.size, depth: 1 };
  for (const each of value.values()) {
    const { size, text, count, depth } = measure(each);
    total.size += size;
    total.text += text;
    total.count += count;
    total.depth = Math.max(total.depth, depth + 1);
  }
  for (const key of isDict(value) ? value.keys() : []) {
    total.size += textSize(key.length) - 1;
    total.text += textSize(key.length) - 1;
  }
  if (total.count >= REMEMBERED_COUNT) measures.set(value, total);
  return total;
}

/** The steps that some work takes for each element of a value, and for each 16 characters. */
export type Rate = readonly [element: number, text: number];

export const READING: Rate = [1, 1];
/** Turning a value into text or into other data. */
export const WRITING: Rate = [5, 4];

export function stepsFor(value: Value, [element, perText]: Rate): number {
  if (typeof value !== 'object') return element + (scalarSize(value) - 1) * perText;
  const { count, text, depth } = measure(value);
  // What lies deep is copied at every level, with its indentation.
  return (count * element + text * perText) * (1 + Math.floor(depth / 16) ** 2);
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

/** Adds up the steps of many budgets. */
export interface Meter {
  steps: number;
}

/** The work left to one evaluation. What is spent depends on the inputs alone, never on a cache or a clock. */
export class Budget {
  spent = 0;

  constructor(
    private readonly meter: Meter = { steps: 0 },
    private readonly limit: number = LIMITS.expressionWork,
  ) {}

  get isSpent(): boolean {
    return this.spent > this.limit;
  }

  spend(steps: number): void {
    this.spent += steps;
    this.meter.steps += steps;
    if (this.isSpent) throw new UnsupportedError(`it takes more than the limit of ${this.limit} steps`);
  }
}
