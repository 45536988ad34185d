import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Path, Position } from '@/lib/language/fault';
import {
  type Fault,
  formatFault,
  inFileOrder,
  isError,
  templatesAmong,
  type ValidationContext,
} from '@/lib/language/validate';
import { foreignKindOf, SKIPPED } from '@/lib/language/validate/foreign';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { CLUSTER_WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import type { Workflow } from '@/lib/model/manifest';
import { type KubeObject, keyText } from '@/lib/model/objects';
import { isWorkflowTest, TEST_KIND } from '@/lib/model/workflow-test';
import type { Context } from '../context';
import { faultsOf, templatesFor } from './admit';
import { withSubmitOptions } from './submit-options';
import { refuseUnknownParameters, type Submission } from './unknown-parameters';

const MAX_DOCUMENTS = 1000;
const ONLY_TESTED = 'which is for `headway test`';

interface FileDocument {
  readonly value: unknown;
  readonly locate: (path: Path, excerpt?: string) => Position | Promise<Position | undefined>;
}

export interface ManifestFile {
  /** What to call it in faults. */
  readonly name?: string;
  readonly documents: readonly FileDocument[];
  readonly faults: readonly Fault[];
}

export async function located(document: FileDocument, fault: Fault, path = fault.path): Promise<Fault> {
  return { ...fault, position: await document.locate(path, fault.excerpt) };
}

export interface ManifestFiles {
  readonly files: readonly ManifestFile[];
  /** For the objects that name none. */
  readonly namespace?: string;
  /** `name=value`, for its workflows. */
  readonly parameters?: string[];
}

export interface InspectedFile {
  readonly name?: string;
  /** Its documents that have no error. Each has its namespace. */
  readonly manifests: readonly KubeObject[];
  readonly faults: readonly Fault[];
}

export function isWorkflow(manifest: unknown): manifest is Workflow {
  return isRecord(manifest) && manifest.kind === 'Workflow';
}

/** Refuses if any file has an error, naming every one; otherwise gives the warnings. */
export function refuseErrorsIn(files: readonly InspectedFile[]): string[] {
  const lines = (wanted: (fault: Fault) => boolean): string[] =>
    files.flatMap(({ name, faults }) => faults.filter(wanted).map((fault) => formatFault(fault, name)));
  if (lines(isError).length > 0) throw new HeadwayError('Invalid', lines(isError).join('\n'));
  return lines(() => true);
}

/** Checks files whose documents may refer to one another, in any order. A `draft`'s parameters may still lack their values. */
export async function inspectFiles(
  context: Context,
  request: ManifestFiles & { readonly draft?: boolean },
): Promise<InspectedFile[]> {
  const values = request.files.flatMap(({ documents }) => documents.map(({ value }) => value));
  if (values.length > MAX_DOCUMENTS)
    throw new HeadwayError('TooLarge', `there are more than ${MAX_DOCUMENTS} documents`);
  const namespaceOf = (value: unknown): string => {
    const named = isRecord(value) && isRecord(value.metadata) ? value.metadata.namespace : undefined;
    return (typeof named === 'string' && named) || request.namespace || 'default';
  };
  const submissions: Submission[] = [];
  const checkedFiles: { file: ManifestFile; manifests: KubeObject[]; found: [FileDocument, Fault][] }[] = [];
  const workflowKeys = new Set<string>();
  for (const file of request.files) {
    const manifests: KubeObject[] = [];
    const found: [FileDocument, Fault][] = [];
    for (const document of file.documents) {
      const { value } = document;
      const namespace = namespaceOf(value);
      const atHand = templatesAmong(values.filter((each) => isClusterScoped(each) || namespaceOf(each) === namespace));
      const templates = await templatesFor(context, value, { namespace, atHand });
      const checked = await check(context, value, templates, request);
      const name = isWorkflow(checked.manifest) && checked.manifest.metadata.name;
      if (name && workflowKeys.has(keyText({ namespace, name }))) {
        checked.faults.push({
          severity: 'error',
          path: ['metadata', 'name'],
          message: `another workflow here is named '${name}' too`,
        });
      }
      if (name) workflowKeys.add(keyText({ namespace, name }));
      for (const fault of checked.faults) found.push([document, fault]);
      if (checked.manifest) manifests.push(placed(checked.manifest, namespace));
      if (checked.manifest && isWorkflow(value)) submissions.push({ workflow: value, templates });
      // The controller shares this thread.
      await nextTurn();
    }
    checkedFiles.push({ file, manifests, found });
  }
  if (submissions.length > 0)
    refuseUnknownParameters(request.parameters ?? [], submissions, context.config.workflowDefaults?.spec);
  // All at once, since a large file is read again to find them.
  return Promise.all(
    checkedFiles.map(async ({ file, manifests, found }) => {
      const faults = await Promise.all(found.map(([document, fault]) => located(document, fault)));
      return { name: file.name, manifests, faults: inFileOrder([...file.faults, ...faults]) };
    }),
  );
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
  const foreign = foreignKindOf(value);
  if (foreign)
    return { faults: [{ severity: 'warning', path: ['kind'], message: `skipped this ${foreign}, ${SKIPPED}` }] };
  if (isWorkflowTest(value))
    return { faults: [{ severity: 'warning', path: ['kind'], message: `skipped this ${TEST_KIND}, ${ONLY_TESTED}` }] };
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
