/**
 * A coalescing queue between a synchronous listener and a slow reader. It keeps only the latest value for each key, so
 * its size is bounded however far the reader falls behind.
 */
export class Mailbox<T> implements AsyncIterable<readonly T[]> {
  private readonly waiting = new Map<string, T>();
  private wake?: () => void;

  constructor(private readonly signal: AbortSignal) {
    signal.addEventListener('abort', () => this.wake?.(), { once: true });
  }

  put(key: string, value: T): void {
    this.waiting.set(key, value);
    this.wake?.();
  }

  /** Calls `unsubscribe` when the signal aborts. */
  closeWith(unsubscribe: () => void): void {
    if (this.signal.aborted) unsubscribe();
    else this.signal.addEventListener('abort', unsubscribe, { once: true });
  }

  /** Each batch is all that came since the last, in the order of first arrival. It ends with the signal. */
  async *[Symbol.asyncIterator](): AsyncGenerator<readonly T[]> {
    while (!this.signal.aborted) {
      if (this.waiting.size === 0) {
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
        continue;
      }
      const batch = [...this.waiting.values()];
      this.waiting.clear();
      yield batch;
    }
  }
}
