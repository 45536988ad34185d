// What a person can do to a single step. The server has the last word; this only decides what is offered.
import type { Intervention } from '../model/intervention';
import { isLeaf, isStep, type RunNode } from '../model/node';
import { hasEnded, isFailure } from '../model/phases';
import { type Run, specOf } from '../model/run';
import type { Parameter, Template } from '../model/template';
import { refOfScope, templateNamed, templateOf } from '../model/templates';
import { bodyOf } from './attempts';

export type StepAction = 'edit' | 'skip' | 'restart';

export const STEP_ACTION_LABELS: Readonly<Record<StepAction, string>> = {
  edit: 'Edit and retry',
  skip: 'Skip',
  restart: 'Restart',
};

export function stepActionsOf({ nodes, status, spec }: Run, step: RunNode): StepAction[] {
  const body = bodyOf(nodes, step);
  const isSkippable = isLeaf(body) && !step.daemon && !step.reopened && !body.ending;
  if (hasEnded(status.phase)) {
    const isEditable = isLeaf(body) || body.type === 'Skipped';
    return isFailure(step.phase) && isEditable ? ['edit', ...(isSkippable ? (['skip'] as const) : [])] : [];
  }
  if (!isSkippable || spec.shutdown === 'Terminate') return [];
  if (isStep(body) && body.step && !hasEnded(body.phase)) return ['restart', 'skip'];
  return isFailure(step.phase) || (!hasEnded(step.phase) && body.type !== 'Suspend') ? ['skip'] : [];
}

/** The nearest of the workflow's own templates that holds what a step runs. A step that could not start is its caller's fault. */
export function ownTemplateOf(run: Run, step: RunNode): Template | undefined {
  const named = [...(step.type === 'Skipped' ? [] : [step]), ...run.nodes.ancestors(step)].find(
    ({ templateName, templateRef }) => templateName ?? templateRef,
  );
  const isOwn = named?.templateName && !refOfScope(named.templateScope ?? '');
  return isOwn ? templateNamed(run.spec.templates, named.templateName ?? '') : undefined;
}

/** The outputs that can be given to a step that is skipped. None is required here, since only some may be read. */
export function givableOutputs(run: Run, step: RunNode): Parameter[] {
  const { outputs = specOf(run).templateDefaults?.outputs } = templateOf(run, run.nodes, step)?.template ?? {};
  const fields = [
    ...(outputs?.parameters ?? []).map(({ name, description }) => ({ name, description })),
    ...(outputs?.artifacts ?? []).map(({ name }) => ({ name, description: 'An artifact: a file with this text.' })),
  ];
  const result = fields.some(({ name }) => name === 'result')
    ? []
    : [{ name: 'result', description: 'What it would have printed.' }];
  return [...fields, ...result].map((field) => ({ ...field, value: '' }));
}

export function describeIntervention(intervention: Intervention): { text: string; detail?: string } {
  const { by } = intervention;
  if (intervention.action === 'restart') return { text: `Restarted by ${by}` };
  if (intervention.action === 'skip')
    return { text: `Skipped by ${by}`, detail: intervention.failure && `It had failed: ${intervention.failure}` };
  const detail = intervention.inputs.map(({ name, from, to }) => `${name}: “${from}” became “${to}”`).join('; ');
  return { text: `Inputs edited by ${by}`, detail };
}

/** Those of a step and of its attempts, oldest first. */
export function interventionsOn(nodes: readonly (RunNode | undefined)[]): Intervention[] {
  const all = nodes.flatMap((node) => node?.interventions ?? []);
  // A restarted step carries the record of the attempt that it replaced.
  return [...new Map(all.map((each) => [`${each.action} ${each.atMs}`, each])).values()].sort(
    (a, b) => a.atMs - b.atMs,
  );
}
