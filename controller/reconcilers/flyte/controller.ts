import type { Effect } from '@/controller/engine/types';
import { Loop, type LoopOptions, type Reconciled, type Reconciler } from '@/controller/loop/loop';
import { type RunningLoop, runLoop } from '@/controller/loop/running';
import {
  type RunFiles,
  type RunId,
  type Runner,
  type RunResources,
  runIdOf,
  type StepReport,
} from '@/controller/ports/runner';
import type { ObjectStore } from '@/controller/ports/store';
import { getOrInsert } from '@/lib/base/maps';
import { type Action, TASK_ACTION } from '@/lib/flyte/task-action';
import { hasCode } from '@/lib/model/errors';
import { keyText, parseKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { Effects } from '../effects';
import { type ActionDecision, decideAction, mayHaveSteps } from './decide';

/** What this process knows of an action that may have steps. */
interface TrackedAction {
  readonly run: RunId;
  /** The effects already dispatched, as `kind/epoch`. */
  readonly dispatched: Set<string>;
  report?: StepReport;
}

interface FlyteOptions extends LoopOptions {
  readonly files?: RunFiles;
  readonly maxAgeMs?: number;
}

export async function startFlyte(objects: ObjectStore, runner: Runner, options: FlyteOptions): Promise<RunningLoop> {
  const handleReport = (report: StepReport): void => {
    if (reconciler.recordReport(report)) loop.enqueue(keyText(report.attempt.run));
  };
  const effects = new Effects(runner, options, handleReport);
  const reconciler = new ActionReconciler(objects, runner, effects, options);
  const loop = new Loop(reconciler, options);
  for (const run of await runner.unfinishedRuns(TASK_ACTION.kind)) reconciler.track(run);
  const unwatch = await objects.watch(TASK_ACTION, ({ object }) => loop.enqueue(keyText(object.metadata)));
  const running = await runLoop(loop, unwatch, runner.onReport(handleReport));
  await effects.start();
  return {
    loop,
    async stop() {
      await Promise.all([running.stop(), effects.stop()]);
    },
  };
}

class ActionReconciler implements Reconciler {
  readonly name = 'flyte';
  /** By key, then by uid: an action may be replaced by another of the same name before its steps are gone. */
  private readonly tracked = new Map<string, Map<string, TrackedAction>>();

  constructor(
    private readonly objects: ObjectStore,
    private readonly runner: RunResources,
    private readonly effects: Effects,
    private readonly options: FlyteOptions,
  ) {}

  async keys(): Promise<string[]> {
    const stored = (await this.objects.list(TASK_ACTION)).map(({ metadata }) => keyText(metadata));
    return [...stored, ...this.tracked.keys()];
  }

  track(run: RunId): TrackedAction {
    const byUid = getOrInsert(this.tracked, keyText(run), () => new Map());
    return getOrInsert(byUid, run.uid, () => ({ run, dispatched: new Set() }));
  }

  /** False for the report of a workflow's step, and for one that is out of date. */
  recordReport(report: StepReport): boolean {
    const { run, epoch } = report.attempt;
    const tracked = this.tracked.get(keyText(run))?.get(run.uid);
    const known = tracked?.report;
    const isStale = known && (epoch < known.attempt.epoch || (epoch === known.attempt.epoch && hasEnded(known.phase)));
    if (!tracked || isStale) return false;
    tracked.report = report;
    return true;
  }

  async reconcile(key: string): Promise<Reconciled> {
    const action = await this.objects.get(TASK_ACTION, parseKey(key));
    const tracked = action && this.track(runIdOf(action));
    await this.forgetAllBut(key, action && mayHaveSteps(action) ? action.metadata.uid : undefined);
    if (!action) return { worked: false };
    const decision = decideAction(action, tracked?.report, this.options.clock.now(), this.options.maxAgeMs);
    if (decision.write) {
      await this.write(action, decision);
      // The write's own event may be late, or merged away.
      return { worked: true, wakeAtMs: this.options.clock.now() };
    }
    if (tracked) for (const effect of decision.effects) this.dispatch(tracked, effect);
    return { worked: false, wakeAtMs: decision.wakeAtMs };
  }

  private async write(action: Action, decision: ActionDecision): Promise<void> {
    const { objects } = this;
    const { metadata } = action;
    try {
      if (decision.write === 'status') await objects.updateStatus(TASK_ACTION, { ...action, status: decision.status });
      if (decision.write === 'delete') await objects.delete(TASK_ACTION, metadata, { uid: metadata.uid });
      if (decision.write === 'metadata') {
        await objects.update(TASK_ACTION, { ...action, metadata: { ...metadata, ...decision.metadata } });
      }
    } catch (error) {
      if (!hasCode(error, 'NotFound')) throw error;
    }
  }

  private dispatch({ dispatched }: TrackedAction, effect: Effect): void {
    const name = `${effect.kind}/${effect.attempt.epoch}`;
    if (!dispatched.has(name)) this.effects.add(effect);
    dispatched.add(name);
  }

  private async forgetAllBut(key: string, keptUid: string | undefined): Promise<void> {
    const byUid = this.tracked.get(key);
    for (const { run } of byUid?.values() ?? []) {
      if (run.uid === keptUid) continue;
      await this.effects.cancelStarts(run.uid);
      await this.options.files?.deleteFiles(run);
      await this.runner.forgetRun(run);
      byUid?.delete(run.uid);
    }
    if (byUid?.size === 0) this.tracked.delete(key);
  }
}
