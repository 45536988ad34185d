/**
 * Stands between a listener, which cannot wait, and a reader, which may be slow. It keeps only the latest value for
 * each key, so it holds no more than one value an object however far the reader falls behind.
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

  /** Ends a subscription when the reader goes. */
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
