import { ExactNumber, isRecord, setField } from '../../model/json';
import type { Fault, Path } from '../fault';
import { LIMITS } from '../limits';
import { TOO_DEEP } from '../size';

export const UNQUOTED_TAG = 'a value that starts with {{ must be in quotes, or YAML reads it as a map';
/** Fields that hold the author's own data, in which null is a value. */
export const DATA_FIELDS: ReadonlySet<string | number> = new Set(['withItems', 'value', 'default', 'plugin']);
/** What js-yaml makes of a key that is itself a map, which is what `{{x}}` is to YAML. */
const MAP_AS_KEY = '[object Object]';

/** Copies parsed documents into plain trees. An alias is a reference until then, so this is where its cost is bounded. */
export class Expander {
  values = 0;
  private characters = 0;
  private readonly path: (string | number)[] = [];
  private faults: Fault[] = [];
  private overflow: Fault | undefined;

  /** The value is `undefined` past a limit. Limits count over all of a file's documents. */
  expand(document: unknown): { value: unknown; faults: Fault[] } {
    this.faults = [];
    const value = this.copy(document);
    return this.overflow ? { value: undefined, faults: [this.overflow] } : { value, faults: this.faults };
  }

  private fault(message: string, path: Path = this.path): Fault {
    return { severity: 'error', message, path: [...path] };
  }

  private charge(value: unknown): void {
    this.values += 1;
    if (typeof value === 'string') this.characters += value.length;
    if (this.path.length > LIMITS.nesting) {
      this.overflow ??= this.fault(TOO_DEEP, this.path.slice(0, 5));
    } else if (this.values > LIMITS.fileValues || this.characters > LIMITS.fileLength) {
      const most = `${LIMITS.fileValues} values or ${LIMITS.fileLength} characters`;
      this.overflow ??= this.fault(`with its aliases expanded, the file has more than ${most}`, []);
    }
  }

  private child(key: string | number, value: unknown): unknown {
    if (typeof key === 'string') this.characters += key.length;
    this.path.push(key);
    const copy = this.copy(value);
    this.path.pop();
    return copy;
  }

  /** In a loop item or a structured value a long integer stays a number. Any other field that has one wants text. */
  private isInsideData(): boolean {
    return this.path.slice(0, -1).some((key) => DATA_FIELDS.has(key));
  }

  private copy(value: unknown): unknown {
    this.charge(value);
    if (this.overflow) return null;
    if (Array.isArray(value)) return value.map((each, index) => this.child(index, each));
    if (value instanceof ExactNumber && value.isInteger && !this.isInsideData()) return value.text;
    if (!isRecord(value)) return value;
    if (Object.hasOwn(value, MAP_AS_KEY)) {
      if (this.faults.length < LIMITS.faults) this.faults.push(this.fault(UNQUOTED_TAG));
      return '{{}}';
    }
    const copy: Record<string, unknown> = {};
    for (const key of Object.keys(value)) setField(copy, key, this.child(key, value[key]));
    return copy;
  }
}
