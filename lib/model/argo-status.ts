// Argo's wire form of a Workflow, spoken on the REST API and in the CRD.
import type { Condition, Workflow, WorkflowSpec } from './manifest';
import type { NodeType } from './node';
import type { NodePhase, RunPhase } from './phases';
import type { Arguments, Outputs, Template, TemplateRef } from './template';

export interface ArgoNode {
  id: string;
  name: string;
  displayName?: string;
  type: NodeType;
  phase?: NodePhase;
  message?: string;
  templateName?: string;
  templateRef?: TemplateRef;
  templateScope?: string;
  boundaryID?: string;
  startedAt?: string | null;
  finishedAt?: string | null;
  progress?: string;
  estimatedDuration?: number;
  resourcesDuration?: Readonly<Record<string, number>>;
  inputs?: Arguments;
  outputs?: Outputs;
  children?: string[];
  outboundNodes?: string[];
  nodeFlag?: { hooked?: boolean; retried?: boolean };
  daemoned?: boolean;
  podIP?: string;
  hostNodeName?: string;
  memoizationStatus?: { hit: boolean; key: string; cacheName: string };
  synchronizationStatus?: { waiting?: string };
  taskResultSynced?: boolean;
}

export interface ArgoSemaphoreHolding {
  semaphore?: string;
  holders?: string[];
}

export interface ArgoMutexHolding {
  mutex?: string;
  holder?: string;
}

export interface ArgoSynchronization {
  semaphore?: { holding?: ArgoSemaphoreHolding[]; waiting?: ArgoSemaphoreHolding[] };
  mutex?: { holding?: ArgoMutexHolding[]; waiting?: ArgoMutexHolding[] };
}

export interface ArgoStatus {
  phase?: RunPhase | '';
  message?: string;
  startedAt?: string | null;
  finishedAt?: string | null;
  progress?: string;
  estimatedDuration?: number;
  resourcesDuration?: Readonly<Record<string, number>>;
  nodes?: Record<string, ArgoNode>;
  compressedNodes?: string;
  offloadNodeStatusVersion?: string;
  outputs?: Outputs;
  conditions?: readonly Condition[];
  storedTemplates?: Readonly<Record<string, Template>>;
  storedWorkflowTemplateSpec?: WorkflowSpec;
  synchronization?: ArgoSynchronization;
  taskResultsCompletionStatus?: Readonly<Record<string, boolean>>;
}

export interface ArgoWorkflow extends Workflow {
  status?: ArgoStatus;
}
