// Where in the files a node's template, and the step or task that called it, are written.
import type { Path } from '@/lib/language/fault';
import { CLUSTER_WORKFLOW_TEMPLATE, CRON_WORKFLOW } from '@/lib/model/kinds';
import type { CronWorkflow, Workflow, WorkflowSpec, WorkflowTemplateRef } from '@/lib/model/manifest';
import { type RunNode, TOP } from '@/lib/model/node';
import { type Run, specOf } from '@/lib/model/run';
import type { Call, Template } from '@/lib/model/template';
import { refOfScope, templateOf } from '@/lib/model/templates';
import { stepOf } from '@/lib/views/attempts';
import { isTemplate, kindOf, nameOf, type Source, type Subject } from './subject';

export interface Place {
  readonly source: Source;
  readonly path: Path;
}

/** For a manifest that has no error. */
export function writtenSpec(source: Source): { spec: WorkflowSpec; path: Path } {
  return kindOf(source) === CRON_WORKFLOW.kind
    ? { spec: (source.value as CronWorkflow).spec.workflowSpec, path: ['spec', 'workflowSpec'] }
    : { spec: (source.value as Workflow).spec, path: ['spec'] };
}

/** Each step or task, with the path that leads to it from its template. */
export function writtenCalls({ dag, steps = [] }: Template): [Call, Path][] {
  if (dag) return dag.tasks.map((task, index) => [task, ['dag', 'tasks', index]]);
  return steps.flatMap((group, row) => group.map((step, index): [Call, Path] => [step, ['steps', row, index]]));
}

function inside(place: Place | undefined, path: Path): Place | undefined {
  return place && { source: place.source, path: [...place.path, ...path] };
}

export class Places {
  constructor(
    private readonly subject: Subject,
    private readonly run: Run,
  ) {}

  /** Nothing for a template that comes from the controller's defaults. */
  template(node: RunNode): Place | undefined {
    const resolved = templateOf(this.run, this.run.nodes, node);
    if (!resolved) return undefined;
    if (!node.templateName && !node.templateRef) return inside(this.call(node), ['inline']);
    const ref = refOfScope(resolved.scope);
    for (const source of ref ? this.named(ref) : this.ownSources()) {
      const { spec, path } = writtenSpec(source);
      const index = spec.templates?.findIndex(({ name }) => name === resolved.template.name) ?? -1;
      if (index >= 0) return { source, path: [...path, 'templates', index] };
    }
    return undefined;
  }

  call(node: RunNode): Place | undefined {
    const boundary = this.run.nodes.get(node.boundaryId);
    const around = boundary && templateOf(this.run, this.run.nodes, boundary)?.template;
    const path = around && writtenCalls(around).find(([{ name }]) => name === node.call)?.[1];
    return boundary && path && inside(this.template(boundary), path);
  }

  /** The line that brought the node about, or else the nearest that is known. */
  cause(node: RunNode): Place {
    const step = stepOf(this.run.nodes, node);
    const { origin } = this.subject;
    const known = step.hook ? this.hook(step, step.hook.name) : this.call(step);
    return known ?? this.template(step) ?? { source: origin, path: writtenSpec(origin).path };
  }

  private hook(node: RunNode, name: string): Place | undefined {
    if (node.parentId !== TOP) {
      const watched = this.run.nodes.get(node.hook?.of);
      return watched && inside(this.call(watched), ['hooks', name]);
    }
    for (const source of this.ownSources()) {
      const { spec, path } = writtenSpec(source);
      if (name === 'exit' && spec.onExit) return { source, path: [...path, 'onExit'] };
      if (spec.hooks?.[name]) return { source, path: [...path, 'hooks', name] };
    }
    return undefined;
  }

  private ownSources(): Source[] {
    const ref = specOf(this.run).workflowTemplateRef ?? this.run.spec.workflowTemplateRef;
    return [this.subject.origin, ...(ref ? this.named(ref) : [])];
  }

  /** Of two with one name, the later counts. */
  private named({ name, clusterScope = false }: WorkflowTemplateRef): Source[] {
    const hasScope = (source: Source): boolean => (kindOf(source) === CLUSTER_WORKFLOW_TEMPLATE.kind) === clusterScope;
    return this.subject.sources.filter((each) => isTemplate(each) && hasScope(each) && nameOf(each) === name).slice(-1);
  }
}
