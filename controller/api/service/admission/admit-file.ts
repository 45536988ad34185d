import { setImmediate as nextTurn } from 'node:timers/promises';
import { type ManifestDocument, readManifests } from '@/lib/language/manifests';
import { type Fault, inFileOrder, isError, templatesAmong, type ValidationContext } from '@/lib/language/validate';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { CLUSTER_WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import type { Workflow } from '@/lib/model/manifest';
import type { KubeObject } from '@/lib/model/objects';
import type { Caller, Context } from '../context';
import { faultsOf, refuseErrors, templatesFor } from './admit';
import { withSubmitOptions } from './submit-options';
import { refuseUnknownParameters, type Submission } from './unknown-parameters';

const MAX_DOCUMENTS = 1000;

export interface ManifestFile {
  /** YAML or JSON, with any number of documents. */
  readonly source: string | Uint8Array;
  /** What to call it in faults. */
  readonly file?: string;
  /** For the objects that name none. */
  readonly namespace?: string;
  /** `name=value`, for its workflows. */
  readonly parameters?: string[];
}

export interface AdmittedFile {
  /** Each has its namespace. */
  readonly manifests: readonly KubeObject[];
  readonly warnings: readonly string[];
}

export function isWorkflow(manifest: unknown): manifest is Workflow {
  return isRecord(manifest) && manifest.kind === 'Workflow';
}

/** Checks a whole file, whose documents may refer to one another, and names every fault with its line. */
export async function admitFile(context: Context, caller: Caller, request: ManifestFile): Promise<AdmittedFile> {
  const { manifests, faults } = await inspectFile(context, caller, request);
  const warnings = refuseErrors(faults, request.file);
  if (manifests.length === 0)
    throw new HeadwayError('Invalid', `there is no manifest in ${request.file ?? 'the text'}`);
  return { manifests, warnings };
}

/** The file's faults, and its documents that have no error. A `draft`'s parameters may still lack their values. */
export async function inspectFile(
  context: Context,
  caller: Caller,
  request: ManifestFile & { readonly draft?: boolean },
): Promise<{ manifests: KubeObject[]; faults: Fault[] }> {
  const { documents, faults } = readManifests(request.source);
  if (documents.length > MAX_DOCUMENTS)
    throw new HeadwayError('TooLarge', `the file has more than ${MAX_DOCUMENTS} documents`);
  const namespaceOf = ({ value }: ManifestDocument): string => {
    const named = isRecord(value) && isRecord(value.metadata) ? value.metadata.namespace : undefined;
    return (typeof named === 'string' && named) || request.namespace || 'default';
  };
  const manifests: KubeObject[] = [];
  const submissions: Submission[] = [];
  for (const document of documents) {
    const namespace = namespaceOf(document);
    const neighbours = documents.filter((each) => isClusterScoped(each.value) || namespaceOf(each) === namespace);
    const atHand = templatesAmong(neighbours.map(({ value }) => value));
    const templates = await templatesFor(context, caller, document.value, { namespace, atHand });
    const checked = await check(context, document.value, templates, request);
    faults.push(...checked.faults.map((fault) => ({ ...fault, position: document.locate(fault.path, fault.excerpt) })));
    if (checked.manifest) manifests.push(placed(checked.manifest, namespace));
    if (checked.manifest && isWorkflow(document.value)) submissions.push({ workflow: document.value, templates });
    // The controller shares this thread.
    await nextTurn();
  }
  if (submissions.length > 0)
    refuseUnknownParameters(request.parameters ?? [], submissions, context.config.workflowDefaults?.spec);
  return { manifests, faults: inFileOrder(faults) };
}

function isClusterScoped(manifest: unknown): boolean {
  return isRecord(manifest) && manifest.kind === CLUSTER_WORKFLOW_TEMPLATE.kind;
}

function placed(manifest: KubeObject, namespace: string): KubeObject {
  return {
    ...manifest,
    metadata: { ...manifest.metadata, namespace: isClusterScoped(manifest) ? undefined : namespace },
  };
}

/** There is a manifest only if it has no error. */
async function check(
  context: Context,
  value: unknown,
  templates: ValidationContext['templates'],
  { parameters = [], draft = false }: { parameters?: string[]; draft?: boolean },
): Promise<{ faults: Fault[]; manifest?: KubeObject }> {
  // A template may be stored before those that it uses, as with kubectl. A workflow needs them now.
  const tolerate = isWorkflow(value) ? [] : (['missingTemplates'] as const);
  const faults = await faultsOf(context, value, {
    templates,
    tolerate,
    submitting: isWorkflow(value) && parameters.length === 0 && !draft,
  });
  const errors = faults.filter(isError);
  if (!isWorkflow(value) || parameters.length === 0)
    return { faults, manifest: errors.length > 0 ? undefined : (value as KubeObject) };
  // A fault elsewhere may be a tag that one of the parameters fills.
  if (errors.some(({ path }) => path.length < 2 || path[1] === 'arguments')) return { faults };
  const manifest = withSubmitOptions(value, { parameters });
  const left = await faultsOf(context, manifest, { templates, submitting: true });
  return { faults: left, manifest: left.some(isError) ? undefined : manifest };
}
