import type { Heartbeat, LockChanges, LockDatabase, LockRow, LockSnapshot } from '@/controller/ports/lock-database';
import { HeadwayError } from '@/lib/model/errors';

/** In memory, with the test as every other controller. */
export class FakeLockDatabase implements LockDatabase {
  readonly controller = 'ours';
  readonly pollMs = 500;
  readonly heartbeatMs = 5000;
  readonly inactiveMs = 60_000;
  rows: LockRow[] = [];
  readonly sizes = new Map<string, number>();
  readonly heartbeats = new Map<string, Heartbeat>();
  isAway = false;
  /** Runs once, between a snapshot and its commit. If it throws, nothing is stored. */
  beforeCommit?: () => void;
  /** Runs once, after a commit. If it throws, the answer is lost. */
  afterCommit?: () => void;

  beat(controller: string): void {
    this.heartbeats.set(controller, { timeMs: (this.heartbeats.get(controller)?.timeMs ?? 0) + 1, isRecent: true });
  }

  /** A row of the controller `argo`, unless it says otherwise. */
  add(row: Pick<LockRow, 'lock' | 'party'> & Partial<LockRow>): void {
    const whole = { controller: 'argo', held: true, priority: 0, timeMs: 0, ...row };
    this.rows.push(whole);
    this.beat(whole.controller);
  }

  drop(party: string): void {
    this.rows = this.rows.filter((row) => row.party !== party);
  }

  async heartbeat(): Promise<void> {
    await this.read();
    this.beat(this.controller);
  }

  async read(): Promise<LockSnapshot> {
    if (this.isAway) throw new HeadwayError('Unavailable', 'the lock database is away');
    return { rows: [...this.rows], sizes: new Map(this.sizes), heartbeats: new Map(this.heartbeats) };
  }

  async update(plan: (snapshot: LockSnapshot) => LockChanges): Promise<void> {
    const { put, remove } = plan(await this.read());
    const keyOf = ({ lock, party, controller }: LockRow): string => `${lock} ${party} ${controller}`;
    const gone = new Set([...put, ...remove].map(keyOf));
    if (gone.size === 0) return;
    this.fire('beforeCommit');
    this.rows = [...this.rows.filter((row) => !gone.has(keyOf(row))), ...put];
    this.fire('afterCommit');
  }

  changeSize(): Promise<boolean> {
    throw new Error('a test sets `sizes` itself');
  }

  async close(): Promise<void> {}

  private fire(name: 'beforeCommit' | 'afterCommit'): void {
    const hook = this[name];
    this[name] = undefined;
    hook?.();
  }
}
