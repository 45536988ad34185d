import type { Log } from '@/controller/base/log';
import { inSlices } from '@/controller/base/slices';
import type { Emitter } from '@/lib/base/emitter';
import { type Work } from '@/lib/base/work';
import { messageOf } from '@/lib/model/json';
import type { Database } from '../../sql/database';

/** Callbacks to run once a transaction has committed. */
export interface Commit {
  /** Brings a cache up to date. It must not throw. */
  updateCache(update: () => void): void;
  emit<E>(emitter: Emitter<E>, event: E): void;
}

/** Runs transactions, and notifies listeners in commit order. */
export class Committer {
  private readonly deliveries: (() => void)[] = [];
  private delivering = false;
  private pausedUntil?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  /** Set while a transaction is paused. It never rejects. */
  get paused(): Promise<void> | undefined {
    return this.pausedUntil;
  }

  async commit<T>(work: (commit: Commit) => T): Promise<T> {
    while (this.paused) await this.paused;
    const { commit, finish } = this.newCommit();
    const result = this.database.transaction(() => work(commit));
    finish();
    return result;
  }

  /** For a change that may have a great many rows. If it pauses, other writes wait for it, and all else goes on. */
  async commitInSlices<T>(work: (commit: Commit) => Work<T>): Promise<T> {
    while (this.paused) await this.paused;
    const committing = this.committing(work);
    const first = committing.next();
    if (first.done) return first.value;
    let release = (): void => {};
    this.pausedUntil = new Promise((resolve) => {
      release = resolve;
    });
    try {
      return await inSlices(committing);
    } finally {
      this.pausedUntil = undefined;
      release();
    }
  }

  private *committing<T>(work: (commit: Commit) => Work<T>): Work<T> {
    const { commit, finish } = this.newCommit();
    const result = yield* this.database.pausableTransaction(() => work(commit));
    finish();
    return result;
  }

  private newCommit(): { commit: Commit; finish: () => void } {
    const updates: (() => void)[] = [];
    const deliveries: (() => void)[] = [];
    const commit: Commit = {
      updateCache: (update) => updates.push(update),
      emit: (emitter, event) => deliveries.push(...emitter.deliveries(event)),
    };
    const finish = (): void => {
      for (const update of updates) update();
      for (const delivery of deliveries) this.deliveries.push(delivery);
      this.deliver();
    };
    return { commit, finish };
  }

  /** A listener may write to the store; the events of that write are then queued. */
  private deliver(): void {
    if (this.delivering) return;
    this.delivering = true;
    for (const delivery of this.deliveries) {
      try {
        delivery();
      } catch (error) {
        this.log.error({ error: messageOf(error) }, 'a store listener failed');
      }
    }
    this.deliveries.length = 0;
    this.delivering = false;
  }
}
