// Finds the templates that a run's nodes and calls refer to, in the run itself: nothing here reads a store.

import { getOrInsert } from '../base/maps';
import type { RunNode } from './node';
import { type RunHead, specOf } from './run';
import { type Call, callsOf, type Invocation, type Template, type TemplateRef } from './template';
import type { NodeTree } from './tree';

export interface ResolvedTemplate {
  readonly template: Template;
  /** Where the plain names inside it are looked up. */
  readonly scope: string;
}

export function localScope(run: RunHead): string {
  return `local/${run.metadata.name}`;
}

export function scopeOfRef(ref: Pick<TemplateRef, 'name' | 'clusterScope'>): string {
  return `${ref.clusterScope ? 'cluster' : 'namespaced'}/${ref.name}`;
}

/** The template resource that a scope stands for; nothing for the workflow's own. */
export function refOfScope(scope: string): Pick<TemplateRef, 'name' | 'clusterScope'> | undefined {
  const [kind, name = ''] = scope.split('/');
  return kind === 'cluster' || kind === 'namespaced' ? { name, clusterScope: kind === 'cluster' } : undefined;
}

const templatesByName = new WeakMap<readonly Template[], Map<string | undefined, Template>>();

export function templateNamed(templates: readonly Template[] | undefined, name: string): Template | undefined {
  if (!templates) return undefined;
  return getOrInsert(templatesByName, templates, () => new Map(templates.map((each) => [each.name, each]))).get(name);
}

/** The template as written, without `templateDefaults`. `scope` is that of the template that the call stands in. */
export function resolveTemplate(run: RunHead, scope: string, call: Invocation): ResolvedTemplate | undefined {
  if (call.inline) return { template: call.inline, scope };
  const home = call.templateRef ? scopeOfRef(call.templateRef) : scope;
  const name = call.templateRef?.template ?? call.template ?? '';
  const template = refOfScope(home)
    ? run.frozen.templates?.[`${home}/${name}`]
    : templateNamed(specOf(run).templates, name);
  return template && { template, scope: home };
}

const callsByName = new WeakMap<object, Map<string, Call>>();

export function callNamed(template: Template, name: string): Call | undefined {
  const body = template.dag ?? template.steps;
  if (!body) return undefined;
  return getOrInsert(callsByName, body, () => new Map(callsOf(template).map((call) => [call.name, call]))).get(name);
}

/** The step or task that a node comes from. */
export function callOf(run: RunHead, nodes: NodeTree, node: RunNode): Call | undefined {
  const boundary = nodes.get(node.boundaryId);
  const template = boundary && templateOf(run, nodes, boundary)?.template;
  return template && node.call !== undefined ? callNamed(template, node.call) : undefined;
}

const filledTemplates = new WeakMap<object, Template>();

function withCalls(template: Template, calls: NonNullable<RunNode['calls']>): Template {
  const known = filledTemplates.get(calls);
  if (known) return known;
  let index = 0;
  const filled = (call: Call): Call => ({ ...call, ...calls[index++] });
  const { steps, dag } = template;
  const result = {
    ...template,
    ...(steps && { steps: steps.map((group) => group.map(filled)) }),
    ...(dag && { dag: { ...dag, tasks: dag.tasks.map(filled) } }),
  };
  filledTemplates.set(calls, result);
  return result;
}

/** The template that a node runs, with its calls named as they ran. Step groups and a set's containers have none. */
export function templateOf(run: RunHead, nodes: NodeTree, node: RunNode): ResolvedTemplate | undefined {
  if (node.type === 'StepGroup' || node.type === 'Container') return undefined;
  const { templateName: template, templateRef, calls } = node;
  const inline = template || templateRef ? undefined : callOf(run, nodes, node)?.inline;
  if (!template && !templateRef && !inline) return undefined;
  const resolved = resolveTemplate(run, node.templateScope ?? localScope(run), { template, templateRef, inline });
  return resolved && calls ? { ...resolved, template: withCalls(resolved.template, calls) } : resolved;
}
