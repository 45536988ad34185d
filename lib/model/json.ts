/** A number that a double would change, such as a long id. `parseJson` makes it, and `stringifyJson` writes it. */
export class ExactNumber {
  /** Tells `stringifyJson` that the native serializer met one. */
  static timesSerialized = 0;

  constructor(readonly text: string) {}

  /** Without it, js-yaml takes a key that is a long number for a map. */
  get [Symbol.toStringTag](): string {
    return 'ExactNumber';
  }

  get isInteger(): boolean {
    return /^-?\d+$/.test(this.text);
  }

  get isInt64(): boolean {
    return this.isInteger && this.text.length <= 20 && BigInt.asIntN(64, BigInt(this.text)) === BigInt(this.text);
  }

  valueOf(): number {
    return Number(this.text);
  }

  toString(): string {
    return this.text;
  }

  /** `JSON.stringify` alone writes a string, which at least keeps the digits. */
  toJSON(): string {
    ExactNumber.timesSerialized += 1;
    return this.text;
  }
}

export type Json = string | number | ExactNumber | boolean | null | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

/** As an assignment, which is much faster than `Object.fromEntries`, but `__proto__` is a key like any other. */
export function setField(record: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Equality of plain data, where a field set to `undefined` counts as missing. */
export function sameData(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((each, i) => sameData(each, b[i]));
  if (!isRecord(a) || !isRecord(b)) return a instanceof ExactNumber && b instanceof ExactNumber && a.text === b.text;
  for (const key in a) if (!sameData(a[key], b[key])) return false;
  for (const key in b) if (b[key] !== undefined && a[key] === undefined) return false;
  return true;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
