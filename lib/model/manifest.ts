import type { Artifact, ArtifactGC } from './artifact';
import type { KubeObject, ObjectMeta, StringMap } from './objects';
import type { Container, WorkflowPodSettings } from './pod';
import type { Arguments, Hooks, Metrics, RetryStrategy, Synchronization, Template } from './template';

export type ShutdownStrategy = 'Terminate' | 'Stop';

export interface WorkflowTemplateRef {
  name: string;
  clusterScope?: boolean;
}

export interface WorkflowSpec extends WorkflowPodSettings {
  entrypoint?: string;
  templates?: readonly Template[];
  templateDefaults?: Template;
  arguments?: Arguments;
  workflowTemplateRef?: WorkflowTemplateRef;
  workflowMetadata?: {
    labels?: StringMap;
    annotations?: StringMap;
    labelsFrom?: Readonly<Record<string, { expression: string }>>;
  };
  onExit?: string;
  hooks?: Hooks;
  parallelism?: number;
  priority?: number;
  activeDeadlineSeconds?: number;
  retryStrategy?: RetryStrategy;
  synchronization?: Synchronization;
  suspend?: boolean;
  shutdown?: ShutdownStrategy | '';
  ttlStrategy?: { secondsAfterCompletion?: number; secondsAfterSuccess?: number; secondsAfterFailure?: number };
  archiveLogs?: boolean;
  artifactGC?: ArtifactGC;
  artifactRepositoryRef?: { configMap?: string; key?: string };
  metrics?: Metrics;
  executorPlugins?: readonly ExecutorPlugin[];
}

export interface ExecutorPlugin {
  metadata: { name: string };
  spec: { sidecar: { container: Container; automountServiceAccountToken?: boolean } };
}

/** A Workflow as its author writes it. `ArgoWorkflow` adds the status. */
export interface Workflow extends KubeObject {
  spec: WorkflowSpec;
}

/** A WorkflowTemplate or a ClusterWorkflowTemplate. */
export interface WorkflowTemplate extends KubeObject {
  spec: WorkflowSpec;
}

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  message?: string;
}

export interface CronWorkflowSpec {
  workflowSpec: WorkflowSpec;
  workflowMetadata?: ObjectMeta;
  schedules?: readonly string[];
  /** Argo 3.x. */
  schedule?: string;
  timezone?: string;
  when?: string;
  suspend?: boolean;
  concurrencyPolicy?: string;
  startingDeadlineSeconds?: number;
  successfulJobsHistoryLimit?: number;
  failedJobsHistoryLimit?: number;
  stopStrategy?: { expression: string };
}

export interface CronWorkflowStatus {
  active?: readonly { apiVersion?: string; kind?: string; namespace?: string; name: string; uid?: string }[];
  lastScheduledTime?: string;
  conditions?: readonly Condition[];
  succeeded?: number;
  failed?: number;
  phase?: 'Active' | 'Stopped';
}

export interface CronWorkflow extends KubeObject {
  spec: CronWorkflowSpec;
  status?: CronWorkflowStatus;
}

export interface WorkflowEventBinding extends KubeObject {
  spec: {
    event: { selector: string };
    submit?: {
      workflowTemplateRef: WorkflowTemplateRef;
      metadata?: ObjectMeta;
      arguments?: Arguments & { artifacts?: readonly Artifact[] };
    };
  };
}
