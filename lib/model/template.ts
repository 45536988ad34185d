import type { Artifact, ArtifactLocation } from './artifact';
import type { Json, JsonObject } from './json';
import { stringifyJson } from './json-text';
import type { KeySelector, StringMap } from './objects';
import type { Container, IntOrString, PodSettings, VolumeMount } from './pod';

/** Argo reads any JSON value as a parameter's text; see `parameterText`. */
export type ParameterValue = Exclude<Json, null>;

export interface ValueFrom {
  path?: string;
  parameter?: string;
  expression?: string;
  default?: ParameterValue;
  configMapKeyRef?: KeySelector;
  supplied?: JsonObject;
  jsonPath?: string;
  jqFilter?: string;
  event?: string;
}

export interface Parameter {
  name: string;
  value?: ParameterValue;
  default?: ParameterValue;
  valueFrom?: ValueFrom;
  globalName?: string;
  enum?: readonly ParameterValue[];
  description?: string;
}

export interface Arguments {
  parameters?: readonly Parameter[];
  artifacts?: readonly Artifact[];
}

export interface Outputs extends Arguments {
  result?: string;
  exitCode?: string;
}

export interface TemplateRef {
  name: string;
  template: string;
  clusterScope?: boolean;
}

/** Whatever names a template and gives it arguments: a step, a task, a hook or the entrypoint. */
export interface Invocation {
  template?: string;
  templateRef?: TemplateRef;
  inline?: Template;
  arguments?: Arguments;
}

export interface Hook extends Invocation {
  expression?: string;
}

export type Hooks = Readonly<Record<string, Hook>>;

export interface Sequence {
  start?: IntOrString;
  end?: IntOrString;
  count?: IntOrString;
  format?: string;
}

/** A step of a steps template, or a task of a DAG; only tasks have dependencies. */
export interface Call extends Invocation {
  name: string;
  when?: string;
  withItems?: readonly Json[];
  withParam?: string;
  withSequence?: Sequence;
  continueOn?: { failed?: boolean; error?: boolean };
  onExit?: string;
  hooks?: Hooks;
  depends?: string;
  dependencies?: readonly string[];
}

export interface Dag {
  tasks: readonly Call[];
  target?: string;
  failFast?: boolean;
}

export interface RetryStrategy {
  limit?: IntOrString;
  retryPolicy?: string;
  expression?: string;
  backoff?: { duration?: IntOrString; factor?: IntOrString; maxDuration?: IntOrString; cap?: IntOrString };
  affinity?: { nodeAntiAffinity?: JsonObject };
}

export interface MutexRef {
  name: string;
  database?: boolean;
  namespace?: string;
}

export interface SemaphoreRef {
  configMapKeyRef?: KeySelector;
  database?: { key: string };
  namespace?: string;
}

export interface Synchronization {
  mutexes?: readonly MutexRef[];
  semaphores?: readonly SemaphoreRef[];
  /** Argo 3.x. */
  mutex?: MutexRef;
  /** Argo 3.x. */
  semaphore?: SemaphoreRef;
}

export interface Memoize {
  key: string;
  maxAge?: string;
  cache: { configMap: { name: string } };
}

export interface UserContainer extends Container {
  mirrorVolumeMounts?: boolean;
}

export interface ContainerSet {
  containers: readonly (Container & { name: string; dependencies?: readonly string[] })[];
  volumeMounts?: readonly VolumeMount[];
  retryStrategy?: { retries: IntOrString; duration?: string };
}

export interface HttpTemplate {
  url: string;
  method?: string;
  headers?: readonly { name: string; value?: string; valueFrom?: { secretKeyRef?: KeySelector } }[];
  body?: string;
  bodyFrom?: { bytes?: string };
  timeoutSeconds?: number;
  successCondition?: string;
  insecureSkipVerify?: boolean;
}

export interface ResourceTemplate {
  action: string;
  manifest?: string;
  manifestFrom?: { artifact: Artifact };
  flags?: readonly string[];
  mergeStrategy?: string;
  setOwnerReference?: boolean;
  successCondition?: string;
  failureCondition?: string;
}

export interface DataTemplate {
  source: { artifactPaths?: Artifact };
  transformation?: readonly { expression?: string }[];
}

export interface Metric {
  name: string;
  help?: string;
  when?: string;
  labels?: readonly { key: string; value: string }[];
  gauge?: { value: string; realtime?: boolean; operation?: string };
  counter?: { value: string };
  histogram?: { value: string; buckets: readonly number[] };
}

export interface Metrics {
  prometheus?: readonly Metric[];
}

export interface Template extends PodSettings {
  name?: string;
  inputs?: Arguments;
  outputs?: Outputs;
  metadata?: { labels?: StringMap; annotations?: StringMap };
  annotations?: StringMap;

  container?: Container;
  script?: Container & { source: string };
  containerSet?: ContainerSet;
  resource?: ResourceTemplate;
  http?: HttpTemplate;
  data?: DataTemplate;
  /** It has one key, by which a plugin knows its own templates. */
  plugin?: JsonObject;
  suspend?: { duration?: IntOrString };
  steps?: readonly (readonly Call[])[];
  dag?: Dag;

  daemon?: boolean;
  initContainers?: readonly UserContainer[];
  sidecars?: readonly UserContainer[];
  priorityClassName?: string;
  archiveLocation?: ArtifactLocation;
  activeDeadlineSeconds?: IntOrString;
  timeout?: string;
  pendingTimeout?: string;
  retryStrategy?: RetryStrategy;
  parallelism?: number;
  failFast?: boolean;
  synchronization?: Synchronization;
  memoize?: Memoize;
  metrics?: Metrics;
}

/** Each type of template, with the type of its node. A node of the type `HTTP` is run by the server itself. */
export const NODE_TYPES = {
  container: 'Pod',
  script: 'Pod',
  containerSet: 'Pod',
  resource: 'Pod',
  data: 'Pod',
  http: 'HTTP',
  plugin: 'Plugin',
  suspend: 'Suspend',
  steps: 'Steps',
  dag: 'DAG',
} as const;
export type TemplateType = keyof typeof NODE_TYPES;
export const TEMPLATE_TYPES = Object.keys(NODE_TYPES) as readonly TemplateType[];

export function runsInPod(template: Template): boolean {
  return NODE_TYPES[templateType(template) ?? 'container'] === 'Pod';
}

/** On a cluster, its main container is our own helper. In local mode, the server runs it. */
export function runsHelper({ resource, data, plugin }: Template): boolean {
  return Boolean(resource ?? data ?? plugin);
}

export function templateType(template: Template): TemplateType | undefined {
  return TEMPLATE_TYPES.find((type) => template[type] != null);
}

export function callsOf(template: Template): readonly Call[] {
  return template.dag?.tasks ?? template.steps?.flat() ?? [];
}

export function isLoop(call: Call): boolean {
  return Boolean(call.withItems?.length || call.withParam || call.withSequence);
}

export function parameterText(value: ParameterValue): string {
  return typeof value === 'string' ? value : stringifyJson(value);
}

/** An output of a resource template that is read from its object. */
export function isQuery({ valueFrom }: Parameter): boolean {
  return Boolean(valueFrom?.jsonPath || valueFrom?.jqFilter);
}

/** The number of items, if the spec gives it without a variable. */
export function writtenLoopSize({ withItems, withSequence }: Call): number | undefined {
  if (withItems?.length) return withItems.length;
  const { start = 0, end, count } = withSequence ?? {};
  const size = end === undefined ? Number(count) : Math.abs(Number(end) - Number(start)) + 1;
  return Number.isInteger(size) && size >= 0 ? size : undefined;
}
