import type { CancelTimer, Clock } from '@/controller/base/clock';
import { FairQueue } from '@/controller/base/fair-queue';
import { type Backoff, backoffMs } from '@/lib/base/backoff';

const WORKERS = 16;
/** However many are refused, as by a quota, the API server is asked again only this often. */
const RETRY_GAP_MS = 100;
const BACKOFF: Backoff = { firstMs: 200, maxMs: 3000 };

/** Resolves false to be tried again later. It never rejects. */
export type Launch = () => Promise<boolean>;

interface Job {
  readonly runUid: string;
  readonly launch: Launch;
  readonly refusals: number;
  readonly notBeforeMs: number;
}

/** Creates pods a few at a time. Runs take turns, so that a loop of thousands holds up nobody else. */
export class LaunchQueue {
  private readonly fresh = new FairQueue<Job>();
  private readonly refused = new FairQueue<Job>();
  private readonly running = new Set<Promise<void>>();
  private cancelRetry?: CancelTimer;
  private isOpen = true;

  constructor(private readonly clock: Clock) {}

  add(runUid: string, launch: Launch): void {
    this.fresh.add(runUid, { runUid, launch, refusals: 0, notBeforeMs: 0 });
    this.dispatch();
  }

  async close(): Promise<void> {
    this.isOpen = false;
    this.cancelRetry?.();
    await Promise.all(this.running);
  }

  private dispatch(): void {
    while (this.hasRoom()) {
      const job = this.fresh.take();
      if (!job) break;
      this.run(job);
    }
    if (!this.isOpen || this.cancelRetry || this.refused.isEmpty) return;
    this.cancelRetry = this.clock.after(RETRY_GAP_MS, () => {
      this.cancelRetry = undefined;
      this.retry();
      this.dispatch();
    });
  }

  private hasRoom(): boolean {
    return this.isOpen && this.running.size < WORKERS;
  }

  private retry(): void {
    const job = this.hasRoom() && this.refused.take(({ notBeforeMs }) => notBeforeMs <= this.clock.now());
    if (job) this.run(job);
  }

  private run({ runUid, launch, refusals }: Job): void {
    const work = launch().then((isDone) => {
      this.running.delete(work);
      if (!isDone) {
        const notBeforeMs = this.clock.now() + backoffMs(BACKOFF, refusals);
        this.refused.add(runUid, { runUid, launch, refusals: refusals + 1, notBeforeMs });
      } else if (refusals > 0) {
        // What held this one up may be over for others too.
        this.retry();
        this.retry();
      }
      this.dispatch();
    });
    this.running.add(work);
  }
}
