// How a test names steps: by display name, or with the steps around it as in `deploy/upload`.
import { hookNodeName } from '@/controller/engine/start/hooks';
import { hooksOf } from '@/controller/engine/templates';
import { displayNameOf } from '@/lib/model/names';
import { type RunNode, TOP } from '@/lib/model/node';
import { type Run, specOf } from '@/lib/model/run';
import { callsOf, type Invocation, type Template } from '@/lib/model/template';
import { localScope, resolveTemplate } from '@/lib/model/templates';
import { bodyOf, stepOf } from '@/lib/views/attempts';

/** A step as the manifests declare it, whether or not the run comes to it. */
export interface DeclaredStep {
  readonly name: string;
  readonly call: Invocation;
  readonly template?: Template;
  /** The template that it stands in. The entrypoint and the workflow's hooks have none. */
  readonly owner?: Template;
}

export function templateNameOf({
  templateRef,
  templateName,
}: Pick<RunNode, 'templateRef' | 'templateName'>): string | undefined {
  return templateRef?.template ?? templateName;
}

function declaredSteps(run: Run): DeclaredStep[] {
  const found: DeclaredStep[] = [];
  const seen = new Set<Template>();
  const add = (name: string, call: Invocation, from: string, owner?: Template): void => {
    const { template, scope = from } = resolveTemplate(run, from, call) ?? {};
    found.push({ name, call, template, owner });
    if (!template || seen.has(template)) return;
    seen.add(template);
    for (const inner of callsOf(template)) {
      add(inner.name, inner, scope, template);
      for (const [hookName, hook] of Object.entries(hooksOf(inner)))
        add(hookNodeName(inner.name, hookName), hook, scope, template);
    }
  };
  const spec = specOf(run);
  add(spec.entrypoint ?? '', { template: spec.entrypoint }, localScope(run));
  for (const [hookName, hook] of Object.entries(hooksOf(spec))) {
    add(hookNodeName('', hookName).slice(1), hook, localScope(run));
    add(hook.templateRef?.template ?? hook.template ?? '', hook, localScope(run));
  }
  return found;
}

export class StepNames {
  readonly declared: readonly DeclaredStep[];
  private readonly callNames: ReadonlySet<string>;

  /** For a run that has been taken up, so that it holds its templates. */
  constructor(run: Run) {
    this.declared = declaredSteps(run);
    this.callNames = new Set(this.declared.flatMap(({ name, owner }) => (owner ? name : [])));
  }

  /** The declared steps that a name stands for. */
  declaredAs(name: string): readonly DeclaredStep[] {
    let found: readonly DeclaredStep[] | undefined;
    for (const part of name.replace(/\([^)]*\)\//g, '/').split('/')) {
      const around = found?.map(({ template }) => template);
      found = this.declared.filter(
        (each) => each.name === part && (!around || (each.owner && around.includes(each.owner))),
      );
    }
    return found ?? [];
  }

  /** Where a template around them was retried, its last attempt's steps stand for the others. */
  nodesNamed(run: Run, name: string): RunNode[] {
    const { nodes } = run;
    const all = [...nodes.all()].filter((node) => this.names(run, node, name));
    const isLatest = (node: RunNode): boolean =>
      [...nodes.ancestors(node)].every(
        (each) => each.role !== 'attempt' || bodyOf(nodes, stepOf(nodes, each)) === each,
      );
    const latest = all.filter(isLatest);
    return (latest.length > 0 ? latest : all).sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  }

  names(run: Run, node: RunNode, name: string, isAround = false): boolean {
    return this.labelsOf(run, node, isAround).some((label) => {
      if (name === label) return true;
      const boundary = name.endsWith(`/${label}`) ? run.nodes.get(node.boundaryId) : undefined;
      const rest = name.slice(0, -label.length - 1);
      return boundary !== undefined && standIns(run, boundary).some((each) => this.names(run, each, rest, true));
    });
  }

  private labelsOf({ nodes, metadata }: Run, node: RunNode, isAround: boolean): string[] {
    if (node.type === 'StepGroup') return [];
    const labels = [node.displayName, displayNameOf(node.name, nodes.get(node.boundaryId)?.name)];
    if (node.parentId !== TOP) return labels;
    // The entrypoint and the workflow's hooks go by their templates, unless a step has that name.
    const template = templateNameOf(node) ?? '';
    if (isAround || !this.callNames.has(template)) labels.push(template);
    return node.hook ? [...labels, node.name.slice(metadata.name.length + 1)] : labels;
  }
}

/** The node, the step that it is an attempt of, and the loop that it is an item of: from the most exact to the least. */
export function standIns({ nodes }: Run, node: RunNode): RunNode[] {
  const step = stepOf(nodes, node);
  const parent = nodes.get(step.parentId);
  return [...new Set([node, step, ...(parent?.type === 'TaskGroup' && step.role === 'child' ? [parent] : [])])];
}
