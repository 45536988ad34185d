import { admit, templatesFor } from '@/controller/api/service/admission/admit';
import { admitFile, isWorkflow } from '@/controller/api/service/admission/admit-file';
import { storeRun } from '@/controller/api/service/admission/create-run';
import { putObject } from '@/controller/api/service/admission/put-object';
import { withSubmitOptions, workflowFromTemplate } from '@/controller/api/service/admission/submit-options';
import { refuseUnknownParameters } from '@/controller/api/service/admission/unknown-parameters';
import type { Caller, Context } from '@/controller/api/service/context';
import { HeadwayError } from '@/lib/model/errors';
import { CLUSTER_WORKFLOW_TEMPLATE, CRON_WORKFLOW, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import { inheritedAnnotations } from '@/lib/model/labels';
import type { CronWorkflow, Workflow, WorkflowTemplate } from '@/lib/model/manifest';
import type { KubeObject } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import type { Input } from '../input';

/** Stores what the files hold, and submits their one workflow; failing that, their last template or cron workflow. */
export async function launch(
  context: Context,
  caller: Caller,
  inputs: readonly Input[],
  options: { namespace: string; parameters?: string[] },
): Promise<Run> {
  const manifests: KubeObject[] = [];
  for (const { name, bytes } of inputs) {
    const admitted = await admitFile(context, caller, { ...options, file: name, source: bytes });
    for (const warning of admitted.warnings) console.error(warning);
    manifests.push(...admitted.manifests);
    // A cron workflow that was stored would start runs of its own.
    const supporting = admitted.manifests.filter((each) => !isWorkflow(each) && each.kind !== CRON_WORKFLOW.kind);
    for (const manifest of supporting) await putObject(context, caller, manifest);
  }
  const [only, ...others] = manifests.filter(isWorkflow);
  if (others.length > 0)
    throw new HeadwayError('Invalid', `there are ${others.length + 1} workflows here, and run takes one`);
  if (only) return storeRun(context, caller, only);

  const last = manifests.flatMap((manifest) => workflowFrom(manifest, options.namespace) ?? []).at(-1);
  if (!last) throw new HeadwayError('Invalid', 'there is no workflow here, and no template that has an entrypoint');
  const workflow = withSubmitOptions(last, options);
  const templates = await templatesFor(context, caller, last, {
    namespace: last.metadata.namespace ?? options.namespace,
  });
  refuseUnknownParameters(
    options.parameters ?? [],
    [{ workflow: last, templates }],
    context.config.workflowDefaults?.spec,
  );
  await admit(context, caller, workflow);
  return storeRun(context, caller, workflow);
}

function workflowFrom(manifest: KubeObject, defaultNamespace: string): Workflow | undefined {
  const { name = '', namespace = defaultNamespace } = manifest.metadata;
  const clusterScope = manifest.kind === CLUSTER_WORKFLOW_TEMPLATE.kind;
  const made = workflowFromTemplate({ name, clusterScope });
  if (manifest.kind === CRON_WORKFLOW.kind) {
    return {
      ...made,
      metadata: { generateName: `${name}-`, namespace, annotations: inheritedAnnotations(manifest.metadata) },
      spec: (manifest as CronWorkflow).spec.workflowSpec,
    };
  }
  const isTemplate = clusterScope || manifest.kind === WORKFLOW_TEMPLATE.kind;
  if (!isTemplate || !(manifest as WorkflowTemplate).spec.entrypoint) return undefined;
  return { ...made, metadata: { ...made.metadata, namespace } };
}
