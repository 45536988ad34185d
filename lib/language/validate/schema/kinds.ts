import { ARGO_API_VERSION } from '../../../model/kinds';
import { TEST_API_VERSION, TEST_KIND } from '../../../model/workflow-test';
import type { Shape } from '../shape';
import {
  CONTAINER_FIELDS,
  configMap,
  manifestOf,
  objectMeta,
  POD_FIELDS,
  reference,
  secret,
  volumeClaim,
} from './kubernetes';
import { hooks, metrics, REMOVED_PRIORITY, retryStrategy, synchronization, template } from './template';
import { all, bool, int, listOf, mapOf, object, oneOf, opaque, podOnly, required, text, textMap, texts } from './terms';
import { ARTIFACT_GC_FIELDS, argumentLists, podMetadata } from './values';
import { workflowTest } from './workflow-test';

const workflowTemplateRef = object({ name: required(text), clusterScope: bool });
const expression = object({ expression: required(text) });

const labelSelector = object({
  matchLabels: textMap,
  matchExpressions: listOf(
    object({ key: required(text), operator: required(oneOf('In', 'NotIn', 'Exists', 'DoesNotExist')), values: texts }),
  ),
});

const executorPlugin = object({
  metadata: required(objectMeta),
  spec: required(
    object({
      sidecar: required(object({ container: required(object(CONTAINER_FIELDS)), automountServiceAccountToken: bool })),
    }),
  ),
});

export const workflowSpec: Shape = object({
  ...POD_FIELDS,
  ...all(text, 'entrypoint onExit'),
  ...all(int, 'parallelism priority activeDeadlineSeconds'),
  ...all(bool, 'suspend archiveLogs'),
  templates: listOf(template),
  templateDefaults: { ...template, partial: true },
  arguments: argumentLists,
  workflowTemplateRef,
  workflowMetadata: object({ ...all(textMap, 'labels annotations'), labelsFrom: mapOf(expression) }),
  hooks,
  retryStrategy,
  synchronization,
  metrics,
  shutdown: oneOf('Terminate', 'Stop'),
  ttlStrategy: object(all(int, 'secondsAfterCompletion secondsAfterSuccess secondsAfterFailure')),
  artifactGC: object({ ...ARTIFACT_GC_FIELDS, forceFinalizerRemoval: bool, podSpecPatch: podOnly(text) }),
  artifactRepositoryRef: object(all(text, 'configMap key')),
  volumeClaimTemplates: listOf(volumeClaim),
  volumeClaimGC: object({ strategy: oneOf('OnWorkflowCompletion', 'OnWorkflowSuccess') }),
  executorPlugins: {
    ...listOf(executorPlugin),
    ignored: { where: 'local', reason: 'local mode starts no plugins; it calls those of the local.plugins setting' },
  },
  podGC: podOnly(
    object({
      strategy: oneOf('OnPodCompletion', 'OnPodSuccess', 'OnWorkflowCompletion', 'OnWorkflowSuccess'),
      labelSelector,
      deleteDelayDuration: text,
    }),
  ),
  podMetadata,
  podPriority: REMOVED_PRIORITY,
  ...all(podOnly(text), 'podPriorityClassName dnsPolicy'),
  ...all(podOnly(opaque), 'dnsConfig podDisruptionBudget'),
  hostNetwork: podOnly(bool),
  imagePullSecrets: podOnly(listOf(reference)),
});

const cronWorkflowSpec = object({
  workflowSpec: required(workflowSpec),
  workflowMetadata: objectMeta,
  schedules: texts,
  ...all(text, 'schedule timezone when'),
  suspend: bool,
  concurrencyPolicy: oneOf('Allow', 'Forbid', 'Replace'),
  ...all(int, 'startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit'),
  stopStrategy: expression,
});

const eventBindingSpec = object({
  event: required(object({ selector: required(text) })),
  submit: object({
    workflowTemplateRef: required(workflowTemplateRef),
    metadata: objectMeta,
    arguments: argumentLists,
  }),
});

const workflow = manifestOf({ spec: required(workflowSpec) });

export const SHAPES = {
  Workflow: workflow,
  WorkflowTemplate: workflow,
  ClusterWorkflowTemplate: workflow,
  CronWorkflow: manifestOf({ spec: required(cronWorkflowSpec) }),
  WorkflowEventBinding: manifestOf({ spec: required(eventBindingSpec) }),
  ConfigMap: configMap,
  Secret: secret,
  WorkflowTest: workflowTest,
} as const;

export function apiVersionOf(kind: string): string {
  if (kind === TEST_KIND) return TEST_API_VERSION;
  return kind === 'ConfigMap' || kind === 'Secret' ? 'v1' : ARGO_API_VERSION;
}
