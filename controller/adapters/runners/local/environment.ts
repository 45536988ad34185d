import { hostname } from 'node:os';
import type { Step } from '@/controller/ports/runner';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import type { EnvFromSource, EnvVar } from '@/lib/model/pod';
import type { KeyReferences } from '../../executor/references';
import { resourceFieldOf } from '../quantity';
import { stepVariables } from '../step-variables';
import type { PlannedContainer } from './plan';

export type Environment = ReadonlyMap<string, string>;

interface EnvironmentContext {
  readonly step: Step;
  readonly container: PlannedContainer;
  readonly references: KeyReferences;
  readonly progressFile: string;
}

/** As Kubernetes does it: `$(NAME)` is replaced if there is such a variable, and `$$` is one `$`. */
export function expand(text: string, environment: Environment): string {
  return text.replace(/\$\$|\$\(([^)]*)\)/g, (whole, name?: string) =>
    name === undefined ? '$' : (environment.get(name) ?? whole),
  );
}

/** The variables that a container declares, then Argo's. Nothing comes from the server's own environment. */
export async function environmentOf(context: EnvironmentContext): Promise<Environment> {
  const { step, container, references, progressFile } = context;
  const environment = new Map<string, string>();
  for (const source of container.envFrom ?? []) {
    for (const [key, value] of await dataOf(source, references)) {
      environment.set(`${source.prefix ?? ''}${key}`, value.toString());
    }
  }
  for (const variable of container.env ?? []) {
    const value = variable.valueFrom
      ? await valueFrom(variable, context)
      : expand(`${variable.value ?? ''}`, environment);
    if (value !== undefined) environment.set(variable.name, value);
  }
  const { podName, run } = step.attempt;
  const own = {
    ...stepVariables(step, container.name, progressFile),
    ARGO_POD_NAME: podName,
    ARGO_WORKFLOW_UID: run.uid,
  };
  for (const [name, value] of Object.entries(own)) environment.set(name, value);
  for (const [name, value] of environment) {
    if (!/^[^=\s\0]+$/.test(name)) throw new Error(`"${name}" cannot be the name of an environment variable`);
    if (value.includes('\0')) throw new Error(`the environment variable ${name} holds a NUL character`);
  }
  return environment;
}

async function dataOf(
  { configMapRef, secretRef }: EnvFromSource,
  references: KeyReferences,
): Promise<ReadonlyMap<string, Buffer>> {
  if (configMapRef) return references.data('ConfigMap', configMapRef.name, configMapRef.optional);
  return secretRef ? references.data('Secret', secretRef.name, secretRef.optional) : new Map();
}

async function valueFrom(
  { name, valueFrom: from = {} }: EnvVar,
  context: EnvironmentContext,
): Promise<string | undefined> {
  if (from.configMapKeyRef) return context.references.text('ConfigMap', from.configMapKeyRef);
  if (from.secretKeyRef) return context.references.text('Secret', from.secretKeyRef);
  if (from.fieldRef) return podFieldOf(context.step, from.fieldRef.fieldPath);
  if (from.resourceFieldRef) return resourceFieldOf(context.container.resources, from.resourceFieldRef);
  throw new Error(`the environment variable ${name} has a valueFrom that local mode does not know`);
}

/** What the downward API would say of the step's pod. */
function podFieldOf({ attempt, nodeName, template, workflow }: Step, fieldPath: string): string {
  const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(fieldPath) ?? [];
  if (map === 'labels' || map === 'annotations') {
    const own = {
      labels: { [LABEL.workflow]: attempt.run.name },
      annotations: { [ANNOTATION.nodeName]: nodeName, [ANNOTATION.nodeId]: attempt.nodeId },
    };
    const all = { ...own[map], ...workflow.podMetadata?.[map], ...template.metadata?.[map] };
    return new Map(Object.entries(all)).get(key) ?? '';
  }
  switch (fieldPath) {
    case 'metadata.name':
      return attempt.podName;
    case 'metadata.namespace':
      return attempt.run.namespace;
    case 'metadata.uid':
      return `${attempt.run.uid}-${attempt.nodeId}-${attempt.epoch}`;
    case 'spec.nodeName':
      return hostname();
    case 'spec.serviceAccountName':
      return template.serviceAccountName ?? workflow.serviceAccountName ?? 'default';
    case 'status.podIP':
    case 'status.podIPs':
    case 'status.hostIP':
    case 'status.hostIPs':
      return '127.0.0.1';
    default:
      throw new Error(`fieldRef "${fieldPath}" is not available in local mode`);
  }
}
