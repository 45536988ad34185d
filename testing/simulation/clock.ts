import { setImmediate as drainPromises } from 'node:timers/promises';
import TinyQueue from 'tinyqueue';
import type { CancelTimer, Clock } from '@/controller/base/clock';

interface Timer {
  readonly atMs: number;
  readonly order: number;
  callback?: () => void;
}

const START_MS = Date.parse('2026-01-01T00:00:00Z');

/** Time that passes only when asked to. All that happens in a simulation is a timer of this clock. */
export class SimulatedClock implements Clock {
  private nowMs = START_MS;
  private made = 0;
  private readonly timers = new TinyQueue<Timer>([], (a, b) => a.atMs - b.atMs || a.order - b.order);

  now(): number {
    return this.nowMs;
  }

  get elapsedMs(): number {
    return this.nowMs - START_MS;
  }

  after(delayMs: number, callback: () => void): CancelTimer {
    this.made += 1;
    const timer: Timer = { atMs: this.nowMs + Math.max(0, delayMs), order: this.made, callback };
    this.timers.push(timer);
    return () => {
      timer.callback = undefined;
    };
  }

  /** Fires the next timer and lets all that follows from it happen. False if there is none. */
  async tick(): Promise<boolean> {
    for (let timer = this.timers.pop(); timer; timer = this.timers.pop()) {
      if (!timer.callback) continue;
      this.nowMs = timer.atMs;
      timer.callback();
      await drainPromises();
      return true;
    }
    return false;
  }
}

/** The clock of one process, which can be paused, killed and set wrong. */
export class ProcessClock implements Clock {
  offsetMs = 0;
  private state: 'running' | 'paused' | 'dead' = 'running';
  private readonly held: (() => void)[] = [];

  constructor(private readonly world: Clock) {}

  get isDead(): boolean {
    return this.state === 'dead';
  }

  now(): number {
    return this.world.now() + this.offsetMs;
  }

  after(delayMs: number, callback: () => void): CancelTimer {
    let cancelled = false;
    const fire = (): void => {
      if (cancelled || this.state === 'dead') return;
      if (this.state === 'paused') this.held.push(fire);
      else callback();
    };
    const cancel = this.world.after(delayMs, fire);
    return () => {
      cancelled = true;
      cancel();
    };
  }

  /** In a dead process it never resolves, which is how all its work stops. */
  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  pause(): void {
    if (this.state === 'running') this.state = 'paused';
  }

  resume(): void {
    if (this.state !== 'paused') return;
    this.state = 'running';
    for (const fire of this.held.splice(0)) this.world.after(0, fire);
  }

  kill(): void {
    this.state = 'dead';
  }
}
