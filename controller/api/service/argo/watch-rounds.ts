import type { Clock } from '@/controller/base/clock';
import type { RunEvent, RunStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { getOrInsert } from '@/lib/base/maps';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { type RunSummary, summarize } from '@/lib/model/summary';

/** Roughly what an event costs the thread. It is reckoned, since the work is spread over the readers' turns. */
const COST_MS = { encodedNode: 0.04, sentNode: 0.002, sentEvent: 0.15 };
/** Resting this many times the cost leaves most of the thread to the controller. */
const REST_FACTOR = 5;
/** The rest that all runs share. A large run has a longer one of its own. */
const MAX_GAP_MS = 250;

export interface RunVersion {
  readonly run: Run;
  /** Absent if it was deleted. */
  readonly summary?: RunSummary;
}

export interface RunWatcher {
  readonly wantsNodes: boolean;
  wants(run: Run): boolean;
  put(version: RunVersion): void;
}

function isEnded({ type, run }: RunEvent): boolean {
  return type !== 'deleted' && hasEnded(run.status.phase);
}

const roundsByStore = new WeakMap<RunStore, WatchRounds>();

/**
 * Hands changes to all watchers in rounds. They then get the same versions of a run, which are encoded once, and the
 * more a round costs, the more changes are merged into the next.
 */
export class WatchRounds {
  private readonly watchers = new Set<RunWatcher>();
  /** By uid. */
  private readonly pending = new Map<string, RunEvent>();
  private readonly restingUids = new Set<string>();
  private isRoundDue = false;
  private unwatch?: Unsubscribe;

  static of(runs: RunStore, clock: Clock): WatchRounds {
    return getOrInsert(roundsByStore, runs, () => new WatchRounds(runs, clock));
  }

  private constructor(
    private readonly runs: RunStore,
    private readonly clock: Clock,
  ) {}

  add(watcher: RunWatcher): Unsubscribe {
    this.watchers.add(watcher);
    this.unwatch ??= this.runs.watch((event) => this.note(event));
    return () => {
      this.watchers.delete(watcher);
      if (this.watchers.size > 0) return;
      this.unwatch?.();
      this.unwatch = undefined;
      this.pending.clear();
    };
  }

  private note(event: RunEvent): void {
    const { uid } = event.run.metadata;
    const earlier = this.pending.get(uid);
    // A run may be deleted or retried as soon as it ends, and its end must not be merged away.
    if (earlier && isEnded(earlier) && !isEnded(event)) this.publish(earlier);
    this.pending.set(uid, event);
    this.scheduleRound(0);
  }

  private scheduleRound(delayMs: number): void {
    if (this.isRoundDue) return;
    this.isRoundDue = true;
    this.clock.after(delayMs, () => {
      this.isRoundDue = false;
      this.round();
    });
  }

  private round(): void {
    let gapMs = 0;
    for (const [uid, event] of this.pending) {
      // Scripts wait for a run's end, and nothing more will come to merge it with.
      const isLast = event.type === 'deleted' || isEnded(event);
      if (this.restingUids.has(uid) && !isLast) continue;
      this.pending.delete(uid);
      const restMs = this.publish(event) * REST_FACTOR;
      gapMs += restMs;
      if (restMs > MAX_GAP_MS && !isLast) this.rest(uid, restMs);
    }
    if (gapMs >= 1) this.scheduleRound(Math.min(gapMs, MAX_GAP_MS));
  }

  private rest(uid: string, restMs: number): void {
    this.restingUids.add(uid);
    this.clock.after(restMs, () => {
      this.restingUids.delete(uid);
      this.scheduleRound(0);
    });
  }

  /** Gives the cost. */
  private publish({ type, run }: RunEvent): number {
    const watchers = [...this.watchers].filter((watcher) => watcher.wants(run));
    if (watchers.length === 0) return 0;
    const version = { run, summary: type === 'deleted' ? undefined : summarize(run) };
    for (const watcher of watchers) watcher.put(version);
    const withNodes = watchers.filter(({ wantsNodes }) => wantsNodes).length;
    const nodeMs = withNodes && COST_MS.encodedNode + withNodes * COST_MS.sentNode;
    return run.nodes.size * nodeMs + watchers.length * COST_MS.sentEvent;
  }
}
