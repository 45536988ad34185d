// Finds the templates that a spec can reach, in itself and in the WorkflowTemplates that it refers to.
import type { WorkflowSpec, WorkflowTemplateRef } from '../../model/manifest';
import type { Call, Invocation, Template } from '../../model/template';
import { scopeOfRef } from '../../model/templates';
import { quoted } from '../errors';
import type { Fault } from '../fault';
import { guidance } from '../suggest';
import { hasTags } from '../tags';
import type { ValidationContext } from './context';
import { Place, Report, type Severity } from './place';
import { workflowSpec } from './schema/kinds';
import { conformRoot } from './shape';

/** A spec in which plain template names are looked up. */
export interface Home {
  spec: WorkflowSpec;
  at: Place;
  indexes: ReadonlyMap<string, number>;
  /** How messages name it; the manifest under check has no title. */
  title?: string;
  /** Faults in the shape of another object, which matter only for those of its templates that are used. */
  shapeFaults: readonly Fault[];
}

export interface Found {
  template: Template;
  home: Home;
  at: Place;
}

export function homeOf(spec: WorkflowSpec, at: Place): Home {
  const indexes = new Map(spec.templates?.map((template, index) => [template.name ?? '', index]));
  return { spec, at, indexes, shapeFaults: [] };
}

/** A spec from elsewhere, which may never have been checked, less whatever has the wrong shape. */
export function trustedSpec(
  value: unknown,
  at: Place,
  { mode }: ValidationContext,
): { spec: WorkflowSpec; faults: Fault[] } {
  const report = new Report(at.budget);
  const spec = conformRoot(value, workflowSpec, new Place(report), { mode, tolerate: ['unknownFields'] }) ?? {};
  return { spec: spec as WorkflowSpec, faults: report.faults };
}

export function callsIn(template: Template, at: Place): [Call, Place][] {
  const steps = at
    .each('steps', template.steps)
    .flatMap(([group, groupAt]) => group.map((step, index): [Call, Place] => [step, groupAt.in(index)]));
  return [...steps, ...at.in('dag').each('tasks', template.dag?.tasks)];
}

export function hooksIn(
  owner: Pick<Call, 'hooks'>,
  at: Place,
): [Invocation & { expression?: string }, Place, string][] {
  return Object.entries(owner.hooks ?? {}).map(([name, hook]) => [hook, at.in('hooks', name), name]);
}

export class TemplateLookup {
  /** Every named template that has been asked for. Iterating it also visits those that are added meanwhile. */
  readonly reached = new Map<Template, Found>();
  /** Set once every call has been followed. What only a hook reaches, Argo does not check before the hook fires. */
  isPastCalls = false;
  private readonly homes = new Map<string, Home | undefined>();

  constructor(private readonly context: ValidationContext) {}

  /** A template that refers to itself by name means the version under check, not the stored one. */
  register(ref: WorkflowTemplateRef, home: Home): void {
    this.homes.set(scopeOfRef(ref), home);
  }

  home(ref: WorkflowTemplateRef, at: Place, severity: Severity = 'error'): Home | undefined {
    if (!ref.name || hasTags(ref.name)) return undefined;
    const title = `${ref.clusterScope ? 'Cluster' : ''}WorkflowTemplate ${quoted(ref.name)}`;
    if (!this.homes.has(scopeOfRef(ref))) this.homes.set(scopeOfRef(ref), this.load(ref, title, at));
    const home = this.homes.get(scopeOfRef(ref));
    if (!home)
      at.report(this.context.tolerate?.includes('missingTemplates') ? 'warning' : severity, `${title} not found`);
    return home;
  }

  /** `undefined` when it is not there, which is reported, or when its name is only known once the workflow runs. */
  resolve(call: Invocation, from: Home, at: Place, severity: Severity = 'error'): Found | undefined {
    if (call.inline) return { template: call.inline, home: from, at: at.in('inline') };
    if (!call.templateRef) return this.named(call.template, from, at.in('template'), severity);
    const home = this.home(call.templateRef, at.in('templateRef', 'name'), severity);
    return home && this.named(call.templateRef.template, home, at.in('templateRef', 'template'), severity);
  }

  named(name: string | undefined, home: Home, at: Place, severity: Severity = 'error'): Found | undefined {
    if (!name || hasTags(name)) return undefined;
    const index = home.indexes.get(name);
    if (index !== undefined) return this.reach(home, index);
    const where = home.title ? ` in ${home.title}` : '';
    at.report(
      severity,
      () => `template ${quoted(name)} is not defined${where}${guidance(name, [...home.indexes.keys()])}`,
    );
    return undefined;
  }

  reach(home: Home, index: number): Found | undefined {
    const template = home.spec.templates?.[index];
    if (!template) return undefined;
    const known = this.reached.get(template);
    if (known) return known;
    const top = this.isPastCalls ? home.at.unchecked() : home.at;
    const found = { template, home, at: top.in('templates', index) };
    this.reached.set(template, found);
    for (const { path, severity, message } of home.shapeFaults) {
      if (path[0] === 'templates' && path[1] === index) top.in(...path).report(severity, message);
    }
    return found;
  }

  private load(ref: WorkflowTemplateRef, title: string, at: Place): Home | undefined {
    const stored = this.context.templates({ name: ref.name, clusterScope: ref.clusterScope });
    if (!stored) return undefined;
    const { spec, faults } = trustedSpec(stored.spec, at, this.context);
    return { ...homeOf(spec, at.referringTo(title).in('spec')), title, shapeFaults: faults };
  }
}
