// Leader election by a lease. It uses timers only and never compares clocks, so replicas' clocks may differ or jump.
// It does not guarantee that leaders never overlap: one that is paused for longer than the lease learns that it has
// lost only when it runs again.

import type { CancelTimer, Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { messageOf } from '@/lib/model/json';

/** Fractions of the lease duration. A leader steps down well before another replica may take over. */
const RETRY_PERIOD = 2 / 15;
const RENEW_DEADLINE = 2 / 3;

export interface LeaseState {
  /** Empty when it is free. */
  readonly holder: string;
  readonly durationMs: number;
  /** Changes with every write. */
  readonly version: string;
}

export interface Lease {
  read(): Promise<LeaseState | undefined>;
  /** Rejects unless the lease is still as it was last read or written. */
  write(holder: string, durationMs: number): Promise<LeaseState>;
}

export interface ElectionOptions {
  readonly identity: string;
  readonly durationMs: number;
  readonly clock: Clock;
  readonly log: Log;
  /** Does a leader's work until `lost` is aborted, and resolves once that work has stopped. */
  readonly lead: (lost: AbortSignal) => Promise<void>;
}

interface LeaderTerm {
  readonly lost: AbortController;
  readonly done: Promise<void>;
}

export class Election {
  private observed?: { readonly state: LeaseState; readonly cancelExpiry: CancelTimer; isExpired: boolean };
  private term?: LeaderTerm;
  private round: Promise<void> = Promise.resolve();
  private cancelRound?: CancelTimer;
  private cancelDeadline?: CancelTimer;
  private isStopped = false;

  constructor(
    private readonly lease: Lease,
    private readonly options: ElectionOptions,
  ) {}

  get isLeading(): boolean {
    return this.term?.lost.signal.aborted === false;
  }

  /** Who held the lease when it was last looked at. */
  get holder(): string | undefined {
    return this.observed?.state.holder || undefined;
  }

  /** Resolves after the first try, whatever came of it. */
  start(): Promise<void> {
    const { clock, log, durationMs } = this.options;
    this.round = this.tryAcquireOrRenew()
      .catch((error) => log.warn({ error: messageOf(error) }, 'the lease could not be acquired or renewed'))
      .then(() => {
        if (!this.isStopped) this.cancelRound = clock.after(durationMs * RETRY_PERIOD, () => void this.start());
      });
    return this.round;
  }

  /** Ends our term and frees the lease, so that the next leader need not wait for it to run out. */
  async stop(): Promise<void> {
    const { identity, durationMs, log } = this.options;
    this.isStopped = true;
    this.cancelRound?.();
    this.term?.lost.abort();
    await Promise.all([this.round, this.term?.done]);
    this.cancelDeadline?.();
    this.observed?.cancelExpiry();
    if (this.holder !== identity) return;
    await this.lease
      .write('', durationMs)
      .catch((error) => log.warn({ error: messageOf(error) }, 'the lease could not be released, and will expire'));
  }

  private async tryAcquireOrRenew(): Promise<void> {
    const { identity, durationMs, clock } = this.options;
    const state = await this.lease.read();
    if (state) this.observe(state);
    if (state?.holder && state.holder !== identity) {
      this.stepDown();
      if (!this.observed?.isExpired) return;
    }
    // Counted from before the write: others start counting when they see it, which is later.
    let isLate = false;
    const cancelDeadline = clock.after(durationMs * RENEW_DEADLINE, () => {
      isLate = true;
      this.stepDown();
    });
    try {
      this.observe(await this.lease.write(identity, durationMs));
    } catch (error) {
      cancelDeadline();
      throw error;
    }
    this.cancelDeadline?.();
    this.cancelDeadline = cancelDeadline;
    if (!isLate && !this.isStopped) this.term ??= this.beginTerm();
  }

  private observe(state: LeaseState): void {
    const { identity, clock, log } = this.options;
    if (state.version === this.observed?.state.version) return;
    if (state.holder && state.holder !== identity && state.holder !== this.holder) {
      log.info({ holder: state.holder }, `waiting for the lease, which ${state.holder} holds`);
    }
    this.observed?.cancelExpiry();
    const cancelExpiry = clock.after(state.durationMs, () => {
      observed.isExpired = true;
    });
    const observed = { state, cancelExpiry, isExpired: false };
    this.observed = observed;
  }

  private beginTerm(): LeaderTerm {
    const { identity, log, lead } = this.options;
    const lost = new AbortController();
    log.info({ holder: identity }, 'this replica holds the lease, and drives the workflows');
    const done = lead(lost.signal)
      .catch((error) => log.error({ error: messageOf(error) }, "the leader's controllers failed, and will restart"))
      .then(() => {
        lost.abort();
        this.term = undefined;
      });
    return { lost, done };
  }

  private stepDown(): void {
    if (!this.isLeading) return;
    this.options.log.warn({}, 'this replica has lost the lease, and stops driving the workflows');
    this.term?.lost.abort();
  }
}
