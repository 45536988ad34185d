import { Loop, type LoopOptions, type Reconciled, type Reconciler } from '@/controller/loop/loop';
import { type RunningLoop, runLoop } from '@/controller/loop/running';
import { everyRun } from '@/controller/ports/paging';
import type { RunId } from '@/controller/ports/runner';
import type { RunEvent, RunStore } from '@/controller/ports/store';
import { keyText, parseKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { type CopiedHistory, isSameEnd } from './copies';

/** Queue key for a full resync of runs and copies. Going through the queue gets it retried during a database outage. */
const COMPARE_ALL = '*';
/** Enough for many runs to share a commit. */
const WORKERS = 16;
const SWEEP_MS = 600_000;

function keyOf(run: RunId): string {
  return `${keyText(run)}/${run.uid}`;
}

/** Copies each finished run into the history, and records when its object is deleted. */
export class Archiver implements Reconciler {
  readonly name = 'history';
  /** Deleted runs that have yet to be copied. This may be their only remaining copy. */
  private readonly deletedRuns = new Map<string, Run>();
  private loop?: Loop;

  constructor(
    private readonly runs: RunStore,
    private readonly history: CopiedHistory,
  ) {}

  start(options: LoopOptions): Promise<RunningLoop> {
    this.loop = new Loop(this, { ...options, workers: WORKERS, sweepMs: SWEEP_MS });
    return runLoop(
      this.loop,
      this.runs.watch((event) => this.handleEvent(event)),
    );
  }

  /** Whether the history has, or is about to have, a run whose object has gone. */
  async isArchived(uid: string): Promise<boolean> {
    // Lets `handleEvent` see the deletion first: it may come after the caller among the store's listeners.
    await Promise.resolve();
    if (this.deletedRuns.has(uid) && (await this.history.wasDeleted(uid))) return false;
    return this.deletedRuns.has(uid) || this.history.has(uid);
  }

  async keys(): Promise<string[]> {
    return [COMPARE_ALL];
  }

  async reconcile(key: string): Promise<Reconciled> {
    if (key === COMPARE_ALL) return this.compareAll();
    const slash = key.lastIndexOf('/');
    const uid = key.slice(slash + 1);
    const run = this.deletedRuns.has(uid) ? undefined : await this.runs.get(parseKey(key.slice(0, slash)));
    if (run?.metadata.uid !== uid) {
      const last = this.deletedRuns.get(uid);
      if (last) await this.history.put(last, await this.history.retiredNodes(uid));
      await this.history.markGone(uid);
      this.deletedRuns.delete(uid);
    } else if (hasEnded(run.status.phase)) {
      await this.history.put(run, await this.runs.retiredNodes(run.metadata), 'live');
    }
    return { worked: true };
  }

  private handleEvent({ type, run }: RunEvent): void {
    const ended = hasEnded(run.status.phase);
    // A run that is moved to another instance and back returns with its uid.
    if (type !== 'deleted') this.deletedRuns.delete(run.metadata.uid);
    else if (ended) this.deletedRuns.set(run.metadata.uid, run);
    if (type === 'deleted' || ended) this.loop?.enqueue(keyOf(run.metadata));
  }

  private async compareAll(): Promise<Reconciled> {
    const copied = new Map((await this.history.liveCopies()).map((copy) => [keyOf(copy), copy.finishedMs]));
    const stale: string[] = [];
    for await (const run of everyRun(this.runs, {})) {
      if (hasEnded(run.phase) && !isSameEnd(copied.get(keyOf(run)), run.finishedMs ?? 0)) stale.push(keyOf(run));
      copied.delete(keyOf(run));
    }
    const keys = [...stale, ...copied.keys()];
    for (const key of keys) this.loop?.enqueue(key);
    return { worked: keys.length > 0 };
  }
}
