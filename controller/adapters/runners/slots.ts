import type { StepHold } from '@/lib/model/waits';

/** A cap on running steps. Runs take turns, so one large loop does not starve the others. */
export class Slots {
  private taken = 0;
  /** By run, the next to be served first; within a run, in arrival order. */
  private readonly queues = new Map<string, Set<() => void>>();

  constructor(private readonly limit: number) {}

  /** Takes a slot whether or not one is free: an adopted step is running already. */
  seize(): void {
    this.taken++;
  }

  /** Tells `onHold` if it has to wait its turn. If it rejects, because of `signal`, no slot was taken. */
  async take(runUid: string, signal: AbortSignal, onHold: (hold: StepHold) => void): Promise<void> {
    if (this.taken < this.limit) return this.seize();
    return new Promise((resolve, reject) => {
      const queue = this.queues.get(runUid) ?? new Set();
      this.queues.set(runUid, queue.add(resolve));
      signal.addEventListener('abort', () => {
        if (queue.delete(resolve) && queue.size === 0) this.queues.delete(runUid);
        reject(signal.reason);
      });
      onHold({ kind: 'slot', limit: this.limit });
    });
  }

  free(): void {
    this.taken--;
    const [next] = this.queues;
    if (!next || this.taken >= this.limit) return;
    const [runUid, queue] = next;
    const [admit] = queue;
    this.queues.delete(runUid);
    if (!admit) return;
    queue.delete(admit);
    if (queue.size > 0) this.queues.set(runUid, queue);
    this.seize();
    admit();
  }
}
