import { admit, templatesFor } from '@/controller/api/service/admission/admit';
import { inspectFiles, isWorkflow, refuseErrorsIn } from '@/controller/api/service/admission/admit-file';
import { putObject } from '@/controller/api/service/admission/put-object';
import { withSubmitOptions, workflowFromTemplate } from '@/controller/api/service/admission/submit-options';
import { refuseUnknownParameters } from '@/controller/api/service/admission/unknown-parameters';
import type { Context } from '@/controller/api/service/context';
import { formatFault, isError } from '@/lib/language/validate';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { CLUSTER_WORKFLOW_TEMPLATE, CRON_WORKFLOW, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import { inheritedAnnotations } from '@/lib/model/labels';
import type { CronWorkflow, Workflow, WorkflowTemplate } from '@/lib/model/manifest';
import type { KubeObject } from '@/lib/model/objects';
import type { Input } from '../input';

interface LaunchOptions {
  readonly namespace: string;
  readonly parameters?: string[];
}

function isSupporting(manifest: unknown): boolean {
  // A cron workflow that was stored would start runs of its own.
  return !isWorkflow(manifest) && !(isRecord(manifest) && manifest.kind === CRON_WORKFLOW.kind);
}

/**
 * Stores the templates, ConfigMaps and Secrets, and gives the manifests from which to take the workflow. Beside a file
 * that is named, a folder is only a library: its workflows do not count, and a fault in it stops only what uses it.
 */
async function storeInputs(context: Context, inputs: readonly Input[], options: LaunchOptions): Promise<KubeObject[]> {
  const named = inputs.filter(({ foundInFolder }) => !foundInFolder);
  const library = inputs
    .filter(({ foundInFolder }) => foundInFolder && named.length > 0)
    .map((input) => ({ ...input, documents: input.documents.filter(({ value }) => isSupporting(value)) }));
  const files = await inspectFiles(context, {
    ...options,
    files: [...library, ...(named.length > 0 ? named : inputs)],
  });
  const own = files.slice(library.length);
  for (const { name, faults } of files.slice(0, library.length)) {
    for (const fault of faults.filter(isError)) console.error(formatFault({ ...fault, severity: 'warning' }, name));
  }
  for (const warning of refuseErrorsIn(own)) console.error(warning);
  for (const manifest of files.flatMap(({ manifests }) => manifests).filter(isSupporting))
    await putObject(context, manifest);
  return own.flatMap(({ manifests }) => manifests);
}

/** Stores what the files hold, and gives their one workflow; failing that, one of their last template or cron workflow. */
export async function admitInputs(
  context: Context,
  inputs: readonly Input[],
  options: LaunchOptions,
): Promise<Workflow> {
  const manifests = await storeInputs(context, inputs, options);
  const [only, ...others] = manifests.filter(isWorkflow);
  if (others.length > 0)
    throw new HeadwayError(
      'Invalid',
      `there are ${others.length + 1} workflows here, and run takes one; name the file of the one to run`,
    );
  if (only) return only;

  const startable = manifests.flatMap((manifest) => workflowFrom(manifest, options.namespace) ?? []);
  if (startable.length > 1 && inputs.every(({ foundInFolder }) => foundInFolder)) {
    throw new HeadwayError(
      'Invalid',
      `${startable.length} templates here could be run; name the file of the one to run`,
    );
  }
  const last = startable.at(-1);
  if (!last) throw new HeadwayError('Invalid', 'there is no workflow here, and no template that has an entrypoint');
  const workflow = withSubmitOptions(last, options);
  const templates = await templatesFor(context, last, {
    namespace: last.metadata.namespace ?? options.namespace,
  });
  refuseUnknownParameters(
    options.parameters ?? [],
    [{ workflow: last, templates }],
    context.config.workflowDefaults?.spec,
  );
  await admit(context, workflow);
  return workflow;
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
