import * as z from 'zod';
import { workflowFromCron } from '@/lib/cron/workflow';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { HeadwayError } from '@/lib/model/errors';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import type { Workflow } from '@/lib/model/manifest';
import { admit } from '../admission/admit';
import { createRun } from '../admission/create-run';
import { openEnvelope } from '../admission/envelope';
import { withSubmitOptions, workflowFromTemplate } from '../admission/submit-options';
import { SUBMIT_OPTIONS } from '../admission/submit-schema';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { authorisedObject } from '../objects';
import { parseRequest } from '../request';

const WORKFLOW = { kind: 'Workflow', namespaced: true };

const SUBMIT_REQUEST = z.object({
  resourceKind: z.string(),
  resourceName: z.string().min(1),
  submitOptions: SUBMIT_OPTIONS.nullish(),
});

export async function createWorkflow(context: Context, namespace: string, body: unknown): Promise<ArgoWorkflow> {
  await authorise(context, { verb: 'create', resource: 'workflows', namespace });
  const { object, dryRun } = openEnvelope(body, 'workflow', WORKFLOW, namespace);
  return createRun(context, object, { dryRun });
}

export async function lintWorkflow(context: Context, namespace: string, body: unknown): Promise<object> {
  await authorise(context, { verb: 'get', resource: 'workflows', namespace });
  const { object } = openEnvelope(body, 'workflow', WORKFLOW, namespace);
  await admit(context, object, { submitting: false });
  return object;
}

/** Starts a workflow from a template or a cron workflow. */
export async function submitWorkflow(context: Context, namespace: string, body: unknown): Promise<ArgoWorkflow> {
  await authorise(context, { verb: 'create', resource: 'workflows', namespace });
  const { resourceKind, resourceName: name, submitOptions } = parseRequest(SUBMIT_REQUEST, body);
  const source = async (): Promise<Workflow> => {
    if (/^(workflowtemplates?|wftmpl)$/i.test(resourceKind)) return workflowFromTemplate({ name });
    if (/^(clusterworkflowtemplates?|cwftmpl|cwft)$/i.test(resourceKind))
      return workflowFromTemplate({ name, clusterScope: true });
    if (/^(cronworkflows?|cronwf|cwf)$/i.test(resourceKind)) {
      return workflowFromCron(await authorisedObject(context, CRON_WORKFLOW, { namespace, name }), context.clock.now());
    }
    throw new HeadwayError('Invalid', `resourceKind: a workflow cannot be submitted from "${resourceKind}"`);
  };
  const workflow = withSubmitOptions(await source(), submitOptions ?? {});
  const dryRun = Boolean(submitOptions?.dryRun || submitOptions?.serverDryRun);
  return createRun(context, { ...workflow, metadata: { ...workflow.metadata, namespace } }, { dryRun });
}
