// Keeps our rows in the lock database as our claims have them. The lock table grants by the last snapshot, but only on
// trial. Each round takes those grants back, makes them again by a snapshot from inside a serializable transaction, and
// confirms them once that is committed. So a row is held before its claim is, and goes only after its claim has gone.
//
// Not guaranteed: the steps of a controller that is dead or cut off run on after its locks have been released.

import { type CancelTimer, type Clock, every } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import type { LockChanges, LockDatabase, LockRow, LockSnapshot } from '@/controller/ports/lock-database';
import { hasCode } from '@/lib/model/errors';
import { messageOf, sameData } from '@/lib/model/json';
import type { DatabaseLock } from '@/lib/model/waits';
import { LockView, rowKey, rowName, rowOf, runOfNodeRow } from './lock-rows';
import { type Claimant, databaseLocksOf, type LockLimit, type LockTable } from './lock-table';
import { Silences } from './silences';

/** Clashes with other controllers are routine. After so many in a row, the next poll tries again. */
const TRIES = 5;

export interface SharedLocksParts {
  readonly database: LockDatabase;
  readonly clock: Clock;
  readonly log: Log;
  /** For a process that does not drive the runs: it only reads, to show who holds what. */
  readonly isObserver?: boolean;
}

interface Listener {
  /** The table has to grant again. */
  changed(): void;
  wake(runKey: string): void;
}

export class SharedLocks {
  /** The open runs whose nodes cannot be read. Those nodes' claims are unknown, so their rows stay as they are. */
  readonly unreadRuns = new Set<string>();
  private readonly silences: Silences;
  private view?: LockView;
  private snapshot?: LockSnapshot;
  private problem?: string;
  private loggedLevel?: keyof Log;
  private heartbeatMs = Number.NEGATIVE_INFINITY;
  private isDue = false;
  private rounds?: Promise<void>;
  private stopPolling?: CancelTimer;

  constructor(
    private readonly table: LockTable,
    private readonly parts: SharedLocksParts,
    private readonly listener: Listener,
  ) {
    this.silences = new Silences(parts.database.inactiveMs, 2 * this.periodMs);
  }

  private get periodMs(): number {
    return Math.min(this.parts.database.pollMs, this.parts.database.heartbeatMs);
  }

  start(): void {
    this.stopPolling = every(this.parts.clock, this.periodMs, () => this.requestRound());
    this.requestRound();
  }

  /** With `flush`, the round that is due is still made. Without, nothing more is written. */
  async stop(flush: boolean): Promise<void> {
    this.stopPolling?.();
    if (flush) await this.rounds;
    this.stopPolling = undefined;
    await this.rounds;
  }

  requestRound(): void {
    if (!this.stopPolling) return;
    this.isDue = true;
    this.rounds ??= this.makeRounds();
  }

  limitOf(lock: DatabaseLock): LockLimit {
    const known = this.view?.limitOf(lock) ?? { limit: Number(lock.type === 'mutex'), isSizeUnknown: true };
    // An outage passes by itself, so it must not look like a lock that has no room.
    if (this.problem) return { ...known, problem: this.problem, isSizeUnknown: true, isClosed: true };
    return this.view && !this.parts.isObserver ? known : { ...known, isClosed: true };
  }

  private async makeRounds(): Promise<void> {
    // One round then serves all that changed in this turn.
    await Promise.resolve();
    for (let tries = 1; this.isDue && this.stopPolling; tries += 1) {
      this.isDue = false;
      try {
        await (this.parts.isObserver ? this.observe() : this.round());
        tries = 0;
      } catch (error) {
        if (hasCode(error, 'Conflict')) this.isDue = tries < TRIES;
        else this.fail(messageOf(error));
      }
    }
    this.rounds = undefined;
  }

  private async observe(): Promise<void> {
    if (this.table.sharing().length === 0) return;
    const snapshot = await this.parts.database.read();
    const known = new Set(this.table.sharing().flatMap((claimant) => this.rowsOf(claimant, false).map(rowKey)));
    const others = snapshot.rows.filter((row) => !this.isOurs(row) || !known.has(rowKey(row)));
    if (this.adopt(snapshot, others)) this.listener.changed();
  }

  private async round(): Promise<void> {
    const { database, clock, log } = this.parts;
    if (Math.abs(clock.now() - this.heartbeatMs) + this.periodMs > database.heartbeatMs) {
      await database.heartbeat();
      this.heartbeatMs = clock.now();
    }
    let onTrial: readonly Claimant[] = [];
    let released: readonly LockRow[] = [];
    await database.update((snapshot) => {
      if (!this.stopPolling) return { put: [], remove: [] };
      released = this.abandoned(snapshot);
      const others = snapshot.rows.filter((row) => !this.isOurs(row) && !released.includes(row));
      const isNew = this.adopt(snapshot, others);
      const own = new Map(snapshot.rows.filter((row) => this.isOurs(row)).map((row) => [rowKey(row), row]));
      const wereOnTrial = this.table.endTrials();
      this.findLost(own);
      if (isNew || wereOnTrial) this.listener.changed();
      onTrial = this.table.onTrial();
      return this.changes(own, released);
    });
    for (const { lock, party, controller } of released)
      log.warn({ lock, holder: party, controller }, 'released a lock whose controller has gone silent');
    for (const claimant of onTrial) if (this.table.confirm(claimant)) this.listener.wake(claimant.runKey);
  }

  private rowsOf(claimant: Claimant, held: boolean): LockRow[] {
    return databaseLocksOf(claimant).map((lock) => rowOf(claimant, lock, this.parts.database.controller, held));
  }

  private isOurs(row: LockRow): boolean {
    return row.controller === this.parts.database.controller && !this.unreadRuns.has(runOfNodeRow(row) ?? '');
  }

  /** Whether it says anything new. */
  private adopt(snapshot: LockSnapshot, others: readonly LockRow[]): boolean {
    const seen = { ...snapshot, rows: others };
    const facts = (each?: LockSnapshot): unknown => each && [each.rows, [...each.sizes], [...each.heartbeats]];
    const isNew = this.problem !== undefined || !sameData(facts(seen), facts(this.snapshot));
    if (this.problem) this.parts.log.info({}, 'the lock database is back');
    this.problem = undefined;
    this.snapshot = seen;
    this.view = new LockView(seen, this.parts.database.controller);
    return isNew;
  }

  /** The holds of dead controllers on the locks that we wait for. */
  private abandoned(snapshot: LockSnapshot): LockRow[] {
    const dead = this.silences.note(snapshot, this.parts.clock.now());
    dead.delete(this.parts.database.controller);
    const waiters = this.table.sharing().filter(({ claim }) => !claim.held);
    const awaited = new Set(waiters.flatMap(databaseLocksOf).map(rowName));
    return snapshot.rows.filter(({ lock, held, controller }) => held && dead.has(controller) && awaited.has(lock));
  }

  /** A holder whose row has gone gets it back, unless others have filled the lock meanwhile. */
  private findLost(own: ReadonlyMap<string, LockRow>): void {
    const { controller } = this.parts.database;
    for (const claimant of this.table.sharing().filter((each) => this.table.placeOf(each) === 'holding')) {
      const taken = databaseLocksOf(claimant).find(
        (lock) => !own.get(rowKey(rowOf(claimant, lock, controller, true)))?.held && this.table.isOverfull(lock),
      );
      if (!taken) continue;
      this.table.lose(claimant, taken);
      this.listener.wake(claimant.runKey);
    }
  }

  private changes(own: ReadonlyMap<string, LockRow>, released: readonly LockRow[]): LockChanges {
    const wanted = this.table.sharing().flatMap((claimant) => {
      const place = this.table.placeOf(claimant);
      // One that waits for parallelism could not use its turn, and would hold up other controllers.
      if (place === 'heldBack') return [];
      const rows = this.rowsOf(claimant, place !== 'waiting');
      return place === 'lost' ? rows.filter((row) => own.get(rowKey(row))?.held) : rows;
    });
    const kept = new Set(wanted.map(rowKey));
    return {
      put: wanted.filter((row) => !sameData(row, own.get(rowKey(row)))),
      remove: [...released, ...[...own.values()].filter((row) => !kept.has(rowKey(row)))],
    };
  }

  private fail(problem: string): void {
    // An error once a run waits, since `headway run` shows nothing less.
    const level = this.table.sharing().some(({ claim }) => !claim.held) ? 'error' : 'warn';
    if (problem !== this.problem || level !== this.loggedLevel)
      this.parts.log[level]({ error: problem }, 'no lock in the database can be taken');
    this.loggedLevel = level;
    this.problem = problem;
    this.isDue = false;
    this.heartbeatMs = Number.NEGATIVE_INFINITY;
    this.silences.reset();
    this.table.endTrials();
    this.listener.changed();
  }
}
