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

function argoKind<T extends KubeObject>(kind: string, namespaced = true): Kind<T> {
  return { apiVersion: ARGO_API_VERSION, kind, plural: `${kind.toLowerCase()}s`, namespaced };
}

export const WORKFLOW_TEMPLATE = argoKind<WorkflowTemplate>('WorkflowTemplate');
export const CLUSTER_WORKFLOW_TEMPLATE = argoKind<WorkflowTemplate>('ClusterWorkflowTemplate', false);
export const CRON_WORKFLOW = argoKind<CronWorkflow>('CronWorkflow');
export const WORKFLOW_EVENT_BINDING = argoKind<WorkflowEventBinding>('WorkflowEventBinding');
export const CONFIG_MAP: Kind<ConfigMap> = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
};
export const SECRET: Kind<Secret> = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true };

export function templateKind(clusterScope: boolean | undefined): Kind<WorkflowTemplate> {
  return clusterScope ? CLUSTER_WORKFLOW_TEMPLATE : WORKFLOW_TEMPLATE;
}
