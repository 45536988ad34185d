// One pass over one run: read, decide, store, and only then act.

import type { Log } from '@/controller/base/log';
import { abandonments } from '@/controller/engine/abandon';
import type { Change, Decision } from '@/controller/engine/types';
import { commit, isRefusal } from '@/controller/loop/commit';
import type { Reconciled, Reconciler } from '@/controller/loop/loop';
import type { AllRuns } from '@/controller/ports/all-runs';
import { attemptKey, type RunId, type RunResources, runIdOf, type StepReport } from '@/controller/ports/runner';
import { getOrInsert } from '@/lib/base/maps';
import { keyText, parseKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { isEmptyPatch, type Run } from '@/lib/model/run';
import type { Effects } from '../effects';
import type { Locks } from './locks';
import { type Deciding, decideWithReferences, saveMemos } from './references';

export interface ReconcilerParts extends Deciding {
  readonly runner: RunResources;
  readonly allRuns?: Pick<AllRuns, 'deleteFilesUnlessKept'>;
  readonly effects: Effects;
  readonly locks: Locks;
  readonly log: Log;
}

/** What is remembered of a key between passes. Losing it all costs one full pass, and nothing else. */
interface Memory {
  /** The latest for each attempt, kept until a stored state has taken it in. */
  readonly reports: Map<string, StepReport>;
  /** By uid, the runs of this name for which the runner may have something left. */
  readonly unfinished: Map<string, RunId>;
  /** What the last pass left behind. A write whose reply was lost comes back as another version, like anyone's. */
  settledVersion?: string;
  refusals: number;
}

export class WorkflowReconciler implements Reconciler {
  readonly name = 'workflows';
  private readonly memories = new Map<string, Memory>();

  constructor(private readonly parts: ReconcilerParts) {}

  async keys(): Promise<string[]> {
    return [...new Set([...(await this.parts.store.runs.openKeys()).map(keyText), ...this.activeKeys()])];
  }

  activeKeys(): string[] {
    return [...this.memories.keys()];
  }

  noteReport(report: StepReport): void {
    const { reports } = this.memoryOf(keyText(report.attempt.run));
    const key = attemptKey(report.attempt);
    const earlier = reports.get(key);
    if (earlier && hasEnded(earlier.phase)) return;
    reports.set(key, earlier?.exists ? { ...earlier, ...report, hold: report.hold, exists: true } : report);
  }

  noteUnfinished(run: RunId): void {
    this.memoryOf(keyText(run)).unfinished.set(run.uid, run);
  }

  /** Whether this version holds news for us. Our own writes, and edits to a run that is over, do not. */
  concerns(run: Run): boolean {
    const memory = this.memories.get(keyText(run.metadata));
    if (!memory) return !hasEnded(run.status.phase);
    return memory.settledVersion !== run.metadata.resourceVersion;
  }

  async reconcile(key: string): Promise<Reconciled> {
    const memory = this.memoryOf(key);
    try {
      const result = await this.pass(key, memory);
      if (memory.reports.size + memory.unfinished.size === 0) this.memories.delete(key);
      return result;
    } catch (error) {
      if (isRefusal(error)) memory.refusals += 1;
      throw error;
    }
  }

  private memoryOf(key: string): Memory {
    return getOrInsert(this.memories, key, () => ({ reports: new Map(), unfinished: new Map(), refusals: 0 }));
  }

  private async pass(key: string, memory: Memory): Promise<Reconciled> {
    const { runs } = this.parts.store;
    // Before anything is read, so that the one write takes in all that came meanwhile.
    if (runs.rested) await runs.rested(parseKey(key));
    const stored = await runs.get(parseKey(key));
    const run = stored?.metadata.deletionTimestamp ? undefined : stored;
    const isNews = !run || this.concerns(run);
    if (isNews) this.parts.locks.sync(key, run);
    const forgot = await this.forgetOthers(memory, run);
    if (!run) return { worked: forgot };
    if (!hasEnded(run.status.phase)) memory.unfinished.set(run.metadata.uid, runIdOf(run));

    const reports = [...memory.reports];
    const changes: Change[] = [
      ...reports.map(([, report]): Change => ({ kind: 'report', report })),
      ...this.parts.locks.grantedTo(key).map((nodeId): Change => ({ kind: 'granted', nodeId })),
    ];
    if (isNews) changes.push({ kind: 'resumed' });
    const decision = await decideWithReferences(this.parts, run, changes, memory.refusals);
    const after = await this.storeAndAct(key, memory, decision);
    for (const [attempt, report] of reports) if (memory.reports.get(attempt) === report) memory.reports.delete(attempt);

    if (hasEnded(after.status.phase)) await this.finish(memory, after);
    else if (after.status.claim || !after.nodes.group('claiming').isEmpty()) await this.parts.locks.readNewSizes();
    return {
      worked: forgot || !isEmptyPatch(decision.patch),
      wakeAtMs: hasEnded(after.status.phase) ? undefined : decision.wakeAtMs,
    };
  }

  private async storeAndAct(key: string, memory: Memory, { patch, effects, memos }: Decision): Promise<Run> {
    const { store, clock, log, locks } = this.parts;
    await saveMemos(store.objects, patch.before.metadata.namespace, memos, log);
    // Even with nothing to store, a start needs the version check: what we read may be older than the step's end.
    const mustWrite = !isEmptyPatch(patch) || effects.some(({ kind }) => kind === 'start');
    const { stored, gaveWay } = mustWrite
      ? await commit({
          change: patch,
          write: (change) => store.runs.write(change),
          smaller: (reason) => abandonments(patch.before, reason, clock.now()),
          refusals: memory.refusals,
        })
      : { stored: patch.before, gaveWay: false };
    memory.refusals = 0;
    memory.settledVersion = stored.metadata.resourceVersion;
    if (!gaveWay) for (const effect of effects) this.parts.effects.add(effect);
    locks.sync(key, stored, gaveWay ? undefined : [...patch.changedIds, ...patch.retired.map(({ id }) => id)]);
    return stored;
  }

  private async finish(memory: Memory, run: Run): Promise<void> {
    const { uid } = run.metadata;
    if (!memory.unfinished.has(uid)) return;
    await this.parts.effects.cancelStarts(uid);
    await this.parts.runner.finishRun(run);
    memory.unfinished.delete(uid);
  }

  /** Clears away the runs that had this name, and were deleted. */
  private async forgetOthers(memory: Memory, current: Run | undefined): Promise<boolean> {
    const gone = [...memory.unfinished.values()].filter(({ uid }) => uid !== current?.metadata.uid);
    for (const run of gone) {
      await this.parts.effects.cancelStarts(run.uid);
      // Files first: a restart finds only the runs that have not been forgotten.
      await this.parts.allRuns?.deleteFilesUnlessKept(run);
      await this.parts.runner.forgetRun(run);
      memory.unfinished.delete(run.uid);
    }
    if (!current) memory.reports.clear();
    return gone.length > 0;
  }
}
