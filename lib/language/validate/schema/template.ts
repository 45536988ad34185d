import type { Fields, Shape } from '../shape';
import { CONTAINER_FIELDS, keySelector, POD_FIELDS, volumeMounts } from './kubernetes';
import {
  all,
  anything,
  bool,
  ignored,
  int,
  intOrText,
  listOf,
  mapOf,
  object,
  oneOf,
  podOnly,
  required,
  text,
  textMap,
  texts,
} from './terms';
import { ARGUMENT_FIELDS, argumentLists, artifact, LOCATION_FIELDS, podMetadata } from './values';

export const REMOVED_PRIORITY: Shape = ignored(
  'Argo 4 dropped this field, and it has no effect; use a priority class',
  int,
);

const INVOCATION_FIELDS: Fields = {
  template: text,
  templateRef: object({ ...all(required(text), 'name template'), clusterScope: bool }),
  arguments: argumentLists,
};

export const hooks: Shape = mapOf(object({ ...INVOCATION_FIELDS, expression: text }));

export const retryStrategy: Shape = object({
  limit: intOrText,
  retryPolicy: oneOf('Always', 'OnFailure', 'OnError', 'OnTransientError'),
  expression: text,
  backoff: object({ ...all(text, 'duration maxDuration cap'), factor: intOrText }),
  affinity: podOnly(object({ nodeAntiAffinity: object({}) })),
});

const mutex = object({ name: required(text), namespace: text, database: bool });
const semaphore = object({
  configMapKeyRef: keySelector,
  namespace: text,
  database: object({ key: required(text) }),
});
export const synchronization: Shape = object({
  mutexes: listOf(mutex),
  semaphores: listOf(semaphore),
  mutex,
  semaphore,
});

const metric = object({
  name: required(text),
  ...all(text, 'help when'),
  labels: listOf(object(all(required(text), 'key value'))),
  gauge: object({ value: required(text), realtime: bool, operation: oneOf('Set', 'Add', 'Sub') }),
  counter: object({ value: required(text) }),
  histogram: object({ value: required(text), buckets: required(listOf({ kind: 'number' })) }),
});
export const metrics: Shape = object({ prometheus: listOf(metric) });

export const template: Shape = { kind: 'object', fields: () => TEMPLATE_FIELDS };

const STEP_FIELDS: Fields = {
  ...INVOCATION_FIELDS,
  name: required(text),
  inline: template,
  ...all(text, 'when withParam onExit'),
  withItems: listOf(anything),
  withSequence: object({ ...all(intOrText, 'start end count'), format: text }),
  continueOn: object(all(bool, 'failed error')),
  hooks,
};

const userContainers = listOf(object({ ...CONTAINER_FIELDS, name: required(text), mirrorVolumeMounts: bool }));

const BODY_FIELDS: Fields = {
  container: object(CONTAINER_FIELDS),
  script: object({ ...CONTAINER_FIELDS, source: text }),
  containerSet: object({
    containers: required(listOf(object({ ...CONTAINER_FIELDS, name: required(text), dependencies: texts }))),
    volumeMounts,
    retryStrategy: object({ retries: required(intOrText), duration: text }),
  }),
  resource: object({
    action: required(oneOf('get', 'create', 'apply', 'delete', 'replace', 'patch')),
    ...all(text, 'manifest mergeStrategy successCondition failureCondition'),
    manifestFrom: object({ artifact: required(artifact) }),
    flags: texts,
    setOwnerReference: bool,
  }),
  http: object({
    url: required(text),
    ...all(text, 'method body successCondition'),
    headers: listOf(object({ name: required(text), value: text, valueFrom: object({ secretKeyRef: keySelector }) })),
    bodyFrom: object({ bytes: text }),
    timeoutSeconds: int,
    insecureSkipVerify: bool,
  }),
  suspend: object({ duration: text }),
  steps: listOf(listOf(object(STEP_FIELDS))),
  dag: object({
    tasks: required(listOf(object({ ...STEP_FIELDS, depends: text, dependencies: texts }))),
    target: text,
    failFast: bool,
  }),
  data: object({
    source: required(object({ artifactPaths: required({ ...artifact, partial: true }) })),
    transformation: listOf(object({ expression: required(text) })),
  }),
  plugin: anything,
};

const TEMPLATE_FIELDS: Fields = {
  ...BODY_FIELDS,
  ...POD_FIELDS,
  ...all(text, 'name timeout pendingTimeout'),
  ...all(bool, 'daemon failFast'),
  ...all(userContainers, 'initContainers sidecars'),
  inputs: argumentLists,
  outputs: object({ ...ARGUMENT_FIELDS, ...all(text, 'result exitCode') }),
  metadata: podMetadata,
  annotations: textMap,
  priorityClassName: podOnly(text),
  priority: REMOVED_PRIORITY,
  archiveLocation: object(LOCATION_FIELDS),
  activeDeadlineSeconds: intOrText,
  parallelism: int,
  retryStrategy,
  synchronization,
  memoize: object({
    key: required(text),
    maxAge: text,
    cache: required(object({ configMap: required(object({ name: required(text), key: text })) })),
  }),
  metrics,
};
