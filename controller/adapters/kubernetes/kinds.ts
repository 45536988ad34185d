import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { ARGO_API_VERSION, defineKind } from '@/lib/model/kinds';

export const WORKFLOW = defineKind<ArgoWorkflow>(ARGO_API_VERSION, 'Workflow');
export const EVENT = defineKind('v1', 'Event');
