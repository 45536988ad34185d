// Keeps the episodes of runs in step with the runs. One pass takes all that changed, so a burst is one write.
import { Loop, type LoopOptions, type Reconciled, type Reconciler } from '@/controller/loop/loop';
import { type RunningLoop, runLoop } from '@/controller/loop/running';
import type { RunEvent } from '@/controller/ports/store';
import type { Concern, Episode } from '@/lib/attention/concern';
import { runKeyOf, type Stuck, stuckConcern, stuckOnLocks } from '@/lib/attention/stuck';
import { keyText } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { summarize } from '@/lib/model/summary';
import { runStatus } from '@/lib/views/status';
import { missedSince } from './catch-up';
import { type Details, EpisodeChanges } from './episode-changes';
import { expireFailures, noteEnd } from './failures';
import type { MonitorParts } from './parts';
import { RunWatch } from './run-watch';
import { tailOf } from './step-logs';

const KEY = 'runs';
/** A busy run changes far more often than it is worth looking at. */
const REST_MS = 500;
/** A run's end may reach us this long after the time that it names. */
const OVERLAP_MS = 60_000;
const CHECKPOINT_MS = 30_000;
/** The rest of a burst goes into a digest, which has no lines. */
const TAILS_PER_PASS = 20;

interface Changed {
  readonly run: Run;
  /** It has ended since it was last looked at. */
  readonly isNewEnd: boolean;
  readonly isDeleted: boolean;
}

export function startRunMonitor(parts: MonitorParts, options: LoopOptions): Promise<RunningLoop> {
  const monitor = new RunMonitor(parts, options, () => loop.enqueue(KEY));
  // It holds all that it has to look at, and a timer for what falls due, so a sweep could find nothing.
  const loop: Loop = new Loop(monitor, { ...options, sweepMs: 0 });
  const unwatchRuns = parts.allRuns.watch((event) => monitor.note(event));
  const unwatchLocks = parts.insight.watch(({ type }) => type === 'locks' && monitor.wake());
  return runLoop(loop, unwatchRuns, unwatchLocks);
}

function clearingReason({ kind }: Episode, { run, isDeleted }: Omit<Changed, 'isNewEnd'>): string {
  if (isDeleted) return 'The run was deleted.';
  if (hasEnded(run.status.phase)) return `The run has ended: ${runStatus(summarize(run)).label}.`;
  return kind === 'failed' ? 'The run was retried.' : kind === 'approval' ? 'It was answered.' : 'The run has gone on.';
}

class RunMonitor implements Reconciler {
  readonly name = 'attention';
  /** By `keyText`. */
  private readonly open = new Map<string, RunWatch>();
  /** By uid, in the order of their last change. */
  private changed = new Map<string, Changed>();
  private stuck = new Map<string, Stuck>();
  private checkedMs: number | undefined;
  private restsUntilMs = 0;
  private isWaking = false;

  constructor(
    private readonly parts: MonitorParts,
    private readonly options: LoopOptions,
    private readonly enqueue: () => void,
  ) {}

  async keys(): Promise<string[]> {
    return [KEY];
  }

  wake(): void {
    if (!this.isWaking) this.enqueue();
    this.isWaking = true;
  }

  note({ type, run }: RunEvent): void {
    const { uid } = run.metadata;
    const [key, isOver] = [keyText(run.metadata), hasEnded(run.status.phase)];
    const watch = this.open.get(key);
    const wasOpen = watch?.run.metadata.uid === uid;
    if (!isOver && type !== 'deleted') {
      if (wasOpen) watch.run = run;
      else this.open.set(key, new RunWatch(run, this.parts));
    } else if (wasOpen) this.open.delete(key);
    const earlier = this.changed.get(uid);
    const isRecent = (run.status.finishedMs ?? 0) > (this.checkedMs ?? 0) - OVERLAP_MS;
    const isNewEnd = isOver && (wasOpen || earlier?.isNewEnd === true || (type === 'created' && isRecent));
    this.changed.delete(uid);
    this.changed.set(uid, { run, isNewEnd, isDeleted: type === 'deleted' });
    this.wake();
  }

  async reconcile(): Promise<Reconciled> {
    const { clock } = this.options;
    const nowMs = clock.now();
    if (nowMs < this.restsUntilMs && this.restsUntilMs - nowMs <= REST_MS)
      return { worked: false, wakeAtMs: this.restsUntilMs };
    if (this.checkedMs === undefined) await this.catchUp(nowMs);
    const taken = this.changed;
    this.changed = new Map();
    this.isWaking = false;
    try {
      return await this.pass(taken, nowMs);
    } catch (error) {
      for (const [uid, entry] of taken) {
        const later = this.changed.get(uid);
        this.changed.set(uid, later ? { ...later, isNewEnd: later.isNewEnd || entry.isNewEnd } : entry);
      }
      for (const watch of this.open.values()) watch.dueMs = 0;
      throw error;
    } finally {
      this.restsUntilMs = clock.now() + REST_MS;
    }
  }

  /** Takes up the open runs, and what happened while no process was looking. The first start looks no further back. */
  private async catchUp(nowMs: number): Promise<void> {
    const { attention } = this.parts;
    const stored = await attention.checkedMs();
    if (stored === undefined) await attention.commit({ checkedMs: nowMs });
    const episodes = (await attention.episodes()).filter(({ kind }) => kind !== 'schedule');
    const missed = await missedSince(this.parts, episodes, stored === undefined ? nowMs : stored - OVERLAP_MS);
    // What the watch has brought meanwhile is newer.
    const watched = new Map(this.changed);
    for (const run of missed.changed.filter(({ metadata }) => !watched.has(metadata.uid)))
      this.note({ type: 'changed', run, changedIds: [], removedIds: [] });
    for (const run of missed.ended) {
      const latest = watched.get(run.metadata.uid) ?? { run, isDeleted: false };
      this.changed.delete(run.metadata.uid);
      this.changed.set(run.metadata.uid, { ...latest, isNewEnd: hasEnded(latest.run.status.phase) });
    }
    const changes = new EpisodeChanges(episodes, this.parts, nowMs);
    for (const episode of missed.orphans) changes.clear(episode, 'The run was deleted.');
    await attention.commit(changes.change);
    this.checkedMs = stored ?? nowMs;
  }

  private async pass(changed: ReadonlyMap<string, Changed>, nowMs: number): Promise<Reconciled> {
    const { attention, logs } = this.parts;
    const changes = new EpisodeChanges(await attention.episodes(), this.parts, nowMs);
    let tails = 0;
    const detailsOf = (run: Run): Details => ({
      summary: () => summarize(run),
      lines: async ({ nodeId }) => (++tails > TAILS_PER_PASS ? [] : tailOf(logs, run, run.nodes.get(nodeId))),
    });
    const over = [...changed.values()].filter(({ run, isDeleted }) => isDeleted || hasEnded(run.status.phase));
    for (const entry of over) await this.settle(changes, entry, detailsOf(entry.run));
    const wasStuck = this.stuck;
    this.stuck = this.findStuck();
    for (const [key, watch] of Array.from(this.open)) {
      const { run, dueMs } = watch;
      if (!changed.has(run.metadata.uid) && dueMs > nowMs && !wasStuck.has(key) && !this.stuck.has(key)) continue;
      const open = changes.of(run.metadata.uid);
      const found = await watch.concerns(
        nowMs,
        open.some(({ kind }) => kind === 'stalled'),
        this.options.clock,
      );
      const concerns: Concern[] = [stuckConcern(run, this.stuck.get(key)) ?? [], found].flat();
      for (const episode of open.filter((each) => !concerns.some((concern) => concern.key === each.key)))
        changes.clear(episode, clearingReason(episode, { run, isDeleted: false }));
      for (const concern of concerns) await changes.raise(concern, detailsOf(run));
    }
    const expiryMs = expireFailures(changes, nowMs);
    if (!changes.isEmpty || (over.length > 0 && nowMs > (this.checkedMs ?? 0) + CHECKPOINT_MS)) {
      await attention.commit({ ...changes.change, checkedMs: nowMs });
      this.checkedMs = nowMs;
    }
    const dueMs = [...this.open.values()].reduce((ms, watch) => Math.min(ms, watch.dueMs), expiryMs);
    return { worked: !changes.isEmpty, wakeAtMs: Number.isFinite(dueMs) ? dueMs : undefined };
  }

  /** For a run that has ended or is gone. */
  private async settle(changes: EpisodeChanges, entry: Changed, details: Details): Promise<void> {
    const { run, isNewEnd, isDeleted } = entry;
    const isCurrent = ({ kind, sinceMs }: Episode): boolean => kind === 'failed' && sinceMs === run.status.finishedMs;
    for (const episode of changes.of(run.metadata.uid).filter((each) => isDeleted || !isCurrent(each)))
      changes.clear(episode, clearingReason(episode, entry));
    if (isNewEnd) await noteEnd(changes, run, details);
    // A run that failed and was deleted at once, as by its TTL, is still told of.
    if (isDeleted) for (const episode of changes.of(run.metadata.uid)) changes.clear(episode);
  }

  private findStuck(): Map<string, Stuck> {
    return stuckOnLocks({
      locks: this.parts.insight.locks(),
      runOf: (party) => this.open.get(runKeyOf(party))?.run,
      patienceMs: this.parts.quietMs,
    });
  }
}
