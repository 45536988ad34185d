// What the tests of the local runner share.

import { randomUUID } from 'node:crypto';
import { onTestFinished, vi } from 'vitest';
import { createLocalRunner, type Local } from '@/controller/adapters/runners/local';
import { checkSandbox } from '@/controller/adapters/runners/local/runtimes/sandbox';
import type { LocalRunnerOptions } from '@/controller/adapters/runners/local/services';
import { silentLog } from '@/controller/base/log';
import type { RunId, Step, StepReport } from '@/controller/ports/runner';
import type { Store } from '@/controller/ports/store';
import type { KubeObject } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { Template } from '@/lib/model/template';
import { temporaryFolder } from '../folder';

export const HAS_SANDBOX: boolean = await checkSandbox().then(
  () => true,
  () => false,
);

const WAIT_OPTIONS = { timeout: 60_000, interval: 10 };

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitUntil(check, WAIT_OPTIONS);
}

export { shell } from './pod';

type Settings = Partial<LocalRunnerOptions> &
  Pick<LocalRunnerOptions, 'runtime'> & { readonly data?: readonly KubeObject[] };

/** A runner on a data folder of its own, with one run. All that it started is ended with the test. */
export class Harness {
  readonly run: RunId = { namespace: 'default', name: 'wf', uid: randomUUID() };
  readonly reports: StepReport[] = [];
  private steps = 0;

  private constructor(
    readonly options: LocalRunnerOptions,
    public local: Local,
  ) {
    local.runner.onReport((report) => this.reports.push(report));
    onTestFinished(async () => {
      await this.local.runner.forgetRun(this.run);
      await this.local.runner.close();
    });
  }

  static async create({ data = [], ...settings }: Settings): Promise<Harness> {
    const get = async ({ kind }: { kind: string }, { name }: { name: string }): Promise<unknown> =>
      data.find((each) => each.kind === kind && each.metadata.name === name);
    const options = {
      dataDir: temporaryFolder(),
      store: { objects: { get, watch: async () => () => {} } } as unknown as Store,
      log: silentLog,
      ...settings,
    };
    return new Harness(options, await createLocalRunner(options));
  }

  /** As a server that is stopped, and started again after `meanwhile`. */
  async restart(meanwhile?: () => unknown): Promise<void> {
    await this.local.runner.close();
    await meanwhile?.();
    this.reports.length = 0;
    this.local = await createLocalRunner(this.options);
    this.local.runner.onReport((report) => this.reports.push(report));
  }

  step(template: Template, more: Partial<Step> = {}): Step {
    const nodeId = `wf-${++this.steps}`;
    return {
      attempt: { run: this.run, nodeId, epoch: 0, podName: nodeId },
      nodeName: nodeId,
      template,
      workflow: {},
      workflowLabels: {},
      variables: { 'workflow.name': this.run.name, 'pod.name': nodeId },
      captureResult: true,
      inExitHandler: false,
      avoidHosts: [],
      mustExist: false,
      ...more,
    };
  }

  async start(template: Template, more?: Partial<Step>): Promise<Step> {
    const step = this.step(template, more);
    await this.local.runner.start(step);
    return step;
  }

  reported({ attempt }: Step, test: (report: StepReport) => unknown): Promise<StepReport> {
    return vi.waitUntil(
      () => this.reports.find((each) => each.attempt.nodeId === attempt.nodeId && test(each)),
      WAIT_OPTIONS,
    );
  }

  ended(step: Step): Promise<StepReport> {
    return this.reported(step, ({ phase }) => hasEnded(phase));
  }

  async finish(template: Template, more?: Partial<Step>): Promise<StepReport> {
    return this.ended(await this.start(template, more));
  }

  async log({ attempt }: Pick<Step, 'attempt'>, container = 'main'): Promise<string[]> {
    const { lines } = await this.local.logs.page({ attempt, container }, { count: 1000 });
    return lines.map(({ text }) => text);
  }

  async logged(step: Step, line: string, container?: string): Promise<void> {
    await eventually(async () => (await this.log(step, container)).includes(line));
  }
}
