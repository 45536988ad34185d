import { Loop, type LoopOptions, type PassRecord } from '@/controller/loop/loop';
import type { Insight, InsightEvent } from '@/controller/ports/insight';
import type { LockDatabase } from '@/controller/ports/lock-database';
import type { Runner, StepReport } from '@/controller/ports/runner';
import type { RunEvent } from '@/controller/ports/store';
import { Emitter, type Unsubscribe } from '@/lib/base/emitter';
import { CLUSTER_WORKFLOW_TEMPLATE, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import { keyText, type ObjectKey, parseKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { Wait } from '@/lib/model/waits';
import { Effects } from '../effects';
import { Locks } from './locks';
import { type ReconcilerParts, WorkflowReconciler } from './reconciler';
import type { DecideDependencies } from './references';

export interface WorkflowControllerOptions
  extends LoopOptions,
    DecideDependencies,
    Pick<ReconcilerParts, 'allRuns' | 'repositories' | 'isDraining'> {
  readonly runner: Runner;
  readonly lockDatabase?: LockDatabase;
}

/** A single conflict is routine, so it is not shown to the user. */
const MIN_FAILURES_TO_REPORT = 2;

/** Drives every workflow of a store. It runs once: a replica that leads again makes a new one. */
export class WorkflowController {
  readonly insight: Insight;
  private readonly loop: Loop;
  private readonly effects: Effects;
  private readonly locks: Locks;
  private readonly reconciler: WorkflowReconciler;
  private readonly events = new Emitter<InsightEvent>();
  private readonly subscriptions: Unsubscribe[] = [];

  constructor(private readonly options: WorkflowControllerOptions) {
    const { store, runner, settings, lockDatabase: database, clock, log } = options;
    this.effects = new Effects(runner, options, (report) => this.onReport(report));
    this.locks = new Locks(
      store.objects,
      settings,
      {
        wake: (key) => this.loop.enqueue(key),
        changed: () => this.events.emit({ type: 'locks' }),
      },
      database && { database, clock, log },
    );
    this.reconciler = new WorkflowReconciler({ ...options, effects: this.effects, locks: this.locks });
    this.loop = new Loop(this.reconciler, { ...options, onPass: (record) => this.onPass(record) });
    this.insight = {
      writeWait: (key) => this.writeWait(key),
      locks: () => this.locks.states(),
      watch: (listener) => this.events.subscribe(listener),
    };
  }

  /** How many keys wait for a pass, by loop. */
  get depths(): Record<string, number> {
    return { workflows: this.loop.depth, steps: this.effects.depth };
  }

  async start(): Promise<void> {
    const { store, runner, settings } = this.options;
    this.subscriptions.push(
      store.runs.watch((event) => this.onRunEvent(event)),
      runner.onReport((report) => this.onReport(report)),
    );
    if (settings.templateReferencing === 'Secure') await this.watchTemplates();
    for (const run of await runner.unfinishedRuns()) this.reconciler.trackUnfinished(run);
    for (const key of await store.runs.openKeys()) {
      // A run that cannot be read holds no lock that we could know of; its own passes will say what is wrong.
      this.locks.sync(keyText(key), await store.runs.get(key).catch(() => undefined));
    }
    this.locks.open();
    await this.effects.start();
    await this.loop.start();
  }

  /** Steps go on running, for the next controller to adopt. */
  async stop(): Promise<void> {
    for (const unsubscribe of this.subscriptions.splice(0)) unsubscribe();
    const lastPasses = this.loop.stop();
    await Promise.all([lastPasses, this.effects.stop(), this.locks.close(lastPasses)]);
  }

  private onRunEvent(event: RunEvent): void {
    const needsPass = this.reconciler.noteEvent(event);
    // A newer version is what a pass that met a conflict is waiting for.
    if (needsPass) this.loop.enqueue(keyText(event.run.metadata), { skipBackoff: true });
  }

  private onReport(report: StepReport): void {
    this.reconciler.recordReport(report);
    const { attempt, phase, progress } = report;
    this.loop.enqueue(keyText(attempt.run));
    const { store, clock } = this.options;
    // A store that gathers changes would keep it from the dashboard for up to a second.
    if (progress && !hasEnded(phase) && store.runs.waitForThrottle) {
      const { done, total } = progress;
      this.events.emit({ type: 'progress', attempt, progress: { done, total, atMs: clock.now() } });
    }
  }

  /** Edits to templates are rare, so each simply has every open run look at its own. */
  private async watchTemplates(): Promise<void> {
    const wakeAll = (): void => {
      for (const key of this.reconciler.activeKeys()) this.loop.enqueue(key);
    };
    const { objects } = this.options.store;
    this.subscriptions.push(
      await objects.watch(WORKFLOW_TEMPLATE, wakeAll),
      await objects.watch(CLUSTER_WORKFLOW_TEMPLATE, wakeAll),
    );
  }

  private writeWait(key: ObjectKey): Wait | undefined {
    const retryState = this.loop.retryStateOf(keyText(key));
    if (!retryState || retryState.failures < MIN_FAILURES_TO_REPORT) return undefined;
    const { error, failures, sinceMs, retryAtMs } = retryState;
    return { kind: 'write', error, failures, sinceMs, untilMs: retryAtMs };
  }

  private onPass(record: PassRecord): void {
    if (record.retryState || record.recovered) this.events.emit({ type: 'write', key: parseKey(record.key) });
    this.options.onPass?.(record);
  }
}
