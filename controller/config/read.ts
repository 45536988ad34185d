import { readFile } from 'node:fs/promises';
import { load } from 'js-yaml';
import type { z } from 'zod';
import { formatFault, isError, shapeFaults } from '@/lib/language/validate';
import { decode } from '@/lib/language/yaml/encoding';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import { CONFIG_SCHEMA, type Config } from './schema';

/** Argo's keys, by the path of the map that holds them. Unless the schema has one, it is warned of and left out. */
const ARGO_ONLY_KEYS: Readonly<Record<string, readonly string[]>> = {
  '': [
    'artifactDrivers',
    'disableAgentPodCreation',
    'failedPodRestart',
    'initialDelay',
    'kubeConfig',
    'metricsConfig',
    'navColor',
    'podGCGracePeriodSeconds',
    'podSpecLogStrategy',
    'resourceRateLimit',
    'synchronization',
    'telemetryConfig',
    'workflowEvents',
  ],
  executor: ['args', 'name', 'volumeMounts'],
  persistence: ['archiveLabelSelector', 'mysql', 'nodeStatusOffLoad', 'reconnectionConfig', 'skipMigration'],
  'persistence.connectionPool': ['connMaxLifetime', 'maxIdleConns'],
  'persistence.postgresql': ['tableName'],
  sso: ['issuerAlias', 'rbac', 'userInfoPath', 'insecureSkipVerify', 'rootCA'],
  workflowDefaults: ['apiVersion', 'kind', 'status'],
};

export interface ReadConfig {
  readonly config: Config;
  readonly warnings: readonly string[];
}

export async function readConfig(file: string | undefined): Promise<ReadConfig> {
  if (file === undefined) return { config: {}, warnings: [] };
  const bytes = await readFile(file).catch((error) => {
    throw new HeadwayError('Invalid', `cannot read the config file: ${messageOf(error)}`);
  });
  const text = decode(bytes);
  if (typeof text !== 'string') throw new HeadwayError('Invalid', `${file} is not UTF-8 or UTF-16 text`);
  return parseConfig(text, file);
}

/** Takes the keys themselves, or the whole ConfigMap as `kubectl get -o yaml` prints it. */
export function parseConfig(text: string, source: string): ReadConfig {
  const document = settingsIn(parseYaml(text, source) ?? {}, source);
  const unused = (CONFIG_SCHEMA.safeParse(document).error?.issues ?? []).flatMap(argoOnlyPaths);
  const parsed = CONFIG_SCHEMA.safeParse(unused.reduce(without, document));
  const faults = parsed.success ? defaultsFaults(parsed.data) : parsed.error.issues.flatMap(describeIssue);
  if (!parsed.success || faults.length > 0) {
    throw new HeadwayError('Invalid', faults.map((fault) => `${source}: ${fault}`).join('\n'));
  }
  const warnings = unused.map(
    (path) => `${source}: "${path.join('.')}" is a setting of Argo's that has no effect here`,
  );
  return { config: parsed.data, warnings };
}

/** A slip here would otherwise show only when each workflow is refused. */
function defaultsFaults({ workflowDefaults }: Config): string[] {
  const faults = shapeFaults('Workflow', { metadata: {}, spec: {}, ...workflowDefaults }).filter(isError);
  return faults.map((fault) => formatFault({ ...fault, path: ['workflowDefaults', ...fault.path] }));
}

function parseYaml(text: string, source: string): unknown {
  try {
    return load(text);
  } catch (error) {
    // The lines after the first quote the file, which may hold a secret.
    throw new HeadwayError('Invalid', `${source}: ${messageOf(error).split('\n')[0]}`);
  }
}

function settingsIn(document: unknown, source: string): unknown {
  if (!isRecord(document) || document.kind !== 'ConfigMap') return document;
  const data = isRecord(document.data) ? document.data : {};
  const parse = (key: string): unknown => parseYaml(String(data[key]), `${source}: data.${key}`);
  if ('config' in data) return parse('config') ?? {};
  return Object.fromEntries(Object.keys(data).map((key) => [key, parse(key) ?? undefined]));
}

function argoOnlyPaths(issue: z.core.$ZodIssue): string[][] {
  if (issue.code !== 'unrecognized_keys') return [];
  const known = ARGO_ONLY_KEYS[issue.path.join('.')] ?? [];
  return issue.keys.filter((key) => known.includes(key)).map((key) => [...issue.path.map(String), key]);
}

function without(value: unknown, [first = '', ...rest]: readonly string[]): unknown {
  if (!isRecord(value)) return value;
  const { [first]: inner, ...others } = value;
  return rest.length === 0 ? others : { ...others, [first]: without(inner, rest) };
}

function describeIssue(issue: z.core.$ZodIssue): string[] {
  if (issue.code !== 'unrecognized_keys') return [`${issue.path.join('.') || 'the file'}: ${issue.message}`];
  return issue.keys.map((key) => `unknown key "${[...issue.path, key].join('.')}"`);
}
