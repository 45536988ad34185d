import { monitorEventLoopDelay } from 'node:perf_hooks';
import type { Clock } from '@/controller/base/clock';

/** A stall reads up to this much too short. A finer timer would keep an idle server busy. */
const RESOLUTION_MS = 20;
const WINDOW_MS = 60_000;

/** How long the event loop was held up. A stall stays for a minute, so that every scraper sees it. */
export class Stalls {
  private readonly delays = monitorEventLoopDelay({ resolution: RESOLUTION_MS });
  private earlierMs = 0;
  private windowBeganMs: number;

  constructor(private readonly clock: Pick<Clock, 'now'>) {
    this.windowBeganMs = clock.now();
    this.delays.enable();
  }

  longestMs(): number {
    const latestMs = Math.max(0, this.delays.max / 1e6 - RESOLUTION_MS);
    const longestMs = Math.max(latestMs, this.earlierMs);
    if (Math.abs(this.clock.now() - this.windowBeganMs) >= WINDOW_MS) {
      this.earlierMs = latestMs;
      this.windowBeganMs = this.clock.now();
      this.delays.reset();
    }
    return longestMs;
  }
}
