// One pass over one run: read, decide, store, and only then act.

import type { Log } from '@/controller/base/log';
import { inSlices } from '@/controller/base/slices';
import { abandoning, abandonments } from '@/controller/engine/abandon';
import type { Change, Decision } from '@/controller/engine/types';
import { commit, isRejection } from '@/controller/loop/commit';
import type { Reconciled, Reconciler } from '@/controller/loop/loop';
import type { AllRuns } from '@/controller/ports/all-runs';
import type { RepositoryChoice } from '@/controller/ports/artifact-store';
import { attemptKey, type RunId, type RunResources, runIdOf, type StepReport } from '@/controller/ports/runner';
import type { RunEvent } from '@/controller/ports/store';
import { getOrInsert } from '@/lib/base/maps';
import { eachOf } from '@/lib/base/work';
import { keyText, parseKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { isEmptyPatch, type Run } from '@/lib/model/run';
import type { Effects } from '../effects';
import type { Locks } from './locks';
import { type DecideDependencies, decideWithReferences, saveMemos } from './references';
import { type RepositoryMemo, withRepository } from './repository';

export interface ReconcilerParts extends DecideDependencies {
  readonly runner: RunResources;
  readonly allRuns?: Pick<AllRuns, 'deleteFilesUnlessKept'>;
  readonly repositories?: RepositoryChoice;
  /** Runs that no controller has taken up are left as they are. */
  readonly isDraining?: boolean;
  readonly effects: Effects;
  readonly locks: Locks;
  readonly log: Log;
}

const MANY_CHANGES = 2000;

/** In-memory state of a key between passes. Losing it costs only one full pass. */
interface KeyState extends RepositoryMemo {
  /** The latest for each attempt, kept until a stored state has taken it in. */
  readonly reports: Map<string, StepReport>;
  /** By uid, the runs of this name for which the runner may have something left. */
  readonly unfinished: Map<string, RunId>;
  /** The resourceVersion after the last pass. A write whose response was lost then looks like an external change. */
  observedVersion?: string;
  rejections: number;
  /** The last event was a deletion. Asking for a run that is not there costs a request on a cluster. */
  wasDeleted?: boolean;
}

export class WorkflowReconciler implements Reconciler {
  readonly name = 'workflows';
  private readonly states = new Map<string, KeyState>();

  constructor(private readonly parts: ReconcilerParts) {}

  async keys(): Promise<string[]> {
    return [...new Set([...(await this.parts.store.runs.openKeys()).map(keyText), ...this.activeKeys()])];
  }

  activeKeys(): string[] {
    return [...this.states.keys()];
  }

  recordReport(report: StepReport): void {
    const { reports } = this.stateOf(keyText(report.attempt.run));
    const key = attemptKey(report.attempt);
    const earlier = reports.get(key);
    if (earlier && hasEnded(earlier.phase)) return;
    reports.set(key, earlier?.exists ? { ...earlier, ...report, hold: report.hold, exists: true } : report);
  }

  trackUnfinished(run: RunId): void {
    this.stateOf(keyText(run)).unfinished.set(run.uid, run);
  }

  /** Returns whether the event calls for a pass. */
  noteEvent({ type, run }: RunEvent): boolean {
    const isGone = type === 'deleted' || run.metadata.deletionTimestamp !== undefined;
    if (isGone) this.trackUnfinished(runIdOf(run));
    const state = this.states.get(keyText(run.metadata));
    if (state) state.wasDeleted = type === 'deleted';
    return isGone || this.needsReconcile(run);
  }

  /** False for our own writes, and for edits to a run that has ended. */
  private needsReconcile(run: Run): boolean {
    const state = this.states.get(keyText(run.metadata));
    if (!state) return !hasEnded(run.status.phase);
    return state.observedVersion !== run.metadata.resourceVersion;
  }

  async reconcile(key: string): Promise<Reconciled> {
    const state = this.stateOf(key);
    try {
      const result = await this.pass(key, state);
      if (state.reports.size + state.unfinished.size === 0) this.states.delete(key);
      return result;
    } catch (error) {
      if (isRejection(error)) state.rejections += 1;
      throw error;
    }
  }

  private stateOf(key: string): KeyState {
    return getOrInsert(this.states, key, () => ({ reports: new Map(), unfinished: new Map(), rejections: 0 }));
  }

  private async pass(key: string, state: KeyState): Promise<Reconciled> {
    const { runs } = this.parts.store;
    // Before the read, so that one write batches everything that arrived meanwhile.
    if (runs.waitForThrottle) await runs.waitForThrottle(parseKey(key));
    const { wasDeleted } = state;
    state.wasDeleted = false;
    const stored = wasDeleted ? undefined : await runs.get(parseKey(key));
    const run = stored?.metadata.deletionTimestamp ? undefined : stored;
    const isChanged = !run || this.needsReconcile(run);
    if (isChanged) this.parts.locks.sync(key, run);
    const cleanedUp = await this.cleanUpDeletedRuns(state, run);
    if (!run || (this.parts.isDraining && isLeftForNextController(run))) return { worked: cleanedUp };
    if (!hasEnded(run.status.phase)) state.unfinished.set(run.metadata.uid, runIdOf(run));

    const reports = [...state.reports];
    const changes: Change[] = [
      ...reports.map(([, report]): Change => ({ kind: 'report', report })),
      ...this.parts.locks.changesFor(key),
    ];
    if (isChanged) changes.push({ kind: 'resumed' });
    const decided = await this.decide(run, changes, state);
    const { repositories } = this.parts;
    const decision = repositories ? await withRepository(decided, repositories, state) : decided;
    const after = await this.storeAndAct(key, state, decision);
    for (const [attempt, report] of reports) if (state.reports.get(attempt) === report) state.reports.delete(attempt);

    if (hasEnded(after.status.phase)) await this.finish(state, after);
    else if (after.status.claim || !after.nodes.group('claiming').isEmpty()) await this.parts.locks.readNewSizes();
    return {
      worked: cleanedUp || !isEmptyPatch(decision.patch),
      wakeAtMs: hasEnded(after.status.phase) ? undefined : decision.wakeAtMs,
    };
  }

  private async decide(run: Run, changes: readonly Change[], { rejections }: KeyState): Promise<Decision> {
    const { crashGuard, clock, log } = this.parts;
    const verdict = hasEnded(run.status.phase) ? undefined : crashGuard?.verdictOn(run);
    if (!verdict) return decideWithReferences(this.parts, run, changes, rejections);
    log.error({ key: keyText(run.metadata), reason: verdict }, 'a run is set aside');
    const patch = await inSlices(abandoning(run, verdict, clock.now()), clock);
    return { patch, effects: [], memos: [], missing: [], visited: 0 };
  }

  private async storeAndAct(key: string, state: KeyState, { patch, effects, memos }: Decision): Promise<Run> {
    const { store, clock, log, locks } = this.parts;
    await saveMemos(store.objects, patch.before.metadata.namespace, memos, log);
    // Even with nothing to store, a start needs the version check: what we read may be older than the step's end.
    const mustWrite = !isEmptyPatch(patch) || effects.some(({ kind }) => kind === 'start');
    const { stored, usedFallback } = mustWrite
      ? await commit({
          change: patch,
          write: (change) => store.runs.write(change),
          fallbacks: (reason) => abandonments(patch.before, reason, clock.now()),
          rejections: state.rejections,
        })
      : { stored: patch.before, usedFallback: false };
    state.rejections = 0;
    state.observedVersion = stored.metadata.resourceVersion;
    // After a large change, it is quicker to go through the run's claims than through what has changed.
    const isLarge = patch.changedIds.length + patch.retired.length > MANY_CHANGES;
    locks.sync(
      key,
      stored,
      usedFallback || isLarge ? undefined : [...patch.changedIds, ...patch.retired.map(({ id }) => id)],
    );
    if (!usedFallback)
      await inSlices(
        eachOf(effects, (effect) => this.parts.effects.add(effect)),
        clock,
      );
    return stored;
  }

  private async finish(state: KeyState, run: Run): Promise<void> {
    const { uid } = run.metadata;
    if (!state.unfinished.has(uid)) return;
    await this.parts.effects.cancelStarts(uid);
    await this.parts.runner.finishRun(run);
    this.parts.crashGuard?.forget(uid);
    state.unfinished.delete(uid);
  }

  /** Cleans up after deleted runs that had this name. */
  private async cleanUpDeletedRuns(state: KeyState, current: Run | undefined): Promise<boolean> {
    const gone = [...state.unfinished.values()].filter(({ uid }) => uid !== current?.metadata.uid);
    for (const run of gone) {
      await this.parts.effects.cancelStarts(run.uid);
      // Files first: a restart finds only the runs that have not been forgotten.
      await this.parts.allRuns?.deleteFilesUnlessKept(run);
      await this.parts.runner.forgetRun(run);
      this.parts.crashGuard?.forget(run.uid);
      state.unfinished.delete(run.uid);
    }
    if (!current) state.reports.clear();
    return gone.length > 0;
  }
}

/** Not one that is to be ended, nor the child of a run, which may be waiting for it. */
function isLeftForNextController({ metadata, spec, status }: Run): boolean {
  const isChild = metadata.ownerReferences?.some(({ kind }) => kind === 'Workflow');
  return status.startedMs === undefined && !status.waits && !spec.shutdown && !isChild;
}
