// A pod runner on the test cluster with no engine over it, in a namespace of its own.

import { randomBytes } from 'node:crypto';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { POD, type Pod } from '@/controller/adapters/kubernetes/pod-kinds';
import type { PodConfig } from '@/controller/adapters/runners/pod/layout';
import { createPodLogs } from '@/controller/adapters/runners/pod/logs';
import { createPodRunner } from '@/controller/adapters/runners/pod/runner';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import type { LogArchive } from '@/controller/ports/logs';
import { attemptKey, type RunId, type Runner, type Step, type StepReport } from '@/controller/ports/runner';
import { getOrInsert } from '@/lib/base/maps';
import type { RunNode } from '@/lib/model/node';
import type { Stored } from '@/lib/model/objects';
import { hasEnded, type RunPhase } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import type { Template } from '@/lib/model/template';
import { NodeTree } from '@/lib/model/tree';
import { type StepOptions, stepOf } from '@/testing/runners/pod';
import { until } from '../product/until';
import { createNamespace, deleteNamespace, testCluster } from './cluster';
import { grantStepRights, podConfig } from './pod-setup';

export class Rig {
  private readonly reports = new Map<string, StepReport[]>();
  private readonly savedLogs = new Map<string, string>();
  private current?: Runner;
  readonly logArchive: LogArchive = {
    put: async (attempt, packed) => void this.savedLogs.set(attemptKey(attempt), packed),
    get: async (attempt) => this.savedLogs.get(attemptKey(attempt)),
    deleteFiles: async () => this.savedLogs.clear(),
  };

  private constructor(
    readonly client: KubeClient,
    readonly namespace: string,
    private config: PodConfig,
  ) {}

  static async open({ rights = true, client }: { rights?: boolean; client?: KubeClient } = {}): Promise<Rig> {
    const rig = new Rig(client ?? (await testCluster()), await createNamespace(), await podConfig());
    if (rights) await grantStepRights(rig.namespace);
    await rig.restart();
    return rig;
  }

  get runner(): Runner {
    if (!this.current) throw new Error('the runner is down');
    return this.current;
  }

  async halt(): Promise<void> {
    await this.current?.close();
    this.current = undefined;
  }

  /** A new runner, which remembers nothing. */
  async restart(config: PodConfig = {}): Promise<void> {
    await this.halt();
    this.config = { ...this.config, ...config };
    const { client, namespace } = this;
    this.current = await createPodRunner({
      client,
      namespace,
      config: this.config,
      logArchive: this.logArchive,
      clock: systemClock,
      log: silentLog,
    });
    this.current.onReport((report) => this.reportsOf(report).push(report));
  }

  /** Pods with our finalizer would keep the namespace for ever. */
  async close(): Promise<void> {
    await this.restart();
    for (const run of await this.runner.unfinishedRuns()) await this.runner.forgetRun(run);
    await this.halt();
    await deleteNamespace(this.namespace);
  }

  /** Kubernetes deletes a pod whose owner does not exist. */
  async newRun(name = `run-${randomBytes(4).toString('hex')}`): Promise<RunId> {
    const { namespace } = this;
    const { metadata } = await this.client.create(WORKFLOW, { metadata: { namespace, name }, spec: {} });
    return { namespace, name, uid: metadata.uid };
  }

  async start(template: Template, options: StepOptions = {}): Promise<Step> {
    const step = stepOf(template, { ...options, run: options.run ?? (await this.newRun()) });
    await this.runner.start(step);
    return step;
  }

  async run(template: Template, options: StepOptions = {}): Promise<StepReport> {
    return this.end(await this.start(template, options));
  }

  reportsOf({ attempt }: Pick<Step, 'attempt'>): StepReport[] {
    return getOrInsert(this.reports, attemptKey(attempt), () => []);
  }

  report(step: Step, holds: (report: StepReport) => unknown): Promise<StepReport> {
    return until(`a report that passes ${String(holds)}`, () => {
      const found = this.reportsOf(step).find(holds);
      const last = this.reportsOf(step).at(-1);
      if (!found && last && hasEnded(last.phase)) throw new Error(`it ended first: ${JSON.stringify(last)}`);
      return found;
    });
  }

  running(step: Step): Promise<StepReport> {
    return this.report(step, ({ phase }) => phase === 'Running');
  }

  end(step: Step): Promise<StepReport> {
    return this.report(step, ({ phase }) => hasEnded(phase));
  }

  pod({ attempt }: Pick<Step, 'attempt'>): Promise<Stored<Pod> | undefined> {
    return this.client.get(POD, { namespace: this.namespace, name: attempt.podName });
  }

  /** To its end. */
  async log({ attempt }: Pick<Step, 'attempt'>, container = 'main'): Promise<string[]> {
    const lines: string[] = [];
    const options = { from: 1, follow: true, signal: new AbortController().signal };
    for await (const batch of createPodLogs(this).stream({ attempt, container }, options)) {
      lines.push(...batch.map(({ text }) => text));
    }
    return lines;
  }

  /** Tells the runner that the step's run has ended so. */
  finish({ attempt, workflow }: Step, phase: RunPhase, nodes: readonly RunNode[] = []): Promise<void> {
    const metadata = { ...attempt.run, resourceVersion: '1', creationTimestamp: '' };
    const status = { phase, epoch: attempt.epoch };
    const run: Run = { metadata, spec: workflow, frozen: {}, status, nodes: NodeTree.of(nodes) };
    return this.runner.finishRun(run);
  }
}
