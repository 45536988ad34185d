import type { WorkflowSpec } from '@/lib/model/manifest';
import { type Call, callsOf, type Template } from '@/lib/model/template';
import type { Random } from './random';
import { LEVELS, randomWorkflow } from './random-workflow';

function mapCalls(template: Template, change: (call: Call) => Call): Template {
  const { steps, dag } = template;
  return {
    ...template,
    steps: steps?.map((group) => group.map(change)),
    dag: dag && { ...dag, tasks: dag.tasks.map(change) },
  };
}

function renamed(template: Template, random: Random): Template {
  const { name } = random.pick(callsOf(template));
  return JSON.parse(JSON.stringify(template).replace(new RegExp(`\\b${name}\\b`, 'g'), `${name}r`));
}

function withNewCall({ steps, dag, ...template }: Template, random: Random): Template {
  const call = { name: `n${random.between(0, 1e6)}`, template: `t${LEVELS}-1` };
  return {
    ...template,
    steps: steps?.toSpliced(random.between(0, steps.length), 0, [call]),
    dag: dag && { ...dag, tasks: [call, ...dag.tasks] },
  };
}

function mended(template: Template, random: Random, timeless: boolean): Template {
  const { container, retryStrategy } = template;
  const replaced = (): Template =>
    randomWorkflow(random, timeless).templates?.find(({ name }) => name === template.name) ?? template;
  const ofAny = [replaced, (): Template => ({ ...template, retryStrategy: retryStrategy ? undefined : { limit: 1 } })];
  const ofStep = (): Template => ({ ...template, container: { ...container, args: [`v${random.between(0, 1e6)}`] } });
  const ofGroup = [
    (): Template => renamed(template, random),
    (): Template => withNewCall(template, random),
    (): Template => mapCalls(template, (call) => ({ ...call, withItems: call.withItems && ['c', 'd', 'a'] })),
    (): Template => mapCalls(template, (call) => ({ ...call, when: undefined })),
  ];
  return random.pick([...ofAny, ...(container ? [ofStep, ofStep] : callsOf(template).length > 0 ? ofGroup : [])])();
}

/** A workflow of `randomWorkflow`, as its author might change it: other commands, and steps added, renamed or replaced. */
export function randomMend(spec: WorkflowSpec, random: Random, timeless: boolean): WorkflowSpec {
  return {
    ...spec,
    templates: spec.templates?.map((each) => (random.bool(0.2) ? mended(each, random, timeless) : each)),
  };
}
