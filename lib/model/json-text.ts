// JSON in which a number keeps its digits. Use these wherever the text may hold a user's values.
import { isSafeNumber, parse } from 'lossless-json';
import { ExactNumber } from './json';

/** Any number that a double could change matches this. So may text inside a string, which only costs time. */
const LONG_NUMBER = /(?:^|[:,[])\s*(-?\d(?:[\d.]{15,}(?:[eE][-+]?\d+)?|[\d.]*[eE][-+]?\d{3,}))/g;

/** `text` is a number in JSON's syntax. */
export function parseNumber(text: string): number | ExactNumber {
  return isSafeNumber(text) ? Number(text) : new ExactNumber(text);
}

/** Many times slower than `JSON.parse`. */
export function parseWithNumbers(text: string, readNumber: (text: string) => unknown): unknown {
  return parse(text, null, { parseNumber: readNumber, onDuplicateKey: ({ newValue }) => newValue });
}

export function parseJson<T = unknown>(text: string): T {
  const value: T = JSON.parse(text);
  for (const [, number = ''] of text.matchAll(LONG_NUMBER)) {
    if (!isSafeNumber(number)) return parseWithNumbers(text, parseNumber) as T;
  }
  return value;
}

interface StringifyOptions {
  readonly indent?: number;
  /** For a reader that would round some numbers: those are written as strings. */
  readonly quotes?: (number: ExactNumber) => boolean;
}

export function stringifyJson(value: unknown, { indent, quotes }: StringifyOptions = {}): string {
  const before = ExactNumber.timesSerialized;
  const text = JSON.stringify(value, null, indent);
  if (ExactNumber.timesSerialized === before) return text;
  // Node 20 has no JSON.rawJSON, so each is written as a marked string, which then loses its mark and its quotes.
  let mark = 'exact';
  while (text.includes(mark)) mark += Math.random().toString(36).slice(2);
  function marked(this: Record<string, unknown>, key: string, serialized: unknown): unknown {
    const original = this[key];
    return original instanceof ExactNumber && !quotes?.(original) ? mark + original.text : serialized;
  }
  return JSON.stringify(value, marked, indent).replace(new RegExp(`"${mark}([^"]+)"`, 'g'), '$1');
}
