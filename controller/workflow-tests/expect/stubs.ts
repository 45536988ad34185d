import { quoted } from '@/lib/language/errors';
import type { Fault, Path } from '@/lib/language/fault';
import { guidance } from '@/lib/language/suggest';
import { isBoundary, type RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { callsOf, type Invocation } from '@/lib/model/template';
import { refOfScope, templateOf } from '@/lib/model/templates';
import { NOT_RUN, type Reply, type Stub, type TestSpec } from '@/lib/model/workflow-test';
import { stepOf } from '@/lib/views/attempts';
import { StepNames, standIns, templateNameOf } from './step-names';

/** By its own name, and as `RESOURCE/TEMPLATE` if it stands in a WorkflowTemplate. */
function templateNamesOf(node: RunNode): string[] {
  const [name, home] = [templateNameOf(node), node.templateRef ?? refOfScope(node.templateScope ?? '')];
  return name === undefined ? [] : [...(home ? [`${home.name}/${name}`] : []), name];
}

function calledName({ template, templateRef }: Invocation): string {
  return templateRef?.template ?? template ?? '';
}

/** The same for each time that one step runs: by a retry of it or of a template around it, or by recursion. */
function identityOf(run: Run, node: RunNode): string {
  const { nodes } = run;
  const around = [...nodes.ancestors(node)].filter(isBoundary).reverse();
  const path: { template: string | undefined; name: string }[] = [];
  for (const each of [...around, node]) {
    const template = templateNamesOf(each)[0];
    const earlier = template === undefined ? -1 : path.findIndex((step) => step.template === template);
    if (earlier >= 0) path.length = earlier + 1;
    else path.push({ template, name: stepOf(nodes, each).displayName });
  }
  return JSON.stringify(path.map(({ name }) => name));
}

/** A test's stubs over one play. */
export class Stubs {
  private readonly stubs: readonly Stub[];
  private readonly timesRun = new Map<string, number>();
  private readonly used = new Set<Stub>();
  private names: StepNames | undefined;

  constructor(private readonly spec: TestSpec) {
    this.stubs = spec.stubs ?? [];
  }

  replyTo(run: Run, node: RunNode): Reply | undefined {
    const stub = this.stubFor(run, node);
    if (stub) this.used.add(stub);
    if (!stub?.attempts) return stub;
    const identity = identityOf(run, node);
    const times = this.timesRun.get(identity) ?? 0;
    this.timesRun.set(identity, times + 1);
    return stub.attempts[times] ?? stub.attempts.at(-1);
  }

  pathOf(reply: Reply): Path {
    const index = this.stubs.findIndex((stub) => stub === reply || stub.attempts?.includes(reply));
    const attempt = this.stubs[index]?.attempts?.indexOf(reply);
    return ['spec', 'stubs', index, ...(attempt === undefined ? [] : ['attempts', attempt])];
  }

  /** One for each stub that had no step to stand for. */
  idleFaults(run: Run, names: StepNames): Fault[] {
    return this.stubs.flatMap((stub, index): Fault[] => {
      const message = this.used.has(stub) ? undefined : this.whyIdle(run, names, stub);
      return message
        ? [{ severity: 'error', path: ['spec', 'stubs', index, stub.step ? 'step' : 'template'], message }]
        : [];
    });
  }

  /** The most exact one wins: a step's over its template's, and an item's over its loop's. */
  private stubFor(run: Run, node: RunNode): Stub | undefined {
    if (this.stubs.length === 0) return undefined;
    const names = (this.names ??= new StepNames(run));
    const byStep = standIns(run, node).flatMap((each) =>
      this.stubs
        .filter(({ step }) => step && names.names(run, each, step))
        .sort((a, b) => (b.step?.length ?? 0) - (a.step?.length ?? 0)),
    );
    const byTemplate = templateNamesOf(node).flatMap((name) => this.stubs.filter(({ template }) => template === name));
    return byStep[0] ?? byTemplate[0];
  }

  /** A stub may go unused if its step was skipped or cached, or if the test says that the run never comes to it. */
  private whyIdle(run: Run, names: StepNames, { step, template = '' }: Stub): string | undefined {
    const name = quoted(step || template);
    const nodes = step
      ? names.nodesNamed(run, step)
      : [...run.nodes.all()].filter((node) => templateNamesOf(node).includes(template));
    const holdsSteps = (node: RunNode): boolean => callsOf(templateOf(run, run.nodes, node)?.template ?? {}).length > 0;
    if (nodes.some((node) => node.type !== 'Container' && !holdsSteps(node))) return undefined;
    if (nodes.some(holdsSteps)) return `${name} only holds other steps; stub those`;
    if (nodes.length > 0) return `${name} is one container of a set; stub the set`;

    const declared = step
      ? names.declaredAs(step)
      : names.declared.filter(({ call }) => calledName(call) === template.split('/').at(-1));
    if (declared.length === 0) {
      const known = [...new Set(names.declared.map((each) => (step ? each.name : calledName(each.call))))];
      const hint = guidance(step || template, known.filter(Boolean));
      return `this stub matches no step: ${step ? 'there is no step' : 'none uses a template'} ${name}${hint}`;
    }
    const excused = Object.entries(this.spec.expect.steps ?? {})
      .filter(([, expected]) => (typeof expected === 'string' ? expected : expected.phase) === NOT_RUN)
      .flatMap(([each]) => names.declaredAs(each));
    if (declared.some((each) => excused.includes(each))) return undefined;
    return `this stub matches no step: the run never came to ${name}; if that is meant, expect the step to be ${NOT_RUN}`;
  }
}
