import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { ARGO_API_VERSION, type Kind } from '@/lib/model/kinds';

export const WORKFLOW: Kind<ArgoWorkflow> = {
  apiVersion: ARGO_API_VERSION,
  kind: 'Workflow',
  plural: 'workflows',
  namespaced: true,
};
