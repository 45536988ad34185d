import { onTestFinished } from 'vitest';
import { silentLog } from '@/controller/base/log';
import type { Settings } from '@/controller/engine/types';
import type { LockDatabase } from '@/controller/ports/lock-database';
import type { Runner, Step, StepReport } from '@/controller/ports/runner';
import type { RunStore } from '@/controller/ports/store';
import { WorkflowController, type WorkflowControllerOptions } from '@/controller/reconcilers/workflow/controller';
import type { Run } from '@/lib/model/run';
import { SimulatedClock } from './simulation/clock';
import { openMemoryStore } from './simulation/memory-store';

const IDLE_MS = 1000;

/** The real controller with the safety sweep off, on simulated time, and with the test as its runner. */
export class Bench {
  readonly clock = new SimulatedClock();
  readonly store = openMemoryStore(this.clock);
  readonly started: Step[] = [];
  /** Whether a write is rejected, and how. */
  rejection: (after: Run) => Error | undefined = () => undefined;
  controller: WorkflowController;
  /** For the controllers after a `restart`. */
  options: Partial<WorkflowControllerOptions> = {};
  private listener: (report: StepReport) => void = () => {};

  constructor(
    private readonly settings: Partial<Settings> = {},
    private readonly lockDatabase?: LockDatabase,
  ) {
    this.controller = this.newController();
    onTestFinished(() => this.controller.stop());
  }

  async restart(): Promise<void> {
    await this.controller.stop();
    this.controller = this.newController();
    await this.pass();
  }

  /** `manifest` is JSON. */
  async submit(name: string, manifest: string, namespace: string = 'default'): Promise<void> {
    await this.store.runs.create({ metadata: { namespace, name }, spec: JSON.parse(manifest).spec });
    await this.pass();
  }

  run(name: string): Run {
    const run = [...this.store.current.values()].find(({ metadata }) => metadata.name === name);
    if (!run) throw new Error(`there is no run ${name}`);
    return run;
  }

  /** Lets `ms` go by. */
  async pass(ms: number = IDLE_MS): Promise<void> {
    let isOver = false;
    this.clock.after(ms, () => {
      isOver = true;
    });
    for (;;) if (!(await this.clock.tick()) || isOver) return;
  }

  async report(nodeName: string, update: Partial<StepReport>, ms?: number): Promise<void> {
    const step = this.started.findLast((each) => each.nodeName === nodeName);
    if (!step) throw new Error(`${nodeName} was never started`);
    this.listener({ attempt: step.attempt, phase: 'Running', exists: true, ...update });
    await this.pass(ms);
  }

  private newController(): WorkflowController {
    const nothing = async (): Promise<void> => {};
    const runner: Runner = {
      start: async (step) => {
        if (!this.started.some(({ attempt }) => attempt.podName === step.attempt.podName)) this.started.push(step);
      },
      stop: async (attempt) => this.listener({ attempt, phase: 'Failed', exists: true }),
      release: nothing,
      finishRun: nothing,
      forgetRun: nothing,
      close: nothing,
      unfinishedRuns: async () => [],
      onReport: (listener) => {
        this.listener = listener;
        return () => {};
      },
    };
    const write: RunStore['write'] = async (patch) => {
      const error = this.rejection(patch.after);
      if (error) throw error;
      return this.store.runs.write(patch);
    };
    const store = { ...this.store, runs: { ...this.store.runs, write } };
    const settings: Settings = { mode: 'local', ...this.settings };
    const controller = new WorkflowController({
      store,
      runner,
      clock: this.clock,
      log: silentLog,
      settings,
      lockDatabase: this.lockDatabase,
      sweepMs: 0,
      ...this.options,
    });
    this.clock.after(0, () => void controller.start());
    return controller;
  }
}
