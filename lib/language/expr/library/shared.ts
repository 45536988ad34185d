// What expr's builtins and Sprig's functions both take from Go's standard library.
import { LanguageError } from '../../errors';
import { instantAtMs } from '../../time-zone';
import { checkSize, textSize } from '../budget';
import { display, isNumeric, type List, type Numeric, Time, typeName, wrapped } from '../value';
import type { CallContext } from './signature';

const ARGUMENTS_AT_ONCE = 4096;

export function now({ nowMs }: CallContext): Time {
  if (nowMs === undefined) throw new LanguageError('the time is not available here');
  return new Time(instantAtMs(nowMs));
}

export function truncated(value: Numeric): bigint {
  if (typeof value === 'bigint') return value;
  const isTooLarge = typeof value !== 'number' && Math.abs(Number(value)) >= 2 ** 63;
  if (isTooLarge || !Number.isFinite(Number(value)))
    throw new LanguageError(`cannot convert ${display(value)} to an int`);
  return wrapped(BigInt(Math.trunc(Number(value))));
}

/** Whether some character takes two of JavaScript's. */
export function hasPairs(text: string): boolean {
  return /[\ud800-\udbff]/.test(text);
}

export function characters(text: string): string[] {
  checkSize(text.length);
  return Array.from(text);
}

export function repeated(text: string, times: number): string {
  checkSize(textSize(text.length * times));
  return text.repeat(Math.max(0, times));
}

export function joined(parts: readonly string[], separator: string): string {
  checkSize(textSize(parts.length * separator.length));
  return parts.join(separator);
}

/** With `most`, the last part holds the rest of the text. */
export function split(text: string, separator: string, most = -1): string[] {
  if (most === 0) return [];
  const parts = separator === '' ? characters(text) : text.split(separator);
  if (most < 0 || parts.length <= most) return parts;
  return [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)];
}

export function replaced(text: string, old: string, replacement: string, times = -1): string {
  const parts = old === '' ? ['', ...characters(text), ''] : text.split(old);
  const changed = times < 0 ? parts.length : times + 1;
  return [joined(parts.slice(0, changed), replacement), ...parts.slice(changed)].join(old);
}

export function trimmed(text: string, cutset: string): string {
  const cut = new Set(cutset);
  const all = hasPairs(text) ? characters(text) : text;
  let [start, end] = [0, all.length];
  while (start < end && cut.has(all[start] ?? '')) start += 1;
  while (start < end && cut.has(all[end - 1] ?? '')) end -= 1;
  return typeof all === 'string' ? all.slice(start, end) : all.slice(start, end).join('');
}

export function distinct(elements: List): List {
  const seen = new Set<string>();
  return elements.filter((each) => {
    const key = `${isNumeric(each) ? 'number' : typeName(each)} ${display(each)}`;
    return !seen.has(key) && seen.add(key);
  });
}

export function utf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

export function toBase64(text: string): string {
  const bytes = utf8(text);
  let binary = '';
  for (let at = 0; at < bytes.length; at += ARGUMENTS_AT_ONCE) {
    binary += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + ARGUMENTS_AT_ONCE));
  }
  return btoa(binary);
}

export function fromBase64(encoded: string): string {
  const compact = encoded.replace(/[\r\n]/g, '');
  if (compact.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(compact)) {
    throw new LanguageError('illegal base64 data');
  }
  const binary = atob(compact);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new TextDecoder().decode(bytes);
}
