// Which of the manifests is to run. This is needed before they are checked, so nothing here trusts their shape.
import { isWorkflow } from '@/controller/api/service/admission/admit-file';
import { isStartable, nameOf, type Source } from '@/controller/workflow-tests/play/subject';
import { quoted } from '@/lib/language/errors';
import { guidance } from '@/lib/language/suggest';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { ARGO_API_VERSION } from '@/lib/model/kinds';
import { type Input, sourcesOf } from '../input';

function fieldOf(value: unknown, name: string): Record<string, unknown> {
  return isRecord(value) && isRecord(value[name]) ? value[name] : {};
}

function specOf({ value }: Source): Record<string, unknown> {
  const spec = fieldOf(value, 'spec');
  return isRecord(spec.workflowSpec) ? spec.workflowSpec : spec;
}

function templateNamesOf(source: Source): string[] {
  return [specOf(source).templates]
    .flat()
    .flatMap((each) => (isRecord(each) && typeof each.name === 'string' ? each.name : []));
}

export function subjectOf(inputs: readonly Input[]): Source | undefined {
  const named = inputs.filter(({ foundInFolder }) => !foundInFolder);
  const sources = (named.length > 0 ? named : inputs).flatMap(sourcesOf);
  return sources.find(({ value }) => isWorkflow(value)) ?? sources.findLast(isStartable);
}

/** What tells the runs of a subject from others. */
export function identityOf(
  subject: Source,
  defaultNamespace: string,
): { namespace: string; name?: string; generateName?: string } {
  const { namespace, name, generateName } = fieldOf(subject.value, 'metadata');
  const place = { namespace: (typeof namespace === 'string' && namespace) || defaultNamespace };
  if (!isWorkflow(subject.value)) return { ...place, generateName: `${nameOf(subject)}-` };
  return name === undefined ? { ...place, generateName: String(generateName) } : { ...place, name: nameOf(subject) };
}

/**
 * Puts a workflow that runs only this template in the subject's place. The template may be in any of the files, and has
 * the subject's arguments and volumes. Exit handlers and hooks belong to the whole, and are left out.
 */
export function withEntrypoint(inputs: readonly Input[], entrypoint: string): Input[] {
  const sources = inputs.flatMap(sourcesOf);
  const subject = subjectOf(inputs);
  const owner = [...sources, ...(subject ? [subject] : [])].findLast((each) =>
    templateNamesOf(each).includes(entrypoint),
  );
  if (!owner) {
    const names = [...new Set(sources.flatMap(templateNamesOf))];
    throw new HeadwayError('Invalid', `there is no template ${quoted(entrypoint)} here${guidance(entrypoint, names)}`);
  }
  const { onExit, hooks, workflowTemplateRef, ...spec } = { ...specOf(owner), ...(subject && specOf(subject)) };
  const { namespace, annotations } = fieldOf((subject ?? owner).value, 'metadata');
  const value = {
    apiVersion: ARGO_API_VERSION,
    kind: 'Workflow',
    metadata: { generateName: `${entrypoint.toLowerCase()}-`, namespace, annotations },
    spec: { ...spec, templates: specOf(owner).templates, entrypoint },
  };
  const others = inputs.map((input) => ({
    ...input,
    documents: input.documents.filter((each) => !isWorkflow(each.value)),
  }));
  const documents = [{ value, locate: owner.locate }];
  return [
    ...others,
    {
      name: owner.file,
      bytes: new Uint8Array(),
      foundInFolder: inputs.every((each) => each.foundInFolder),
      documents,
      faults: [],
    },
  ];
}
