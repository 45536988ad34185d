// The tables of docs/configuration.md. The keys come from the schema, and their meanings from settings.yaml.
import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import * as z from 'zod';
import { CONFIG_SCHEMA } from '@/controller/config/schema';
import { code, type Tables, table } from './tables';

/** By table, and then by the keys of one row. */
type Meanings = Readonly<Record<string, Readonly<Record<string, string>>>>;
type Schema = z.core.JSONSchema.JSONSchema;

const MEANINGS_FILE = 'scripts/docs/settings.yaml';
/** Both `persistence` and `synchronization` have these, so they are listed once, without that prefix. */
const DATABASE_KEY = /^(persistence|synchronization)\.(?=postgresql|mysql|connection)/;

/** A reference to a Secret's key is one setting. */
function isSecretKey({ properties = {} }: Schema): boolean {
  return 'key' in properties && 'optional' in properties;
}

function settingsOf(schema: Schema, path: string): [string, Schema][] {
  const { properties, items, additionalProperties: values } = schema;
  if (properties && !isSecretKey(schema)) {
    return Object.entries(properties).flatMap(([key, inner]) =>
      settingsOf(inner as Schema, path ? `${path}.${key}` : key),
    );
  }
  const element = (items ?? values) as Schema | undefined;
  if (element?.properties) return settingsOf(element, items ? `${path}[]` : `${path}.*`);
  return [[path.replace(DATABASE_KEY, ''), schema]];
}

/** `a.b, .c` stands for `a.b` and `a.c`. */
function keysOf(row: string): string[] {
  const [first = '', ...others] = row.split(', ');
  return [first, ...others.map((key) => (key.startsWith('.') ? first.replace(/\.\w+$/, key) : key))];
}

function factsOf({ enum: choices, default: fallback }: Schema): string {
  const values = choices?.filter((each) => each !== '').map((each) => code(String(each)));
  const shown = [fallback ?? []].flat().map(String).join(', ');
  return `${values ? ` It takes ${values.join(', ')}.` : ''}${shown ? ` The default is ${code(shown)}.` : ''}`;
}

export function configTables(meanings = load(readFileSync(MEANINGS_FILE, 'utf8')) as Meanings): Tables {
  const settings = new Map(settingsOf(z.toJSONSchema(CONFIG_SCHEMA, { unrepresentable: 'any' }), ''));
  const explained = Object.values(meanings).flatMap(Object.keys).flatMap(keysOf);
  const faults = [
    ...[...settings.keys()].filter((key) => !explained.includes(key)).map((key) => `${key} is not explained`),
    ...explained.filter((key) => !settings.has(key)).map((key) => `${key} is not a setting`),
    ...explained.filter((key, index) => explained.indexOf(key) < index).map((key) => `${key} is explained twice`),
  ];
  if (faults.length > 0) throw new Error(`In ${MEANINGS_FILE}: ${faults.join('; ')}`);
  const row = ([keys, meaning]: [string, string]): string[] => [
    keys.split(', ').map(code).join(', '),
    meaning +
      keysOf(keys)
        .map((key) => factsOf(settings.get(key) ?? {}))
        .join(''),
  ];
  return Object.fromEntries(
    Object.entries(meanings).map(([name, rows]) => [name, table(['Key', 'Meaning'], Object.entries(rows).map(row))]),
  );
}
