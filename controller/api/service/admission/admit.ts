import { setImmediate as nextTurn } from 'node:timers/promises';
import { TASK_ACTION } from '@/lib/flyte/task-action';
import { restrictionFaults } from '@/lib/language/restrictions';
import {
  type Fault,
  formatFault,
  isError,
  templateReferences,
  type ValidationContext,
  validateManifest,
} from '@/lib/language/validate';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { CLUSTER_WORKFLOW_TEMPLATE, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import type { WorkflowTemplate } from '@/lib/model/manifest';
import type { KubeObject } from '@/lib/model/objects';
import { scopeOfRef } from '@/lib/model/templates';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { taskActionFaults } from '../flyte/access';
import { rightTo } from '../objects';

/** Each costs a read, and on a cluster a review. */
const MAX_TEMPLATES = 500;

type Templates = ValidationContext['templates'];

/** The templates that a manifest leads to. A run copies them, so its caller must be able to read each. */
export async function templatesFor(
  context: Context,
  manifest: unknown,
  { namespace, atHand = () => undefined }: { namespace: string; atHand?: Templates },
): Promise<Templates> {
  const found = new Map<string, WorkflowTemplate | undefined>();
  const wanted = templateReferences(manifest);
  for (const ref of wanted) {
    if (found.has(scopeOfRef(ref))) continue;
    if (found.size === MAX_TEMPLATES)
      throw new HeadwayError('TooLarge', `it uses more than ${MAX_TEMPLATES} templates`);
    const kind = ref.clusterScope ? CLUSTER_WORKFLOW_TEMPLATE : WORKFLOW_TEMPLATE;
    const key = { namespace: ref.clusterScope ? '' : namespace, name: ref.name };
    await authorise(context, rightTo('get', kind, key));
    const template = atHand(ref) ?? (await context.store.objects.get(kind, key));
    found.set(scopeOfRef(ref), template);
    wanted.push(...templateReferences(template));
  }
  return (ref) => found.get(scopeOfRef(ref));
}

/** By the language, and by what this server can and may run. */
export async function faultsOf(
  { mode, config }: Context,
  manifest: unknown,
  options: Omit<ValidationContext, 'mode' | 'defaults'>,
): Promise<Fault[]> {
  if (isRecord(manifest) && manifest.kind === TASK_ACTION.kind) return taskActionFaults({ mode, config }, manifest);
  // A large manifest takes one turn of the event loop to read, one to check, and one to store.
  await nextTurn();
  const faults = validateManifest(manifest, { ...options, mode, defaults: config.workflowDefaults });
  await nextTurn();
  const isRestricted =
    config.workflowRestrictions?.templateReferencing && isRecord(manifest) && manifest.kind === 'Workflow';
  return isRestricted && isRecord(manifest.spec) ? [...restrictionFaults(manifest.spec), ...faults] : faults;
}

/** Refuses if there is an error, naming every one; otherwise gives the warnings. */
function refuseErrors(faults: readonly Fault[]): string[] {
  const errors = faults.filter(isError);
  if (errors.length > 0) throw new HeadwayError('Invalid', errors.map((fault) => formatFault(fault)).join('\n'));
  return faults.map((fault) => formatFault(fault));
}

/** Checks one object of a request, and gives its warnings. */
export async function admit(
  context: Context,
  manifest: KubeObject & { spec?: unknown },
  { submitting = manifest.kind === 'Workflow' } = {},
): Promise<string[]> {
  const templates = await templatesFor(context, manifest, { namespace: manifest.metadata.namespace ?? '' });
  // Argo's server runs a workflow with fields that it does not know. So do we, with a warning on the run.
  const tolerate = submitting ? (['unknownFields'] as const) : [];
  return refuseErrors(await faultsOf(context, manifest, { templates, submitting, tolerate }));
}
