// The spec with which a run is taken up anew.

import { quoted } from '@/lib/language/errors';
import { guidance } from '@/lib/language/suggest';
import { formatFault, isError } from '@/lib/language/validate';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { ARGO_API_VERSION, CRON_WORKFLOW } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { Workflow, WorkflowSpec } from '@/lib/model/manifest';
import type { RetryRequest } from '@/lib/model/retry';
import type { Run } from '@/lib/model/run';
import type { Template } from '@/lib/model/template';
import { faultsOf, templatesFor } from '../admission/admit';
import { isWorkflow, located } from '../admission/admit-file';
import { readFiles } from '../admission/large-yaml';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { rightTo } from '../objects';

export function workflowOf({ metadata: { name, namespace } }: Run, spec: WorkflowSpec): Workflow {
  return { apiVersion: ARGO_API_VERSION, kind: 'Workflow', metadata: { name, namespace }, spec };
}

/** It is still the same job, so it keeps the values that it was started with. */
function withValuesOf({ spec: started }: Run, spec: WorkflowSpec): WorkflowSpec {
  const parameters = new Map((spec.arguments?.parameters ?? []).map((parameter) => [parameter.name, parameter]));
  for (const { name, value } of started.arguments?.parameters ?? []) {
    if (value !== undefined) parameters.set(name, { ...parameters.get(name), name, value, valueFrom: undefined });
  }
  return parameters.size > 0
    ? { ...spec, arguments: { ...spec.arguments, parameters: [...parameters.values()] } }
    : spec;
}

/** A schedule copies its spec into each run, so a mend is in the schedule. */
async function currentSpec(context: Context, run: Run): Promise<WorkflowSpec> {
  const { namespace, labels } = run.metadata;
  const name = labels?.[LABEL.cronWorkflow];
  if (!name) return run.spec;
  await authorise(context, rightTo('get', CRON_WORKFLOW, { namespace, name }));
  const cron = await context.store.objects.get(CRON_WORKFLOW, { namespace, name });
  return cron ? withValuesOf(run, cron.spec.workflowSpec) : run.spec;
}

function withTemplates(spec: WorkflowSpec, edited: readonly Template[]): WorkflowSpec {
  const { templates = [], workflowTemplateRef } = spec;
  const names = templates.map(({ name = '' }) => name);
  const [{ name: first = '' } = {}] = edited;
  if (!edited.some(({ name = '' }) => names.includes(name))) {
    const hint = workflowTemplateRef
      ? `; mend the stored template ${quoted(workflowTemplateRef.name)}, and retry with current templates`
      : guidance(first, names);
    throw new HeadwayError('Invalid', `the workflow has no template ${quoted(first)} of its own${hint}`);
  }
  return { ...spec, templates: [...new Map([...templates, ...edited].map((each) => [each.name, each])).values()] };
}

async function editedSpec(context: Context, run: Run, base: WorkflowSpec, text: string): Promise<WorkflowSpec> {
  const [file] = await readFiles([{ text }]);
  const { documents = [], faults = [] } = file ?? {};
  const unread = faults.filter(isError).map((fault) => formatFault(fault));
  if (unread.length > 0) throw new HeadwayError('Invalid', unread.join('\n'));
  const values = documents.flatMap(({ value }) => value);
  const [whole] = values.length === 1 ? values.filter(isWorkflow) : [];
  const isTemplate = (value: unknown): value is Template => isRecord(value) && typeof value.name === 'string';
  if (!whole && (values.length === 0 || !values.every(isTemplate)))
    throw new HeadwayError('Invalid', 'an edit is one Workflow, or templates that each have a name');
  const spec = whole ? whole.spec : withTemplates(base, values.filter(isTemplate));

  // Admission only warns of a field that it does not know. In what was just typed, that is a slip.
  const workflow = workflowOf(run, spec);
  const templates = await templatesFor(context, workflow, { namespace: run.metadata.namespace });
  const errors = (await faultsOf(context, workflow, { templates })).filter(isError).flatMap((fault) => {
    const [, field, index, ...inside] = fault.path;
    const template = field === 'templates' && typeof index === 'number' ? spec.templates?.[index] : undefined;
    const document = documents.find(({ value }) => value === (whole ?? template));
    return document ? located(document, fault, whole ? fault.path : inside) : [];
  });
  const lines = (await Promise.all(errors)).map((fault) => formatFault(fault));
  if (lines.length > 0) throw new HeadwayError('Invalid', lines.join('\n'));
  return whole ? withValuesOf(run, spec) : spec;
}

/** Nothing if the run is to keep the templates that it has. */
export async function newSpecFor(
  context: Context,
  run: Run,
  { currentTemplates, edit }: RetryRequest,
): Promise<WorkflowSpec | undefined> {
  const current = currentTemplates ? await currentSpec(context, run) : undefined;
  return edit === undefined ? current : editedSpec(context, run, current ?? run.spec, edit);
}
