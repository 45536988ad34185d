// What steps and tasks have in common.
import { type Call, isLoop, type Template } from '../../model/template';
import { quoted } from '../errors';
import { CANDIDATES_TRIED } from '../suggest';
import { hasTags } from '../tags';
import { parseWhen } from '../when';
import { type Found, type Home, hooksIn, type TemplateLookup } from './library';
import type { Place } from './place';
import { checkCount } from './settings';
import { checkArguments, checkSupplied } from './values';
import { checkExpressionAt, checkTags, itemVariables, producerVariables, together, type Variables } from './variables';

const TARGETS = ['template', 'templateRef', 'inline'] as const;

/** What the check of a steps or DAG template needs from the check of the whole spec. */
export interface CallContext {
  library: TemplateLookup;
  home: Home;
  /** The workflow's variables and the template's own. */
  variables: Variables;
  withDefaults(found: Found): Template;
  checkInline(found: Found, variables: Variables): void;
}

/** The variables under `steps.` or `tasks.`, whoever asks. */
export class Siblings implements Variables {
  readonly indexes: ReadonlyMap<string, number>;
  readonly hasComputedNames: boolean;
  private readonly fields = {
    loop: new Map<Template | undefined, Variables>(),
    single: new Map<Template | undefined, Variables>(),
  };

  constructor(
    private readonly root: 'steps' | 'tasks',
    private readonly calls: readonly (readonly [Call, Place])[],
    private readonly around: CallContext,
  ) {
    this.indexes = new Map(calls.map(([{ name }], index) => [name, index]));
    this.hasComputedNames = calls.some(([{ name }]) => hasTags(name));
  }

  /** The step or task that a variable comes from. */
  indexOf(name: string): number | undefined {
    const start = this.root.length + 1;
    if (!name.startsWith(this.root) || name[start - 1] !== '.') return undefined;
    const end = name.indexOf('.', start);
    return this.indexes.get(name.slice(start, end < 0 ? undefined : end));
  }

  has(name: string, at: Place): boolean {
    const index = this.indexOf(name);
    if (index === undefined) return this.hasComputedNames && name.startsWith(`${this.root}.`);
    const dot = name.indexOf('.', this.root.length + 1);
    return this.fieldsOf(index).has(dot < 0 ? '' : name.slice(dot + 1), at);
  }

  near(name: string): readonly string[] {
    const [, producer = '', ...rest] = name.split('.');
    const index = this.indexes.get(producer);
    if (index === undefined)
      return this.calls.slice(0, CANDIDATES_TRIED).map(([call]) => [this.root, call.name, ...rest].join('.'));
    return this.fieldsOf(index)
      .near(name)
      .map((field) => `${this.root}.${producer}.${field}`);
  }

  whyNot(name: string): string | undefined {
    const [root, producer = '', field] = name.split('.', 3);
    if (root !== 'steps' && root !== 'tasks') return undefined;
    if (root !== this.root) return `this template has ${this.root}, not ${root}`;
    if (!this.indexes.has(producer)) return `there is no ${root.slice(0, -1)} ${quoted(producer)}`;
    return field === 'ip' ? 'only a daemon has an address' : `the template of ${quoted(producer)} does not give it`;
  }

  private fieldsOf(index: number): Variables {
    const [call, at] = this.calls[index] ?? [];
    const found = call && at && this.around.library.resolve(call, this.around.home, at);
    const loops = call !== undefined && isLoop(call);
    const known = loops ? this.fields.loop : this.fields.single;
    const fields = known.get(found?.template) ?? producerVariables(found && this.around.withDefaults(found), loops);
    known.set(found?.template, fields);
    return fields;
  }
}

function checkLoop({ withItems, withParam, withSequence }: Call, at: Place): void {
  if ([withItems?.length, withParam, withSequence].filter(Boolean).length > 1) {
    at.error('only one of withItems, withParam and withSequence can be given');
  }
  if (withSequence?.count !== undefined && withSequence.end !== undefined) {
    at.in('withSequence').error('only one of count and end can be given');
  }
  for (const field of ['start', 'end', 'count'] as const)
    checkCount(withSequence?.[field], at.in('withSequence', field));
}

/** Argo finds a hook's template only when the hook fires, so a fault there is a warning. */
export function checkHooks(owner: Pick<Call, 'hooks'>, at: Place, around: CallContext, variables?: Variables): void {
  for (const [hook, place, name] of hooksIn(owner, at)) {
    if (name !== 'exit' && !hook.expression) place.error("a hook other than 'exit' needs an expression");
    if (!hook.template && !hook.templateRef) place.error("a hook needs a 'template' or a 'templateRef'");
    checkExpressionAt(hook.expression, place.in('expression'), variables);
    const found = around.library.resolve(hook, around.home, place, 'warning');
    if (found) checkSupplied(around.withDefaults(found), hook.arguments, place, 'warning');
  }
}

export function checkCall(call: Call, at: Place, siblings: Variables, around: CallContext): void {
  const { inline, templateRef, when } = call;
  at.spend('call');
  const variables = together(itemVariables(call), around.variables, siblings);
  if (TARGETS.filter((field) => field in call && call[field] !== '').length !== 1) {
    at.error("give exactly one of 'template', 'templateRef' and 'inline'");
  }
  if (templateRef && !(templateRef.name && templateRef.template)) {
    at.in('templateRef').error("both 'name' and 'template' are required");
  }
  if (call.withItems ?? call.withParam ?? call.withSequence) checkLoop(call, at);
  if (call.arguments) checkArguments(call.arguments, at.in('arguments'), true);
  if (call.hooks) checkHooks(call, at, around, variables);
  checkTags(inline ? { ...call, inline: undefined } : call, at, variables);
  if (when && !hasTags(when)) at.in('when').attempt('warning', () => parseWhen(when, at.budget));
  const found = around.library.resolve(call, around.home, at);
  if (found) checkSupplied(around.withDefaults(found), call.arguments, at, 'error');
  if (found && inline) around.checkInline(found, variables);
}

export function hasHooks(call: Call): boolean {
  return Boolean(call.hooks ?? call.onExit);
}
