// JSON of tens of megabytes, which one native call would take seconds over. Large values are taken apart, and the
// native calls get their members.
import type { Work } from '@/lib/base/work';
import { isRecord } from '@/lib/model/json';
import { parseJson, stringifyJson } from '@/lib/model/json-text';

const SMALL_VALUES = 2000;
const CHARACTERS_PER_VALUE = 64;
const CHUNK_LENGTH = 64 * 1024;
/** A run's nodes are never deeper in a document, and each level that is taken apart is read once more. */
const MAX_PARSED_DEPTH = 3;

function roomAfter(value: unknown, room: number): number {
  if (typeof value === 'string') return room - 1 - value.length / CHARACTERS_PER_VALUE;
  let left = room - 1;
  if (typeof value !== 'object' || value === null) return left;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    left = roomAfter(member, left);
    if (left < 0) break;
  }
  return left;
}

/** Whether encoding it takes no more than a millisecond or two. */
export function isSmall(value: unknown): boolean {
  return roomAfter(value, SMALL_VALUES) >= 0;
}

function* write(value: unknown, add: (text: string) => void): Work {
  const isList = Array.isArray(value);
  if (!(isList || isRecord(value)) || isSmall(value)) return add(stringifyJson(value ?? null));
  yield;
  const members = value as Record<string | number, unknown>;
  let separator = '';
  add(isList ? '[' : '{');
  for (const key of isList ? value.keys() : Object.keys(members)) {
    if (!isList && members[key] === undefined) continue;
    add(isList ? separator : `${separator}${JSON.stringify(key)}:`);
    separator = ',';
    yield* write(members[key], add);
    yield;
  }
  add(isList ? ']' : '}');
}

/** What `stringifyJson` gives for plain data, as UTF-8. */
export function* jsonChunks(value: unknown): Work<Buffer[]> {
  const chunks: Buffer[] = [];
  let text = '';
  yield* write(value, (more) => {
    if (text.length >= CHUNK_LENGTH) {
      chunks.push(Buffer.from(text));
      text = '';
    }
    text += more;
  });
  return [...chunks, Buffer.from(text)];
}

function endOfString(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at += 1) {
    if (text[at] === '"') return at;
    if (text[at] === '\\') at += 1;
  }
  return text.length;
}

/** The texts of the members of a list or an object. Short ones come several together, with their commas. */
function* membersOf(text: string): Work<string[]> {
  const parts: string[] = [];
  let [partStart, memberStart, depth, pauseAt] = [1, 1, 0, CHUNK_LENGTH];
  for (let at = 1; at < text.length; at += 1) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (at === text.length - 1 || (character === ',' && depth === 0)) {
      if (at - memberStart > CHUNK_LENGTH && memberStart > partStart) {
        parts.push(text.slice(partStart, memberStart - 1));
        partStart = memberStart;
      }
      memberStart = at + 1;
      if (at - partStart < CHUNK_LENGTH && at < text.length - 1) continue;
      parts.push(text.slice(partStart, at));
      partStart = memberStart;
    } else if (character === '[' || character === '{') depth += 1;
    else if (character === ']' || character === '}') depth -= 1;
    if (at < pauseAt) continue;
    pauseAt = at + CHUNK_LENGTH;
    yield;
  }
  if (partStart < text.length || parts.some((part) => !part.trim())) throw new SyntaxError('the JSON is malformed');
  return parts;
}

/** What `parseJson` gives. */
export function* parsingJson<T = unknown>(text: string, depth = 0): Work<T> {
  const brackets = `${text[0]}${text.at(-1)}`;
  const isLarge = (json: string): boolean => json.length > 2 * CHUNK_LENGTH + 1;
  if (!isLarge(text) || depth === MAX_PARSED_DEPTH || !['[]', '{}'].includes(brackets)) return parseJson(text);
  const members: unknown[] = [];
  // A large part is a single member.
  for (const part of yield* membersOf(text)) {
    if (brackets === '[]') {
      const items = isLarge(part) ? [yield* parsingJson(part, depth + 1)] : parseJson<unknown[]>(`[${part}]`);
      for (const item of items) members.push(item);
    } else {
      const keyEnd = endOfString(part, 0) + 1;
      if (isLarge(part) && part[0] === '"' && part[keyEnd] === ':')
        members.push([parseJson(part.slice(0, keyEnd)), yield* parsingJson(part.slice(keyEnd + 1), depth + 1)]);
      else for (const entry of Object.entries(parseJson<object>(`{${part}}`))) members.push(entry);
    }
    yield;
  }
  return (brackets === '[]' ? members : Object.fromEntries(members as [string, unknown][])) as T;
}
