// Argo ignores a parameter that a workflow does not know, so a slip of the hand runs it with the default. Argo's routes
// keep that meaning; our own CLI and forms refuse.
import { quoted } from '@/lib/language/errors';
import { closest, guidance } from '@/lib/language/suggest';
import { templateReferences, type ValidationContext } from '@/lib/language/validate';
import { HeadwayError } from '@/lib/model/errors';
import type { Workflow, WorkflowSpec } from '@/lib/model/manifest';
import { scopeOfRef } from '@/lib/model/templates';

/** `workflow.parameters`, with the name that follows it if one does. The text is JSON, so quotes may be escaped. */
const READ = /workflow\.parameters(?:\??\.([\w-]+)|\[\s*\\?['"]([\w-]+))?/g;

export interface Submission {
  /** As it was written, before any parameter is put in. */
  readonly workflow: Workflow;
  readonly templates: ValidationContext['templates'];
}

function declaredBy({ workflow: { spec }, templates }: Submission, defaults?: WorkflowSpec): string[] {
  const specs = [spec, spec.workflowTemplateRef && templates(spec.workflowTemplateRef)?.spec, defaults];
  const entrypoint = specs.find((each) => each?.entrypoint)?.entrypoint;
  const inputs = specs.flatMap((each) => each?.templates ?? []).find(({ name }) => name === entrypoint)?.inputs;
  return [...specs.map((each) => each?.arguments), inputs]
    .flatMap((each) => each?.parameters ?? [])
    .map(({ name }) => name);
}

/** `json` stands for all of them at once. */
function readBy({ workflow, templates }: Submission, defaults?: WorkflowSpec): string[] {
  const manifests = new Map<string, unknown>([['', workflow]]);
  for (const manifest of manifests.values()) {
    for (const ref of templateReferences(manifest)) manifests.set(scopeOfRef(ref), templates(ref));
  }
  const reads = JSON.stringify([defaults, ...manifests.values()]).matchAll(READ);
  return [...reads].map(([, dotted, indexed]) => dotted ?? indexed ?? 'json');
}

/** Each of `assignments` is `name=value`, and must be known to at least one of the workflows. */
export function refuseUnknownParameters(
  assignments: readonly string[],
  submissions: readonly Submission[],
  defaults?: WorkflowSpec,
): void {
  if (assignments.length === 0) return;
  const declared = submissions.flatMap((each) => declaredBy(each, defaults));
  const read = submissions.flatMap((each) => readBy(each, defaults));
  const known = [...new Set([...declared, ...read.filter((name) => name !== 'json')])];
  const unknown = assignments
    .map((assignment) => assignment.split('=', 1).join())
    .filter((name) => !known.includes(name) && !(read.includes('json') && !closest(name, known)));
  const faults = unknown.map(
    (name) => `the workflow neither declares nor reads a parameter ${quoted(name)}${guidance(name, known)}`,
  );
  if (faults.length > 0) throw new HeadwayError('Invalid', faults.join('\n'));
}
