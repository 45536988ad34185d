import type { CancelTimer, Clock } from '@/controller/base/clock';

const WORKERS = 16;
/** However many are refused, as by a quota, the API server is asked again only this often. */
const RETRY_GAP_MS = 100;
const FIRST_BACKOFF_MS = 200;
const LONGEST_BACKOFF_MS = 3000;

/** Resolves false to be tried again later. It never rejects. */
export type Launch = () => Promise<boolean>;

interface Job {
  readonly launch: Launch;
  readonly refusals: number;
  readonly notBeforeMs: number;
}

/** Creates pods a few at a time. Runs take turns, so that a loop of thousands holds up nobody else. */
export class LaunchQueue {
  private readonly fresh = new Turns();
  private readonly refused = new Turns();
  private readonly running = new Set<Promise<void>>();
  private cancelRetry?: CancelTimer;
  private isOpen = true;

  constructor(private readonly clock: Clock) {}

  add(runUid: string, launch: Launch): void {
    this.fresh.add(runUid, { launch, refusals: 0, notBeforeMs: 0 });
    this.dispatch();
  }

  async close(): Promise<void> {
    this.isOpen = false;
    this.cancelRetry?.();
    await Promise.all(this.running);
  }

  private dispatch(): void {
    while (this.hasRoom()) {
      const turn = this.fresh.take(0);
      if (!turn) break;
      this.run(...turn);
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
    const turn = this.hasRoom() && this.refused.take(this.clock.now());
    if (turn) this.run(...turn);
  }

  private run(runUid: string, { launch, refusals }: Job): void {
    const work = launch().then((isDone) => {
      this.running.delete(work);
      if (!isDone) {
        const notBeforeMs = this.clock.now() + Math.min(FIRST_BACKOFF_MS * 2 ** refusals, LONGEST_BACKOFF_MS);
        this.refused.add(runUid, { launch, refusals: refusals + 1, notBeforeMs });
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

/** A line for each run, served in rotation. */
class Turns {
  private readonly lines = new Map<string, Set<Job>>();

  get isEmpty(): boolean {
    return this.lines.size === 0;
  }

  add(runUid: string, job: Job): void {
    this.lines.set(runUid, (this.lines.get(runUid) ?? new Set<Job>()).add(job));
  }

  take(nowMs: number): [string, Job] | undefined {
    for (const [runUid, line] of this.lines) {
      const [job] = line;
      if (!job || job.notBeforeMs > nowMs) continue;
      line.delete(job);
      this.lines.delete(runUid);
      if (line.size > 0) this.lines.set(runUid, line);
      return [runUid, job];
    }
    return undefined;
  }
}
