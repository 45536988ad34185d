import type { WorkflowSpec, WorkflowTemplateRef } from '../../model/manifest';
import type { ObjectMeta } from '../../model/objects';
import type { Call, Template } from '../../model/template';
import { joinSpecs } from '../merge';
import { checkHooks } from './calls';
import type { ValidationContext } from './context';
import { callsIn, type Found, type Home, homeOf, hooksIn, TemplateLookup, trustedSpec } from './library';
import { asWritten, checkLabels, checkNames, FIELD_NAME } from './names';
import type { Place } from './place';
import { checkExecutorPlugins } from './plugins';
import { checkDuration, checkSettings } from './settings';
import { TemplateChecker } from './template';
import { checkArguments, checkSupplied } from './values';
import { checkExpressionAt, globalVariables } from './variables';

/** The object that a spec belongs to. */
export interface SpecOwner {
  metadata: ObjectMeta | undefined;
  /** Set for a template, which may leave its entrypoint and its arguments to the workflows that use it. */
  asTemplate?: WorkflowTemplateRef;
  needsValues: boolean;
}

/** Follows every call, so that the library comes to hold all that can run. Gives the template with its inline ones. */
function follow({ template, home, at }: Found, library: TemplateLookup): [Template, Home, Place][] {
  const followed: [Template, Home, Place][] = [[template, home, at]];
  for (const [call, place] of callsIn(template, at)) {
    const found = library.resolve(call, home, place);
    if (found && call.inline) for (const each of follow(found, library)) followed.push(each);
  }
  return followed;
}

function followHooks(owner: Pick<Call, 'hooks' | 'onExit'>, home: Home, at: Place, library: TemplateLookup): void {
  if (!owner.onExit && !owner.hooks) return;
  library.named(owner.onExit, home, at.in('onExit'), 'warning');
  for (const [hook, place] of hooksIn(owner, at)) library.resolve(hook, home, place, 'warning');
}

function reachAll(home: Home, { hooks }: WorkflowSpec, at: Place, library: TemplateLookup): Template[] {
  for (const index of home.spec.templates?.keys() ?? []) library.reach(home, index);
  for (const found of library.reached.values()) follow(found, library);
  library.isPastCalls = true;
  followHooks({ hooks }, home, at, library);
  const templates: Template[] = [];
  for (const found of library.reached.values()) {
    for (const [template, itsHome, place] of follow(found, library)) {
      templates.push(template);
      for (const [call, callAt] of callsIn(template, place)) followHooks(call, itsHome, callAt, library);
    }
  }
  return templates;
}

function checkOwnFields(spec: WorkflowSpec, at: Place, { mode }: ValidationContext): void {
  checkNames(at.each('templates', spec.templates), FIELD_NAME, asWritten);
  checkSettings(spec, at, mode);
  checkExecutorPlugins(spec, at);
  checkDuration(spec.podGC?.deleteDelayDuration, at.in('podGC', 'deleteDelayDuration'));
  checkLabels(
    spec.podGC?.labelSelector?.matchLabels as ObjectMeta['labels'],
    at.in('podGC', 'labelSelector', 'matchLabels'),
  );
  for (const [key, { expression }] of Object.entries(spec.workflowMetadata?.labelsFrom ?? {})) {
    checkExpressionAt(expression, at.in('workflowMetadata', 'labelsFrom', key, 'expression'));
  }
  if (spec.workflowTemplateRef && spec.templates?.length) {
    at.in('templates').error('a workflow with a workflowTemplateRef cannot have templates of its own');
  }
}

/** The workflow's own arguments first, so that each keeps its place, and then those that it inherits. */
function checkWorkflowArguments(spec: WorkflowSpec, joined: WorkflowSpec, at: Place, needsValues: boolean): void {
  const inherited = new Map(joined.arguments?.parameters?.map((each) => [each.name, each]));
  const written = spec.arguments?.parameters ?? [];
  // Merging with a template goes by name, so there Argo lets a name be given twice.
  const distinct = spec.workflowTemplateRef ? [...new Map(written.map((each) => [each.name, each])).values()] : written;
  const own = distinct.map((each) => (each.value === undefined && inherited.get(each.name)) || each);
  for (const { name } of own) inherited.delete(name);
  checkArguments(
    { ...spec.arguments, parameters: [...own, ...inherited.values()] },
    at.in('arguments'),
    needsValues,
    asWritten,
  );
}

/** The controller's defaults may bring templates too. */
function ownHome(spec: WorkflowSpec, defaults: WorkflowSpec | undefined, at: Place): Home {
  const own = homeOf(spec, at);
  const added = defaults?.templates?.filter(({ name = '' }) => !own.indexes.has(name));
  return added ? homeOf({ ...spec, templates: [...(spec.templates ?? []), ...added] }, at) : own;
}

function referredHome(ref: WorkflowTemplateRef, at: Place, library: TemplateLookup): Home | undefined {
  if (!ref.name) at.error("'name' is required");
  const home = library.home(ref, at.in('name'));
  for (const { path, severity, message } of home?.shapeFaults ?? []) home?.at.in(...path).report(severity, message);
  return home;
}

export function checkSpec(spec: WorkflowSpec, at: Place, owner: SpecOwner, context: ValidationContext): void {
  checkOwnFields(spec, at, context);
  const library = new TemplateLookup(context);
  const ref = spec.workflowTemplateRef;
  const defaults = context.defaults?.spec && trustedSpec(context.defaults.spec, at, context).spec;
  const home = ref ? referredHome(ref, at.in('workflowTemplateRef'), library) : ownHome(spec, defaults, at);
  if (!home) return;
  if (owner.asTemplate && !ref) library.register(owner.asTemplate, home);
  const joined = joinSpecs(spec, ref && home.spec, defaults);
  checkWorkflowArguments(spec, joined, at, owner.needsValues);
  if (!joined.entrypoint && !owner.asTemplate) at.error("'entrypoint' is required");

  const variables = globalVariables({
    spec: joined,
    metadata: [owner.metadata, context.defaults?.metadata],
    templates: reachAll(home, ref ? { hooks: { ...home.spec.hooks, ...spec.hooks } } : spec, at, library),
    isTemplate: owner.asTemplate !== undefined,
  });
  const checker = new TemplateChecker(library, joined.templateDefaults, context.mode);
  for (const field of ['entrypoint', 'onExit'] as const) {
    const found = library.named(ref ? spec[field] || home.spec[field] : joined[field], home, at.in(field));
    if (found && !owner.asTemplate) checkSupplied(checker.withDefaults(found), joined.arguments, at.in(field), 'error');
  }
  checkHooks(spec, at, checker.callContext(home, variables));
  for (const found of library.reached.values()) checker.check(found, variables);
}
