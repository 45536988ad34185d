import type { Log } from '@/controller/base/log';
import type { Emitter } from '@/lib/base/emitter';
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

  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  commit<T>(work: (commit: Commit) => T): T {
    const updates: (() => void)[] = [];
    const deliveries: (() => void)[] = [];
    const result = this.database.transaction(() =>
      work({
        updateCache: (update) => updates.push(update),
        emit: (emitter, event) => deliveries.push(...emitter.deliveries(event)),
      }),
    );
    for (const update of updates) update();
    for (const delivery of deliveries) this.deliveries.push(delivery);
    this.deliver();
    return result;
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
