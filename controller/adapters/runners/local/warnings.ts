import { isRecord } from '@/lib/model/json';
import { containersOf, type PlannedContainer } from './plan';
import type { LocalRuntime } from './runtimes/runtime';
import type { Workspace } from './workspace';

/** Fields of a container that every runtime honours, or that another warning covers. */
const ALWAYS = [
  'name',
  'image',
  'imagePullPolicy',
  'command',
  'args',
  'workingDir',
  'env',
  'envFrom',
  'dependencies',
  'mirrorVolumeMounts',
];

function isSet(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isRecord(value) ? Object.keys(value).length > 0 : Boolean(value);
}

function unusedFieldsOf(container: PlannedContainer, { honours }: LocalRuntime): string[] {
  const { readinessProbe: probe, ports = [], volumeMounts = [], ...rest } = container;
  const fields = Object.entries({
    ...rest,
    'readinessProbe.host': (probe?.httpGet ?? probe?.tcpSocket)?.host,
    'ports.hostPort': ports.some((port) => 'hostPort' in port),
    'volumeMounts.subPathExpr': volumeMounts.some((mount) => 'subPathExpr' in mount),
  });
  const unused = ([name, value]: [string, unknown]): string[] => {
    if (!isSet(value) || ALWAYS.includes(name) || honours.includes(name)) return [];
    if (!isRecord(value) || !honours.some((each) => each.startsWith(`${name}.`))) return [name];
    return Object.entries(value).flatMap(([key, inner]) => unused([`${name}.${key}`, inner]));
  };
  return fields.flatMap(unused);
}

/** All that the manifest asks for and this runtime does not do, by name. */
export function warningsOf({ plan, runtime, warnings }: Workspace): string[] {
  const unused = new Set([...plan.unused, ...containersOf(plan).flatMap((each) => unusedFieldsOf(each, runtime))]);
  return [
    ...runtime.caveats(plan),
    ...warnings,
    ...(unused.size > 0 ? [`Not applied in local mode: ${[...unused].join(', ')}.`] : []),
  ];
}
