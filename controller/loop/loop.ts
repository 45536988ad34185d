// Level-triggered: a key says only that something may have changed. Nothing here knows a kind of object.

import type { CancelTimer, Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { type Backoff, backoffMs } from '@/lib/base/backoff';
import { messageOf } from '@/lib/model/json';

const BACKOFF: Backoff = { firstMs: 20, maxMs: 10_000 };
const DEFAULT_WORKERS = 32;
const DEFAULT_SWEEP_MS = 60_000;

export interface Reconciled {
  /** The pass changed something. */
  readonly worked: boolean;
  readonly wakeAtMs?: number;
}

export interface Reconciler {
  readonly name: string;
  /** Brings one object as far as it can go. If it rejects, it is called again with backoff, for ever. */
  reconcile(key: string): Promise<Reconciled>;
  /** Every key that may have work left: for start-up, and for the safety sweep. */
  keys(): Promise<readonly string[]>;
}

/** The backoff state of a key whose passes keep failing. */
export interface RetryState {
  readonly error: string;
  readonly failures: number;
  readonly sinceMs: number;
  readonly retryAtMs: number;
}

export interface PassRecord {
  readonly loop: string;
  readonly key: string;
  readonly durationMs: number;
  readonly retryState?: RetryState;
  /** The previous pass failed, and this one succeeded. */
  readonly recovered: boolean;
  /** Only the sweep asked for this pass, and it found work: an event was lost. */
  readonly foundBySweep: boolean;
}

export interface LoopOptions {
  readonly clock: Clock;
  readonly log: Log;
  readonly workers?: number;
  /** Zero turns the sweep off. */
  readonly sweepMs?: number;
  readonly onPass?: (record: PassRecord) => void;
}

type EnqueueReason = 'event' | 'sweep';

export class Loop {
  /** In arrival order. A key that is being worked on stays here until that pass is over. */
  private readonly queued = new Map<string, EnqueueReason>();
  private readonly passes = new Map<string, Promise<void>>();
  private readonly timers = new Map<string, CancelTimer>();
  private readonly retryStates = new Map<string, RetryState>();
  private cancelDispatch?: CancelTimer;
  private cancelSweep?: CancelTimer;
  private running = false;

  constructor(
    private readonly reconciler: Reconciler,
    private readonly options: LoopOptions,
  ) {}

  get depth(): number {
    return this.queued.size;
  }

  /** Keys may be enqueued before this; they wait for it. */
  async start(): Promise<void> {
    for (const key of await this.reconciler.keys()) this.enqueue(key);
    this.running = true;
    this.scheduleDispatch();
    this.scheduleSweep();
  }

  /** Lets the passes under way finish, and starts no more. */
  async stop(): Promise<void> {
    this.running = false;
    this.cancelSweep?.();
    await Promise.all(this.passes.values());
    for (const cancel of this.timers.values()) cancel();
    this.timers.clear();
  }

  enqueue(key: string, { skipBackoff = false }: { skipBackoff?: boolean } = {}): void {
    // A failing key already has a retry scheduled; events must not turn backoff into a hot loop.
    if (!skipBackoff && this.retryStates.has(key) && this.timers.has(key)) return;
    this.queued.set(key, 'event');
    this.scheduleDispatch();
  }

  /** The pass that is under way for this key. It never rejects. */
  passOf(key: string): Promise<void> | undefined {
    return this.passes.get(key);
  }

  retryStateOf(key: string): RetryState | undefined {
    return this.retryStates.get(key);
  }

  private scheduleDispatch(): void {
    if (!this.running || this.cancelDispatch) return;
    this.cancelDispatch = this.options.clock.after(0, () => {
      this.cancelDispatch = undefined;
      this.dispatch();
    });
  }

  private dispatch(): void {
    for (const [key, reason] of this.queued) {
      if (!this.running || this.passes.size >= (this.options.workers ?? DEFAULT_WORKERS)) return;
      if (this.passes.has(key)) continue;
      this.queued.delete(key);
      const pass = this.pass(key, reason).finally(() => {
        this.passes.delete(key);
        if (this.queued.size > 0) this.scheduleDispatch();
      });
      this.passes.set(key, pass);
    }
  }

  private async pass(key: string, reason: EnqueueReason): Promise<void> {
    const { clock, log, onPass } = this.options;
    const loop = this.reconciler.name;
    const startedMs = clock.now();
    const earlier = this.retryStates.get(key);
    this.wakeAt(key, undefined);
    let foundBySweep = false;
    try {
      const { worked, wakeAtMs } = await this.reconciler.reconcile(key);
      this.retryStates.delete(key);
      this.wakeAt(key, wakeAtMs);
      foundBySweep = worked && reason === 'sweep';
      if (foundBySweep) log.warn({ loop, key }, 'the safety sweep found work that no event announced');
    } catch (error) {
      const failures = (earlier?.failures ?? 0) + 1;
      const retryAtMs = clock.now() + backoffMs(BACKOFF, failures - 1);
      const sinceMs = earlier?.sinceMs ?? startedMs;
      this.retryStates.set(key, { error: messageOf(error), failures, sinceMs, retryAtMs });
      this.queued.delete(key);
      this.wakeAt(key, retryAtMs);
      log.warn({ loop, key, failures, error: messageOf(error) }, 'a pass failed and will be tried again');
    }
    const retryState = this.retryStates.get(key);
    const recovered = earlier !== undefined && !retryState;
    onPass?.({ loop, key, durationMs: clock.now() - startedMs, retryState, recovered, foundBySweep });
  }

  private wakeAt(key: string, atMs: number | undefined): void {
    const { clock } = this.options;
    this.timers.get(key)?.();
    this.timers.delete(key);
    if (atMs === undefined) return;
    const wake = (): void => {
      this.timers.delete(key);
      this.enqueue(key);
    };
    this.timers.set(key, clock.after(atMs - clock.now(), wake));
  }

  private scheduleSweep(): void {
    const { clock, log, sweepMs = DEFAULT_SWEEP_MS } = this.options;
    if (sweepMs === 0 || !this.running) return;
    this.cancelSweep = clock.after(sweepMs, () => {
      this.sweep()
        .catch((error) => log.warn({ loop: this.reconciler.name, error: messageOf(error) }, 'the safety sweep failed'))
        .finally(() => this.scheduleSweep());
    });
  }

  private async sweep(): Promise<void> {
    for (const key of await this.reconciler.keys()) {
      if (!this.queued.has(key) && !this.passes.has(key) && !this.retryStates.has(key)) this.queued.set(key, 'sweep');
    }
    this.scheduleDispatch();
  }
}
