import { FairQueue } from '@/controller/base/fair-queue';
import type { StepHold } from '@/lib/model/waits';

/** A cap on running steps. Runs take turns, so one large loop does not starve the others. */
export class Slots {
  private taken = 0;
  private readonly waiting = new FairQueue<() => void>();

  constructor(private readonly limit: number) {}

  /** Takes a slot whether or not one is free: an adopted step is running already. */
  seize(): void {
    this.taken++;
  }

  /** Tells `onHold` if it has to wait its turn. If it rejects, because of `signal`, no slot was taken. */
  async take(runUid: string, signal: AbortSignal, onHold: (hold: StepHold) => void): Promise<void> {
    if (this.taken < this.limit) return this.seize();
    return new Promise((resolve, reject) => {
      this.waiting.add(runUid, resolve);
      signal.addEventListener('abort', () => {
        this.waiting.delete(runUid, resolve);
        reject(signal.reason);
      });
      onHold({ kind: 'slot', limit: this.limit });
    });
  }

  free(): void {
    this.taken--;
    const admit = this.taken < this.limit && this.waiting.take();
    if (!admit) return;
    this.seize();
    admit();
  }
}
