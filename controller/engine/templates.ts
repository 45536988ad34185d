import { withoutNulls } from '@/lib/language/manifests';
import { withTemplateDefaults } from '@/lib/language/merge';
import type { RunNode } from '@/lib/model/node';
import { type Run, specOf } from '@/lib/model/run';
import { type Call, callsOf, type Invocation, type Template } from '@/lib/model/template';
import {
  callOf,
  type ResolvedTemplate,
  refOfScope,
  resolveTemplate,
  scopeOfRef,
  templateNamed,
  templateOf,
} from '@/lib/model/templates';
import type { Pass } from './pass';
import { NodeFault } from './types';

const merged = new WeakMap<Template, { defaults: Template; template: Template }>();

function withDefaults(run: Run, { template, scope }: ResolvedTemplate): ResolvedTemplate {
  const defaults = specOf(run).templateDefaults;
  if (!defaults) return { template, scope };
  let known = merged.get(template);
  if (known?.defaults !== defaults) {
    known = { defaults, template: withTemplateDefaults(template, defaults) };
    merged.set(template, known);
  }
  return { template: known.template, scope };
}

/** The template that a node runs, with `templateDefaults` beneath it. */
export function templateFor(run: Run, node: RunNode): ResolvedTemplate {
  const resolved = templateOf(run, run.nodes, node);
  if (!resolved) throw new NodeFault(`template '${node.templateRef?.template ?? node.templateName}' not found`);
  return withDefaults(run, resolved);
}

export function callFor(run: Run, node: RunNode): Call {
  const call = callOf(run, run.nodes, node);
  if (!call) throw new NodeFault(`'${node.displayName}' is no longer a step or task of its template`);
  return call;
}

export function hooksOf({ hooks, onExit }: Pick<Call, 'hooks' | 'onExit'>): NonNullable<Call['hooks']> {
  return onExit ? { ...hooks, exit: { template: onExit } } : (hooks ?? {});
}

function invocationsIn(template: Template): Invocation[] {
  return callsOf(template).flatMap((call) => [call, ...Object.values(hooksOf(call))]);
}

/** Copies every template that these calls can reach into the run, so that later edits to them cannot change it. */
export function freezeTemplates(pass: Pass, scope: string, calls: readonly Invocation[]): void {
  const added: Record<string, Template> = {};
  const seen = new Set<Template>();
  const pending = calls.map((call) => ({ scope, call }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const found = resolveTemplate(pass.run, next.scope, next.call) ?? readTemplate(pass, next.scope, next.call, added);
    if (!found || seen.has(found.template)) continue;
    seen.add(found.template);
    for (const call of invocationsIn(found.template)) pending.push({ scope: found.scope, call });
  }
  const { frozen } = pass.run;
  if (Object.keys(added).length > 0)
    pass.setHead({ frozen: { ...frozen, templates: { ...frozen.templates, ...added } } });
}

function readTemplate(
  pass: Pass,
  from: string,
  call: Invocation,
  added: Record<string, Template>,
): ResolvedTemplate | undefined {
  const scope = call.templateRef ? scopeOfRef(call.templateRef) : from;
  const name = call.templateRef?.template ?? call.template ?? '';
  const ref = refOfScope(scope);
  // A name with a tag in it is known only when the call starts.
  if (!ref || `${ref.name}${name}`.includes('{{')) return undefined;
  const template = withoutNulls(templateNamed(pass.library.template(ref)?.spec.templates, name));
  if (template) added[`${scope}/${name}`] = template;
  return template && { template, scope };
}

/** Finds the template that a call names, and freezes it if this is its first use. */
export function templateToStart(pass: Pass, scope: string, call: Invocation): ResolvedTemplate {
  if (!resolveTemplate(pass.run, scope, call)) freezeTemplates(pass, scope, [call]);
  const resolved = resolveTemplate(pass.run, scope, call);
  if (resolved) return withDefaults(pass.run, resolved);
  const { templateRef: ref } = call;
  throw new NodeFault(
    ref ? `template '${ref.template}' not found in ${scopeOfRef(ref)}` : `template '${call.template}' not found`,
  );
}
