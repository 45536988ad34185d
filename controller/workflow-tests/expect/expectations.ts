import { quoted } from '@/lib/language/errors';
import type { Fault, Path } from '@/lib/language/fault';
import { guidance } from '@/lib/language/suggest';
import { isStep, type RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import { type Parameter, parameterText, type Template } from '@/lib/model/template';
import { type Expected, type ExpectedStep, type ExpectedText, NOT_RUN, STEP_TEXTS } from '@/lib/model/workflow-test';
import { attemptsOf, bodyOf } from '@/lib/views/attempts';
import { stepPath } from '@/lib/views/names';
import type { Played } from '../play/player';
import { standstillOf } from '../play/standstill';
import { compareCommand, compareElapsed, compareText, compareWords, type Difference } from './compare';
import type { StepNames } from './step-names';

/** With a difference, an expectation that was not met. Without, a fault of the test itself. */
export interface Problem extends Fault {
  readonly difference?: Difference;
}

const EXPECT: Path = ['spec', 'expect'];

function unmet(path: Path, message: string, difference: Difference | undefined): Problem[] {
  return difference ? [{ severity: 'error', path, message, difference }] : [];
}

function unmetValues(
  path: Path,
  what: string,
  expected: Readonly<Record<string, ExpectedText>> = {},
  got: readonly Pick<Parameter, 'name' | 'value'>[] = [],
): Problem[] {
  return Object.entries(expected).flatMap(([name, wanted]) => {
    const found = got.findLast((each) => each.name === name);
    const names = got.map((each) => each.name);
    const text = found?.value === undefined ? undefined : parameterText(found.value);
    return unmet(
      [...path, name],
      `${what} ${quoted(name)}${found ? '' : guidance(name, names)}`,
      compareText(wanted, text),
    );
  });
}

function textsOf({
  container,
  script,
  resource,
  http,
}: Template): Record<(typeof STEP_TEXTS)[number], string | undefined> {
  const { image } = container ?? script ?? {};
  return { image, source: script?.source, manifest: resource?.manifest, url: http?.url, body: http?.body };
}

function phaseWithCause(
  { phase, message }: { phase: string; message?: string },
  expected: string,
): Difference | undefined {
  return phase === expected ? undefined : { expected, got: message ? `${phase} (${message})` : phase };
}

/** Holds a play against a test's `expect`. */
export class Expectations {
  constructor(
    private readonly played: Played,
    private readonly names: StepNames,
  ) {}

  problems(expected: Expected): Problem[] {
    const steps = Object.entries(expected.steps ?? {}).flatMap(([name, step]) =>
      this.ofSteps(name, typeof step === 'string' ? { phase: step } : step),
    );
    return [...this.ofRun(expected), ...steps, ...this.ofOrder(expected.order ?? [])];
  }

  private ofRun({ phase, message, elapsed, outputs }: Expected): Problem[] {
    const { run, elapsedMs } = this.played;
    const { status, nodes, metadata } = run;
    const got = hasEnded(status.phase) ? status : { ...status, message: `for ever; ${standstillOf(this.played)}` };
    const ending = phase ?? (hasEnded(status.phase) ? status.phase : 'a run that ends');
    const given = [nodes.get(metadata.name), status].flatMap((owner) => owner?.outputs?.parameters ?? []);
    const at = (key: keyof Expected): Path => [...EXPECT, key];
    return [
      ...unmet(phase ? at('phase') : EXPECT, "the run's phase", phaseWithCause(got, ending)),
      ...(message === undefined ? [] : unmet(at('message'), "the run's message", compareText(message, status.message))),
      ...(elapsed === undefined ? [] : unmet(at('elapsed'), "the run's time", compareElapsed(elapsed, elapsedMs))),
      ...unmetValues(at('outputs'), "the run's output", outputs, given),
    ];
  }

  private unknownStep(name: string, path: Path): Problem[] {
    const { run } = this.played;
    if (this.names.declaredAs(name).length > 0) return [];
    const shown = [...run.nodes.all()].filter(({ call }) => call).map(({ displayName }) => displayName);
    const known = [...new Set([...this.names.declared.map((each) => each.name), ...shown])];
    return [{ severity: 'error', path, message: `there is no step ${quoted(name)}${guidance(name, known)}` }];
  }

  /** Where several steps have the name, it must hold for each. */
  private ofSteps(name: string, expected: ExpectedStep): Problem[] {
    const path = [...EXPECT, 'steps', name];
    const nodes = this.names.nodesNamed(this.played.run, name);
    if (nodes.length > 0)
      return nodes.map((node) => this.ofStep(node, expected, path)).find(({ length }) => length) ?? [];
    const unknown = this.unknownStep(name, path);
    if (unknown.length > 0) return unknown;
    const { phase = expected.attempts === 0 ? NOT_RUN : 'a step that ran', attempts = 0, ...rest } = expected;
    const wanted = phase === NOT_RUN && (attempts > 0 || Object.keys(rest).length > 0) ? 'a step that ran' : phase;
    return unmet(path, `the phase of ${quoted(name)}`, compareWords(wanted, NOT_RUN));
  }

  private ofStep(node: RunNode, expected: ExpectedStep, path: Path): Problem[] {
    const { run, traces, nowMs } = this.played;
    const name = quoted(stepPath(run.nodes, node));
    const body = bodyOf(run.nodes, node);
    const template = traces.get(body.id)?.step?.template ?? {};
    const main = template.container ?? template.script;
    const check = <Key extends keyof ExpectedStep>(
      key: Key,
      compare: (wanted: NonNullable<ExpectedStep[Key]>) => Difference | undefined,
    ): Problem[] => {
      const wanted = expected[key];
      return wanted === undefined ? [] : unmet([...path, key], `the ${key} of ${name}`, compare(wanted));
    };
    return [
      ...check('phase', (wanted) => phaseWithCause(node, wanted)),
      ...check('message', (wanted) => compareText(wanted, node.message)),
      ...check('attempts', (wanted) => compareWords(wanted, this.attemptsAt(node))),
      ...check('elapsed', (wanted) => compareElapsed(wanted, (node.finishedMs ?? nowMs) - node.startedMs)),
      ...check('cached', (wanted) => compareWords(wanted, node.memo?.hit ?? false)),
      ...check('result', (wanted) => compareText(wanted, node.outputs?.result)),
      ...check('command', (wanted) => compareCommand(wanted, main && [...(main.command ?? []), ...(main.args ?? [])])),
      ...STEP_TEXTS.flatMap((key) => check(key, (wanted) => compareText(wanted, textsOf(template)[key]))),
      ...unmetValues(
        [...path, 'inputs'],
        `${name}: the input`,
        expected.inputs,
        (body.inputs ?? node.inputs)?.parameters,
      ),
      ...unmetValues([...path, 'outputs'], `${name}: the output`, expected.outputs, node.outputs?.parameters),
      ...unmetValues([...path, 'env'], `${name}: the variable`, expected.env, main?.env),
    ];
  }

  /** Those of a loop's items add up. */
  private attemptsAt(node: RunNode): number {
    const { nodes } = this.played.run;
    if (node.type === 'Retry') return attemptsOf(nodes, node).length;
    if (node.type !== 'TaskGroup')
      return node.type === 'Skipped' || node.memo?.hit || (isStep(node) && !node.step) ? 0 : 1;
    const items = nodes.children(node.id).filter(({ role }) => role === 'child');
    return items.reduce((sum, item) => sum + this.attemptsAt(item), 0);
  }

  /** The turns in which the work under a name began and was over. Nothing if none began. */
  private spanOf(name: string): { first: number; last: number } | undefined {
    const { run, traces } = this.played;
    const work = this.names
      .nodesNamed(run, name)
      .flatMap((node) => [node, ...run.nodes.descendants(node.id)])
      .flatMap(({ id }) => {
        const { startedTurn, settledTurn = Number.POSITIVE_INFINITY } = traces.get(id) ?? {};
        return startedTurn === undefined ? [] : { first: startedTurn, last: settledTurn };
      });
    if (work.length === 0) return undefined;
    return work.reduce((a, b) => ({ first: Math.min(a.first, b.first), last: Math.max(a.last, b.last) }));
  }

  private ofOrder(order: readonly string[]): Problem[] {
    const spans = order.map((name) => this.spanOf(name));
    return order.flatMap((name, index): Problem[] => {
      const path = [...EXPECT, 'order', index];
      const [span, before, earlier] = [spans[index], spans[index - 1], quoted(order[index - 1] ?? '')];
      if (!span) {
        const unknown = this.names.nodesNamed(this.played.run, name).length > 0 ? [] : this.unknownStep(name, path);
        const difference = { expected: `${quoted(name)} runs`, got: 'it never ran' };
        return unknown.length > 0 ? unknown : unmet(path, 'the order of steps', difference);
      }
      if (!before || before.last <= span.first) return [];
      return unmet(path, 'the order of steps', {
        expected: `${quoted(name)} starts after ${earlier} has ended`,
        got: span.last <= before.first ? `it ran before ${earlier}` : 'they ran at the same time',
      });
    });
  }
}
