import { generatedName } from '@/controller/base/generated-name';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { HeadwayError } from '@/lib/model/errors';
import type { Condition, Workflow } from '@/lib/model/manifest';
import type { KubeObject } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import type { Context } from '../context';
import { audit, createdBy } from '../provenance';
import { admit } from './admit';

/** For a caller who is known to have the right. The reply carries the warnings that the controller will store. */
export async function createRun(
  context: Context,
  manifest: KubeObject,
  { dryRun = false } = {},
): Promise<ArgoWorkflow> {
  const warnings = await admit(context, manifest);
  const workflow = manifest as Workflow;
  const created = dryRun ? await rehearseRun(context, workflow) : toArgoWorkflow(await storeRun(context, workflow));
  if (warnings.length === 0) return created;
  const condition: Condition = { type: 'SpecWarning', status: 'True', message: warnings.join('; ') };
  return { ...created, status: { ...created.status, conditions: [condition] } };
}

/** For a workflow that has been admitted. */
export async function storeRun(context: Context, { metadata, spec }: Workflow): Promise<Run> {
  const run = await context.store.runs.create({ metadata: createdBy(context, metadata), spec });
  audit(context, 'Create', 'Workflow', run.metadata);
  return run;
}

/** What `storeRun` would store. */
export async function rehearseRun(context: Context, workflow: Workflow): Promise<ArgoWorkflow> {
  const metadata = createdBy(context, workflow.metadata);
  const { namespace = '', name = generatedName(metadata.generateName ?? '') } = metadata;
  if (await context.store.runs.get({ namespace, name })) {
    throw new HeadwayError('AlreadyExists', `Workflow "${name}" already exists`);
  }
  return { apiVersion: workflow.apiVersion, kind: workflow.kind, metadata: { ...metadata, name }, spec: workflow.spec };
}
