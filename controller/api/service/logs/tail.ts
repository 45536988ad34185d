import { Mailbox } from '@/controller/base/mailbox';
import type { LogSource } from '@/controller/ports/logs';
import type { Line, LineSource } from '@/lib/views/logs';
import type { StepLog } from './sources';

export const TAIL_LINES = 500;

export interface TailBatch {
  readonly lines: readonly Line[];
  /** Lines were dropped because the reader fell behind. */
  readonly skipped: boolean;
  /** How many logs are still being written. */
  readonly open: number;
}

/** Follows logs as fast as they are written, and keeps only their newest lines for a reader that may be slower. */
export class Tail implements AsyncIterable<TailBatch> {
  private readonly notifications: Mailbox<true>;
  private lines: Line[] = [];
  private skipped = false;
  private failure?: { readonly error: unknown };
  private following = 0;

  constructor(
    private readonly logs: LogSource,
    private readonly signal: AbortSignal,
  ) {
    this.notifications = new Mailbox(signal);
  }

  get open(): number {
    return this.following;
  }

  follow({ ref }: StepLog, from: number, stamp: LineSource = {}): void {
    const read = async (): Promise<void> => {
      for await (const batch of this.logs.stream(ref, { from, follow: true, signal: this.signal })) {
        this.skipped ||= this.lines.length + batch.length > TAIL_LINES;
        const stamped = batch.slice(-TAIL_LINES).map((line) => ({ ...line, ...stamp }));
        this.lines = [...this.lines, ...stamped].slice(-TAIL_LINES);
        this.notifications.put('', true);
      }
    };
    this.following++;
    void read()
      .catch((error: unknown) => (this.failure = { error }))
      .finally(() => {
        this.following--;
        this.notifications.put('', true);
      });
  }

  closeWith(unsubscribe: () => void): void {
    this.notifications.closeWith(unsubscribe);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<TailBatch> {
    for await (const _ of this.notifications) {
      if (this.failure) throw this.failure.error;
      const tailBatch = { lines: this.lines, skipped: this.skipped, open: this.following };
      this.lines = [];
      this.skipped = false;
      yield tailBatch;
    }
  }
}
