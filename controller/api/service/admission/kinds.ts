import {
  CLUSTER_WORKFLOW_TEMPLATE,
  CRON_WORKFLOW,
  type Kind,
  WORKFLOW_EVENT_BINDING,
  WORKFLOW_TEMPLATE,
} from '@/lib/model/kinds';

/** Each with the field of a request that holds such an object. */
export const ARGO_KINDS = {
  WorkflowTemplate: { kind: WORKFLOW_TEMPLATE, field: 'template' },
  ClusterWorkflowTemplate: { kind: CLUSTER_WORKFLOW_TEMPLATE, field: 'template' },
  CronWorkflow: { kind: CRON_WORKFLOW, field: 'cronWorkflow' },
  WorkflowEventBinding: { kind: WORKFLOW_EVENT_BINDING, field: 'binding' },
} satisfies Record<string, { kind: Kind; field: string }>;

export type ArgoKindName = keyof typeof ARGO_KINDS;
