// Some types of template are run by the server itself, in every mode. Their steps cannot outlive the server.

import { type Clock, systemClock } from '@/controller/base/clock';
import { inSlices } from '@/controller/base/slices';
import type { OutboundSettings } from '@/controller/config/outbound';
import {
  type Attempt,
  attemptKey,
  type RunId,
  type Runner,
  type Step,
  type StepReport,
} from '@/controller/ports/runner';
import type { ObjectStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { Emitter } from '@/lib/base/emitter';
import { eachOf } from '@/lib/base/work';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { NODE_TYPES, type TemplateType, templateType } from '@/lib/model/template';
import type { StepHold } from '@/lib/model/waits';
import { describeFault } from '../../executor/files';
import { KeyReferences } from '../../executor/references';
import { Slots } from '../slots';
import type { ServerStepModule, ServerStepOutcome } from './step';

const MAX_CONCURRENT_STEPS = 64;

type Load = () => Promise<ServerStepModule>;

export interface ServerStepOptions {
  readonly objects: Pick<ObjectStore, 'get'>;
  /** Without `allowPrivateNetworks`, the server's own network is refused. */
  readonly outbound?: OutboundSettings;
  readonly clock?: Clock;
  /** The types that have a pod on a cluster, and that the server runs itself in this mode. */
  readonly insteadOfPods?: Partial<Record<TemplateType, Load>>;
}

interface Running {
  report: StepReport;
  readonly stopper: AbortController;
}

class ServerRunner implements Runner {
  /** By `attemptKey`, until they are released. */
  private readonly steps = new Map<string, Running>();
  private readonly reports = new Emitter<StepReport>();
  private readonly slots = new Slots(MAX_CONCURRENT_STEPS);

  constructor(
    private readonly inner: Runner,
    private readonly options: Required<ServerStepOptions>,
  ) {}

  async start(step: Step): Promise<void> {
    const { attempt, template } = step;
    const type = templateType(template) ?? 'container';
    const load: Load | undefined =
      NODE_TYPES[type] === 'HTTP' ? () => import(`./templates/${type}.ts`) : this.options.insteadOfPods[type];
    if (!load) return this.inner.start(step);
    const known = this.steps.get(attemptKey(attempt));
    if (known) return this.update(known, {});
    const running: Running = {
      report: { attempt, phase: 'Pending', exists: false, runtime: 'server' },
      stopper: new AbortController(),
    };
    this.steps.set(attemptKey(attempt), running);
    void this.run(step, load, running)
      .catch(
        (error): ServerStepOutcome =>
          running.stopper.signal.aborted
            ? { phase: 'Failed', message: 'stopped' }
            : { phase: 'Error', message: describeFault(error) },
      )
      .then((answer) => this.update(running, { ...answer, hold: undefined, finishedMs: this.options.clock.now() }));
  }

  async stop(attempt: Attempt): Promise<void> {
    const running = this.steps.get(attemptKey(attempt));
    if (!running) return this.inner.stop(attempt);
    if (hasEnded(running.report.phase)) this.update(running, {});
    running.stopper.abort();
  }

  async release(attempt: Attempt): Promise<void> {
    if (!this.steps.delete(attemptKey(attempt))) await this.inner.release(attempt);
  }

  async finishRun(run: Run): Promise<void> {
    await this.drop(({ uid }) => uid === run.metadata.uid);
    return this.inner.finishRun(run);
  }

  async forgetRun(run: RunId): Promise<void> {
    await this.drop(({ uid }) => uid === run.uid);
    return this.inner.forgetRun(run);
  }

  unfinishedRuns(ownerKind?: string): Promise<RunId[]> {
    return this.inner.unfinishedRuns(ownerKind);
  }

  onReport(listener: (report: StepReport) => void): Unsubscribe {
    const unsubscribe = this.inner.onReport(listener);
    const unsubscribeOwn = this.reports.subscribe(listener);
    return () => {
      unsubscribe();
      unsubscribeOwn();
    };
  }

  async close(): Promise<void> {
    this.reports.clear();
    await Promise.all([this.drop(() => true), this.inner.close()]);
  }

  private async run(step: Step, load: Load, running: Running): Promise<ServerStepOutcome> {
    const { attempt } = step;
    const { objects, outbound, clock } = this.options;
    const { signal } = running.stopper;
    const hold = (hold: StepHold): void => this.update(running, { hold });
    const { run, onlyWaits } = await load();
    if (!onlyWaits) await this.slots.take(attempt.run.uid, signal, hold);
    try {
      this.update(running, { phase: 'Running', exists: true, hold: undefined, runningMs: clock.now() });
      const references = new KeyReferences(objects, attempt.run.namespace);
      return await run(step, { references, outbound, clock, signal, hold });
    } finally {
      if (!onlyWaits) this.slots.free();
    }
  }

  private update(running: Running, change: Partial<StepReport>): void {
    running.report = { ...running.report, ...change };
    this.reports.emit(running.report);
  }

  /** The latest first, so that a slot that comes free does not start one that is about to be stopped. */
  private drop(test: (run: RunId) => boolean): Promise<void> {
    const dropped = [...this.steps].filter(([, { report }]) => test(report.attempt.run)).reverse();
    return inSlices(
      eachOf(dropped, ([key, { stopper }]) => {
        stopper.abort();
        this.steps.delete(key);
      }),
    );
  }
}

export function withServerSteps(
  runner: Runner,
  { objects, outbound = {}, clock = systemClock, insteadOfPods = {} }: ServerStepOptions,
): Runner {
  return new ServerRunner(runner, { objects, outbound, clock, insteadOfPods });
}
