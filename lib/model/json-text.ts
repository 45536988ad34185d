// JSON in which a number keeps its digits. Use these wherever the text may hold a user's values.
import { isSafeNumber } from 'lossless-json';
import { ExactNumber } from './json';

/** Any number that a double could change matches this. So may text inside a string, which only costs time. */
const LONG_NUMBER = /(?:^|[:,[])\s*(-?\d(?:[\d.]{15,}(?:[eE][-+]?\d+)?|[\d.]*[eE][-+]?\d{3,}))/g;

/** `text` is a number in JSON's syntax. */
export function parseNumber(text: string): number | ExactNumber {
  return isSafeNumber(text) ? Number(text) : new ExactNumber(text);
}

/** The offset just past the string that opens at `start`, or the length of a text in which it never closes. */
export function pastString(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - 1 - backslashes] === '\\') backslashes += 1;
    if (backslashes % 2 === 0) return at + 1;
  }
  return json.length;
}

/** Several times slower than `JSON.parse`. Node 20 shows a reviver no source, so numbers go in as marked strings. */
export function parseWithNumbers(text: string, readNumber: (text: string) => unknown): unknown {
  // Marking would mend some faults, such as a number that stands for a key.
  JSON.parse(text);
  const mark = `exact${Math.random()}:`;
  const token = /"|-?\d[\d.eE+-]*/g;
  let [marked, copied] = ['', 0];
  for (let found = token.exec(text); found; found = token.exec(text)) {
    if (found[0] === '"') token.lastIndex = pastString(text, found.index);
    else [marked, copied] = [`${marked}${text.slice(copied, found.index)}"${mark}${found[0]}"`, token.lastIndex];
  }
  return JSON.parse(marked + text.slice(copied), (_, value: unknown) =>
    typeof value === 'string' && value.startsWith(mark) ? readNumber(value.slice(mark.length)) : value,
  );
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
