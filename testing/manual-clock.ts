import { setImmediate } from 'node:timers/promises';
import type { CancelTimer, Clock } from '@/controller/base/clock';

/** More turns of the event loop than any test's pass spends between two timers. */
const QUIET_TURNS = 25;

/** For tests of loops on a store that does no I/O of its own: time passes only when asked to. */
export class ManualClock implements Clock {
  private readonly timers = new Set<{ readonly atMs: number; readonly callback: () => void }>();

  constructor(private nowMs: number) {}

  now(): number {
    return this.nowMs;
  }

  after(delayMs: number, callback: () => void): CancelTimer {
    const timer = { atMs: this.nowMs + Math.max(0, delayMs), callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Fires the timers on the way, and lets the work that each starts finish. */
  async advance(durationMs = 0): Promise<void> {
    const endMs = this.nowMs + durationMs;
    for (;;) {
      for (let turn = 0; turn < QUIET_TURNS; turn++) await setImmediate();
      const [next] = [...this.timers].filter(({ atMs }) => atMs <= endMs).sort((a, b) => a.atMs - b.atMs);
      if (!next) break;
      this.timers.delete(next);
      this.nowMs = Math.max(this.nowMs, next.atMs);
      next.callback();
    }
    this.nowMs = endMs;
  }

  /** As when the machine sleeps, or its clock is set: no timer fires on the way. */
  jump(durationMs: number): void {
    this.nowMs += durationMs;
  }
}
