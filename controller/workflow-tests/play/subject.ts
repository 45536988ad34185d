// The workflow that is played, chosen from the manifests at hand and checked as a submission would be.
import { isWorkflow } from '@/controller/api/service/admission/admit-file';
import { withSubmitOptions, workflowFromTemplate } from '@/controller/api/service/admission/submit-options';
import { generatedName } from '@/controller/base/generated-name';
import type { Settings } from '@/controller/engine/types';
import { TASK_ACTION } from '@/lib/flyte/task-action';
import type { Fault } from '@/lib/language/fault';
import type { ManifestDocument } from '@/lib/language/manifests';
import { isError, shapeFaults, templateReferences, templatesAmong, validateManifest } from '@/lib/language/validate';
import { isRecord } from '@/lib/model/json';
import { CLUSTER_WORKFLOW_TEMPLATE, CRON_WORKFLOW, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import { inheritedAnnotations } from '@/lib/model/labels';
import type { CronWorkflow, Workflow } from '@/lib/model/manifest';
import type { KubeObject, StringMap } from '@/lib/model/objects';

/** A manifest, which may be invalid, and where it was written. */
export interface Source extends ManifestDocument {
  readonly file: string;
  readonly foundInFolder: boolean;
}

export interface FileFault extends Fault {
  readonly file: string;
}

export interface Subject {
  /** The Workflow, template or cron workflow that it is made from. */
  readonly origin: Source;
  readonly workflow: Workflow;
  /** Every manifest at hand, the origin included. */
  readonly sources: readonly Source[];
  readonly settings: Settings;
}

export function faultIn({ file, locate }: Source, fault: Omit<Fault, 'severity'>): FileFault {
  return { severity: 'error', ...fault, file, position: locate(fault.path, fault.excerpt) };
}

export function kindOf({ value }: Source): unknown {
  return isRecord(value) ? value.kind : undefined;
}

/** Without the dash that ends a `generateName`. */
export function nameOf({ value }: Source): string {
  const { name, generateName } = isRecord(value) && isRecord(value.metadata) ? value.metadata : ({} as StringMap);
  if (typeof name === 'string' || typeof name === 'number') return String(name);
  return typeof generateName === 'string' ? generateName.replace(/-$/, '') : '';
}

export function isTemplate(source: Source): boolean {
  return kindOf(source) === WORKFLOW_TEMPLATE.kind || kindOf(source) === CLUSTER_WORKFLOW_TEMPLATE.kind;
}

/** Whether a run can be made of it as it stands. */
export function isStartable(source: Source): boolean {
  const { value } = source;
  if (isTemplate(source)) return isRecord(value) && isRecord(value.spec) && Boolean(value.spec.entrypoint);
  return isWorkflow(value) || kindOf(source) === CRON_WORKFLOW.kind;
}

/** The origin, and the templates that it leads to. */
export function sourcesUsedBy(origin: Source, sources: readonly Source[]): Source[] {
  const templates = templatesAmong(sources.map(({ value }) => value));
  const used = new Set([origin]);
  for (const { value } of used) {
    for (const template of templateReferences(value).map(templates)) {
      const source = sources.find((each) => each.value === template);
      if (source) used.add(source);
    }
  }
  return [...used];
}

/** As with `headway run`, a fault in a workflow or a template stops only what uses it. */
export function errorsOf(
  origin: Source,
  sources: readonly Source[],
  { workflowDefaults }: Settings,
  { parameters = {}, entrypoint }: { parameters?: StringMap; entrypoint?: string } = {},
): FileFault[] {
  const context = { templates: templatesAmong(sources.map(({ value }) => value)), defaults: workflowDefaults };
  const errorsIn = (source: Source, value = source.value): FileFault[] =>
    validateManifest(value, context)
      .filter(isError)
      .map((fault) => faultIn(source, fault));
  let own = errorsIn(origin);
  // A fault of a well-formed workflow may be a tag that one of the parameters fills.
  if (own.length > 0 && isWorkflow(origin.value) && !shapeFaults(origin.value).some(isError))
    own = errorsIn(origin, workflowOf(origin, parameters, entrypoint));
  const used = sourcesUsedBy(origin, sources).filter((each) => each !== origin);
  const others = sources.filter((each) => !isTemplate(each) && !isStartable(each) && kindOf(each) !== TASK_ACTION.kind);
  return [...own, ...[...used, ...others].flatMap((source) => errorsIn(source))];
}

/** For an origin that has no error. Its name is fixed, so that every play is the same. */
export function workflowOf(origin: Source, parameters: StringMap, entryPoint?: string): Workflow {
  const assignments = Object.entries(parameters).map(([name, value]) => `${name}=${value}`);
  const { metadata, ...rest } = withSubmitOptions(submissionOf(origin), { parameters: assignments, entryPoint });
  const { name = generatedName(metadata.generateName ?? '', 'test') } = metadata;
  return { ...rest, metadata: { ...metadata, name, namespace: metadata.namespace || 'default' } };
}

function submissionOf({ value }: Source): Workflow {
  if (isWorkflow(value)) return value;
  const { kind, metadata } = value as KubeObject;
  const { name = '', namespace } = metadata;
  const made = workflowFromTemplate({ name, clusterScope: kind === CLUSTER_WORKFLOW_TEMPLATE.kind });
  if (kind !== CRON_WORKFLOW.kind) return { ...made, metadata: { ...made.metadata, namespace } };
  const { workflowSpec, workflowMetadata: { labels, annotations } = {} } = (value as CronWorkflow).spec;
  const inherited = { ...inheritedAnnotations(metadata), ...annotations };
  return {
    ...made,
    metadata: { generateName: `${name}-`, namespace, labels, annotations: inherited },
    spec: workflowSpec,
  };
}
