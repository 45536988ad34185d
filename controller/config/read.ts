import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { quoted } from '@/lib/language/errors';
import type { Path } from '@/lib/language/fault';
import { guidance } from '@/lib/language/suggest';
import { type Fault, formatFault, formatPath, inFileOrder, isError, partFaults } from '@/lib/language/validate';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import { asArgoReads } from './argo-spelling';
import type { Mode } from './mode';
import { CONFIG_SCHEMA, type Config } from './schema';
import { readSource } from './source';
import { argoOnlyKeysAt, argoOnlyWarning, executorImageWarnings, modeWarnings } from './unused';

type Keys = readonly (keyof Config)[];

export interface ReadConfig {
  readonly config: Config;
  readonly warnings: readonly string[];
}

/** `alsoUsed` has the keys that the caller reads although its mode does not. */
export async function readConfig(file: string | undefined, mode: Mode, alsoUsed?: Keys): Promise<ReadConfig> {
  if (file === undefined) return { config: {}, warnings: [] };
  const bytes = await readFile(file).catch((error) => {
    throw new HeadwayError('Invalid', `cannot read the config file: ${messageOf(error)}`);
  });
  return parseConfig(bytes, file, mode, alsoUsed);
}

/** Names every fault at once, each with its place. */
export function parseConfig(input: string | Uint8Array, file: string, mode: Mode, alsoUsed: Keys = []): ReadConfig {
  const source = readSource(input);
  const given = asArgoReads(source.settings);
  const unused = (CONFIG_SCHEMA.safeParse(given).error?.issues ?? []).flatMap(argoOnlyPaths);
  const settings = unused.reduce(without, given);
  const { data: config, error } = CONFIG_SCHEMA.safeParse(settings);
  const wrongImage = config ? executorImageWarnings(config) : [];
  const found = [
    ...wrongImage,
    ...unused.map(argoOnlyWarning),
    ...(config ? modeWarnings(config, mode, alsoUsed) : error.issues.flatMap(issueFaults)),
    ...passThroughFaults(settings, mode),
  ].map((fault) => ({ ...fault, position: source.locate(fault.path) }));
  // An unknown key of a map that is passed on is found twice.
  const distinct = new Map(found.map((fault) => [`${fault.severity} ${formatPath(fault.path)}`, fault]));
  const faults = inFileOrder([...source.faults, ...distinct.values()]);
  const errors = faults.filter(isError).map((fault) => formatFault(fault, file));
  if (!config || errors.length > 0) throw new HeadwayError('Invalid', errors.join('\n'));
  if (wrongImage.length > 0) delete config.executor?.image;
  return { config, warnings: faults.map((fault) => formatFault(fault, file)) };
}

/** These have the fields of a manifest. A mistake in one would otherwise show only when a workflow runs, or never. */
function passThroughFaults(settings: unknown, mode: Mode): Fault[] {
  if (!isRecord(settings)) return [];
  const check = (path: Path, value: unknown, part: Parameters<typeof partFaults>[0], options = {}): Fault[] =>
    isRecord(value)
      ? partFaults(part, value, options).map((fault) => ({ ...fault, path: [...path, ...fault.path] }))
      : [];
  const {
    workflowDefaults,
    artifactRepository,
    formerArtifactRepositories: former,
    mainContainer,
    executor,
  } = settings;
  return [
    ...check(['workflowDefaults'], workflowDefaults, 'workflowDefaults', { mode }),
    ...check(['artifactRepository'], artifactRepository, 'artifactRepository', { mode }),
    ...(Array.isArray(former) ? former : []).flatMap((each, index) =>
      check(['formerArtifactRepositories', index], each, 'artifactRepository', { mode }),
    ),
    ...check(['mainContainer'], mainContainer, 'container'),
    ...check(['executor'], executor, 'container'),
  ];
}

function pathOf(issue: z.core.$ZodIssue): Path {
  return issue.path.map((key) => (typeof key === 'number' ? key : String(key)));
}

function argoOnlyPaths(issue: z.core.$ZodIssue): Path[] {
  if (issue.code !== 'unrecognized_keys') return [];
  const holder = pathOf(issue);
  return issue.keys.filter((key) => argoOnlyKeysAt(holder).includes(key)).map((key) => [...holder, key]);
}

function without(value: unknown, [first = '', ...rest]: Path): unknown {
  if (!isRecord(value)) return value;
  const { [first]: inner, ...others } = value;
  return rest.length === 0 ? others : { ...others, [first]: without(inner, rest) };
}

function keysAt(schema: unknown, path: Path): string[] {
  const [first, ...rest] = path;
  if (schema instanceof z.ZodOptional) return keysAt(schema.unwrap(), path);
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  if (!(schema instanceof z.ZodObject)) return [];
  return first === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[first], rest);
}

function issueFaults(issue: z.core.$ZodIssue): Fault[] {
  const path = pathOf(issue);
  if (issue.code !== 'unrecognized_keys') {
    return [{ severity: 'error', path, message: issue.message.replace(/^Invalid (?:input|option): /, '') }];
  }
  const known = keysAt(CONFIG_SCHEMA, path);
  return issue.keys.map((key) => ({
    severity: 'error',
    path: [...path, key],
    message: `unknown key ${quoted(key)}${guidance(key, known)}`,
  }));
}
