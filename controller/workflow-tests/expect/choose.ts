// From a test and its files to the workflow that it plays.
import { isWorkflow } from '@/controller/api/service/admission/admit-file';
import { refuseUnknownParameters } from '@/controller/api/service/admission/unknown-parameters';
import type { Settings } from '@/controller/engine/types';
import { quoted } from '@/lib/language/errors';
import { guidance } from '@/lib/language/suggest';
import { templatesAmong } from '@/lib/language/validate';
import { messageOf } from '@/lib/model/json';
import { parameterText } from '@/lib/model/template';
import type { TestSpec } from '@/lib/model/workflow-test';
import {
  errorsOf,
  type FileFault,
  faultIn,
  isStartable,
  isTemplate,
  nameOf,
  type Source,
  type Subject,
  workflowOf,
} from '../play/subject';

/** As `headway run` chooses, but a name can settle a doubt. Gives the reason if there is none to choose. */
function originOf({ workflow, entrypoint }: TestSpec, sources: readonly Source[]): Source | string {
  const all = sources.filter((each) => isStartable(each) || (entrypoint && isTemplate(each)));
  const named = all.filter(({ foundInFolder }) => !foundInFolder);
  const nearest = named.length > 0 ? named : all;
  const candidates = workflow ? all.filter((each) => nameOf(each) === workflow.replace(/-$/, '')) : nearest;
  const workflows = candidates.filter(({ value }) => isWorkflow(value));
  const rivals = workflows.length > 0 ? workflows : named.length > 0 ? candidates.slice(-1) : candidates;
  const [chosen, rival] = rivals;
  if (rival) return `the files hold ${rivals.map((each) => quoted(nameOf(each))).join(', ')}; name one in 'workflow'`;
  if (chosen) return chosen;
  if (workflow) return `the files hold no workflow ${quoted(workflow)}${guidance(workflow, all.map(nameOf))}`;
  return 'the files hold no workflow, and no template that has an entrypoint';
}

function unknownParameters(test: Source, { origin, sources, settings }: Subject, spec: TestSpec): FileFault[] {
  const templates = templatesAmong(sources.map(({ value }) => value));
  const submission = { workflow: workflowOf(origin, {}, spec.entrypoint), templates };
  return Object.keys(spec.parameters ?? {}).flatMap((name) => {
    try {
      refuseUnknownParameters([name], [submission], settings.workflowDefaults?.spec);
      return [];
    } catch (error) {
      return faultIn(test, { path: ['spec', 'parameters', name], message: messageOf(error) });
    }
  });
}

/** Tests in a row that play the same thing get one subject, so that it is checked once and they share its passes. */
export class Subjects {
  private last: { readonly key: string; readonly subject: Subject } | undefined;

  constructor(private readonly settings: Settings) {}

  of(test: Source, spec: TestSpec, sources: readonly Source[]): Subject | FileFault[] {
    const files = sources.map(({ file, foundInFolder }) => [file, foundInFolder]);
    const key = JSON.stringify([files, spec.workflow, spec.entrypoint, spec.parameters]);
    if (this.last?.key === key) return this.last.subject;
    const subject = subjectOf(test, spec, sources, this.settings);
    if (!Array.isArray(subject)) this.last = { key, subject };
    return subject;
  }
}

function subjectOf(
  test: Source,
  spec: TestSpec,
  sources: readonly Source[],
  settings: Settings,
): Subject | FileFault[] {
  const origin = originOf(spec, sources);
  if (typeof origin === 'string')
    return [faultIn(test, { path: ['spec', spec.workflow ? 'workflow' : 'files'], message: origin })];
  const parameters = Object.fromEntries(
    Object.entries(spec.parameters ?? {}).map(([name, value]) => [name, parameterText(value)]),
  );
  const errors = errorsOf(origin, sources, settings, { parameters, entrypoint: spec.entrypoint });
  if (errors.length > 0) return errors;
  const subject = { origin, workflow: workflowOf(origin, parameters, spec.entrypoint), sources, settings };
  const unknown = unknownParameters(test, subject, spec);
  return unknown.length > 0 ? unknown : subject;
}
