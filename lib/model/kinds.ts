import type { CronWorkflow, WorkflowEventBinding, WorkflowTemplate } from './manifest';
import type { ConfigMap, KubeObject, Secret } from './objects';

/** How a store addresses objects of one kind. Stores know kinds only through this. */
export interface Kind<T extends KubeObject = KubeObject> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /** Status is written apart from the rest, with `updateStatus`. */
  readonly statusSubresource?: boolean;
  /** Never set: it carries the object's type. */
  readonly type?: T;
}

export const ARGO_API_VERSION = 'argoproj.io/v1alpha1';

/** For a kind whose plural is regular. */
export function defineKind<T extends KubeObject>(apiVersion: string, kind: string, namespaced = true): Kind<T> {
  return { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced };
}

export const WORKFLOW_TEMPLATE = defineKind<WorkflowTemplate>(ARGO_API_VERSION, 'WorkflowTemplate');
export const CLUSTER_WORKFLOW_TEMPLATE = defineKind<WorkflowTemplate>(
  ARGO_API_VERSION,
  'ClusterWorkflowTemplate',
  false,
);
export const CRON_WORKFLOW = defineKind<CronWorkflow>(ARGO_API_VERSION, 'CronWorkflow');
export const WORKFLOW_EVENT_BINDING = defineKind<WorkflowEventBinding>(ARGO_API_VERSION, 'WorkflowEventBinding');
export const CONFIG_MAP = defineKind<ConfigMap>('v1', 'ConfigMap');
export const SECRET = defineKind<Secret>('v1', 'Secret');

export function templateKind(clusterScope: boolean | undefined): Kind<WorkflowTemplate> {
  return clusterScope ? CLUSTER_WORKFLOW_TEMPLATE : WORKFLOW_TEMPLATE;
}
