// What the manifests' own text suggests for the values that only real steps, or a cluster, would have.

import { isRecord } from '@/lib/model/json';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { kindOf, nameOf, type Source } from '../play/subject';

/** It can be read as text, as a number, as JSON and as a duration. */
export const FIRST_GUESS = '1';
const MAX_LITERALS = 30;
/** So large that no step of one run waits for another. */
const ASSUMED_SEMAPHORE_SIZE = '1000000';
const CONDITIONS = new Set(['when', 'expression', 'fromExpression']);
const LOOPS = new Set(['withParam', 'count', 'start', 'end']);

type Field = readonly [key: string, value: unknown, ownerKey: string];

function fieldsOf(value: unknown, ownerKey = ''): Field[] {
  if (Array.isArray(value)) return value.flatMap((each) => fieldsOf(each, ownerKey));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, each]): Field[] => [[key, each, ownerKey], ...fieldsOf(each, key)]);
}

function literalsIn(condition: string): string[] {
  const withoutVariables = condition.replace(
    /{{(?!=).*?}}|\b(?:steps|tasks|inputs|workflow)\b(?:\.[\w-]+|\[.*?\])*/g,
    '',
  );
  return [...withoutVariables.matchAll(/'([^']*)'|"([^"]*)"|([\w.-]+)(?![\w.-]*\()/g)].flatMap(
    ([, single, double, bare = '']) => {
      const word = single ?? double ?? bare;
      return /^-?\d+(?:\.\d+)?$/.test(word) ? [word, String(Number(word) + 1), String(Number(word) - 1)] : word;
    },
  );
}

export class Clues {
  /** The values that are worth trying for an output or a parameter. */
  readonly candidates: readonly string[];
  private readonly fields: readonly Field[];
  private readonly steering: string;

  constructor(used: readonly Source[]) {
    this.fields = used.flatMap(({ value }) => fieldsOf(value));
    const textsOf = (wanted: (key: string) => boolean): string[] =>
      this.fields.flatMap(([key, value]) => (typeof value === 'string' && wanted(key) ? value : []));
    const keys = textsOf(() => true).flatMap((text) => [...text.matchAll(/(?:\bitem|\$)\.([\w-]+)/g)]);
    const record = Object.fromEntries(keys.map(([, key]) => [key, FIRST_GUESS]));
    const shapes = keys.length > 0 ? [[record], record] : [[FIRST_GUESS]];
    const conditions = textsOf((key) => CONDITIONS.has(key)).flatMap(literalsIn);
    // A condition may compare an output with a parameter, as a counter is compared with its limit.
    const values = this.fields.flatMap(([key, value]) =>
      key === 'value' && /^[\w.-]+$/.test(String(value)) ? String(value) : [],
    );
    const literals = [...new Set([...conditions, ...values])].slice(0, MAX_LITERALS);
    this.candidates = [...new Set([...shapes.map((each) => JSON.stringify(each)), ...literals, 'true', 'false'])];
    this.steering = textsOf((key) => CONDITIONS.has(key) || LOOPS.has(key)).join('\n');
  }

  /** Whether a condition or a loop names this step or parameter. */
  steers(name: string): boolean {
    return this.steering.includes(name);
  }

  /** For each ConfigMap that a parameter or a semaphore reads, and that the files lack. */
  standIns(origin: Source, sources: readonly Source[]): Source[] {
    const atHand = new Set(sources.filter((each) => kindOf(each) === CONFIG_MAP.kind).map(nameOf));
    const dataByName = new Map<string, Record<string, string>>();
    for (const [key, ref, ownerKey] of this.fields) {
      if (key !== 'configMapKeyRef' || !isRecord(ref) || atHand.has(String(ref.name))) continue;
      const value = ownerKey === 'valueFrom' ? FIRST_GUESS : ASSUMED_SEMAPHORE_SIZE;
      dataByName.set(String(ref.name), { ...dataByName.get(String(ref.name)), [String(ref.key)]: value });
    }
    return [...dataByName].map(([name, data]) => ({
      ...origin,
      value: { kind: CONFIG_MAP.kind, metadata: { name }, data },
    }));
  }
}
