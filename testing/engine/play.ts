// Plays a manifest through the real engine, with the test as its runner, its clock and its user.
import { loadAll } from 'js-yaml';
import { decide } from '@/controller/engine/decide';
import {
  type Change,
  type Decision,
  type DecisionContext,
  type Reference,
  referenceKey,
  type Settings,
} from '@/controller/engine/types';
import type { Step, StepReport } from '@/controller/ports/runner';
import type { Workflow, WorkflowTemplate } from '@/lib/model/manifest';
import type { RunNode } from '@/lib/model/node';
import { TOP } from '@/lib/model/node';
import type { ConfigMap } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { NEW_STATUS, type Run, type RunPatch } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';

export const START_MS = Date.parse('2026-01-01T00:00:00Z');

export type Result = Partial<Omit<StepReport, 'attempt'>>;

function newRun({ metadata, spec }: Workflow, name: string): Run {
  const identity = { name, namespace: 'default', uid: 'uid', resourceVersion: '1' };
  const creationTimestamp = '2026-01-01T00:00:00Z';
  return {
    metadata: { ...metadata, ...identity, creationTimestamp },
    spec,
    frozen: {},
    status: NEW_STATUS,
    nodes: NodeTree.empty,
  };
}

export class Play {
  run: Run;
  nowMs = START_MS;
  /** Every step that was started, in order. */
  readonly started: Step[] = [];
  /** By node id, the steps that have neither ended nor been confirmed as stopped. */
  readonly live = new Map<string, Step>();
  /** Whether a step that is told to stop does so at once. */
  obedient = true;
  readonly objects: (WorkflowTemplate | ConfigMap)[];
  last: Decision;

  /** `manifests` is YAML with one Workflow, which is given `name`, and any templates and ConfigMaps that it needs. */
  constructor(
    manifests: string | Run,
    readonly settings: Settings = { mode: 'local' },
    name = 'wf',
  ) {
    const documents = (typeof manifests === 'string' ? loadAll(manifests) : []) as Workflow[];
    const workflow = documents.findLast(({ kind = 'Workflow' }) => kind === 'Workflow');
    this.objects = documents.filter((each) => each !== workflow);
    this.run = typeof manifests === 'string' ? newRun({ metadata: {}, spec: {}, ...workflow }, name) : manifests;
    this.last = this.pass([{ kind: 'resumed' }]);
  }

  get phase(): string {
    return this.run.status.phase;
  }

  /** By full name, or else by display name. */
  find(name: string): RunNode | undefined {
    return (
      this.run.nodes.named(name) ?? [...this.run.nodes.descendants(TOP)].find(({ displayName }) => displayName === name)
    );
  }

  node(name: string): RunNode {
    const node = this.find(name);
    if (!node) throw new Error(`no node ${name} among ${Object.keys(this.phases()).join(', ')}`);
    return node;
  }

  /** By display name, without step groups. */
  phases(): Record<string, string> {
    const shown = [...this.run.nodes.descendants(TOP)].filter(({ type }) => type !== 'StepGroup');
    return Object.fromEntries(shown.map(({ displayName, phase }) => [displayName, phase]));
  }

  liveNames(): (string | undefined)[] {
    return [...this.live.keys()].map((id) => this.run.nodes.get(id)?.displayName);
  }

  stepOf(name: string): Step {
    const { id } = this.node(name);
    const step = this.started.findLast(({ attempt }) => attempt.nodeId === id);
    if (!step) throw new Error(`${name} was never started`);
    return step;
  }

  report(name: string, result: Result = {}): this {
    return this.reportOn(this.stepOf(name), result);
  }

  reportOn({ attempt }: Pick<Step, 'attempt'>, result: Result): this {
    const report: StepReport = { attempt, phase: 'Running', exists: true, ...result };
    if (hasEnded(report.phase) && this.live.get(attempt.nodeId)?.attempt.epoch === attempt.epoch)
      this.live.delete(attempt.nodeId);
    this.pass([{ kind: 'report', report }]);
    return this;
  }

  succeed(name: string, outputs: StepReport['outputs'] = {}): this {
    return this.report(name, { phase: 'Succeeded', outputs: { exitCode: '0', ...outputs } });
  }

  fail(name: string, exitCode: number = 1): this {
    return this.report(name, {
      phase: 'Failed',
      message: `main: Error (exit code ${exitCode})`,
      outputs: { exitCode: String(exitCode) },
    });
  }

  /** Ends steps, oldest first, until none but daemons are left. They succeed unless `resultOf` says otherwise. */
  drain(resultOf: (step: Step) => Result | undefined = () => undefined): this {
    const isDue = ({ attempt, template }: Step): boolean =>
      !template.daemon || !this.run.nodes.get(attempt.nodeId)?.daemoned;
    for (let step = [...this.live.values()].find(isDue); step; step = [...this.live.values()].find(isDue)) {
      const usual: Result = step.template.daemon
        ? { ready: true, ip: '10.0.0.1' }
        : { phase: 'Succeeded', outputs: { exitCode: '0' } };
      this.reportOn(step, resultOf(step) ?? usual);
    }
    return this;
  }

  /** Moves the clock. The engine is woken only when it asked to be. */
  wait(ms: number): this {
    const untilMs = this.nowMs + ms;
    while (this.last.wakeAtMs !== undefined && this.last.wakeAtMs <= untilMs) {
      this.nowMs = Math.max(this.nowMs, this.last.wakeAtMs);
      this.pass([]);
    }
    this.nowMs = untilMs;
    return this;
  }

  act(action: (run: Run, nowMs: number) => RunPatch): this {
    this.run = action(this.run, this.nowMs).after;
    this.pass([{ kind: 'resumed' }]);
    return this;
  }

  /** What the engine would do, with nothing carried out. */
  decide(changes: readonly Change[]): Decision {
    return this.withReferences((context) => decide(this.run, changes, this.nowMs, context));
  }

  /** Calls a part of the engine until it lacks no object. */
  withReferences<T extends Pick<Decision, 'missing'>>(call: (context: DecisionContext) => T): T {
    const references = new Map<string, WorkflowTemplate | ConfigMap | null>();
    const find = ({ kind, name }: Reference): WorkflowTemplate | ConfigMap | null =>
      this.objects.findLast((each) => each.kind === kind && each.metadata.name === name) ?? null;
    for (;;) {
      const answer = call({ settings: this.settings, references });
      if (answer.missing.length === 0) return answer;
      for (const reference of answer.missing) references.set(referenceKey(reference), find(reference));
    }
  }

  pass(changes: readonly Change[]): Decision {
    const decision = this.decide(changes);
    this.last = decision;
    this.run = decision.patch.after;
    for (const { cacheName: name, key, text } of decision.memos) {
      const cache = this.objects.findLast((each) => each.kind === 'ConfigMap' && each.metadata.name === name);
      this.objects.push({
        kind: 'ConfigMap',
        metadata: { name },
        data: { ...(cache && 'data' in cache && cache.data), [key]: text },
      });
    }
    const stopped: Change[] = [];
    for (const effect of decision.effects) {
      const { attempt } = effect;
      if (effect.kind === 'start' && !this.live.has(attempt.nodeId)) {
        this.started.push(effect.step);
        this.live.set(attempt.nodeId, effect.step);
      } else if (
        effect.kind === 'stop' &&
        this.obedient &&
        this.live.get(attempt.nodeId)?.attempt.epoch === attempt.epoch
      ) {
        this.live.delete(attempt.nodeId);
        stopped.push({
          kind: 'report',
          report: { attempt, phase: 'Failed', exists: true, outputs: { exitCode: '143' } },
        });
      }
    }
    return stopped.length > 0 ? this.pass(stopped) : decision;
  }
}
