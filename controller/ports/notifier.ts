import type { Notice } from '@/lib/attention/notice';
import { HeadwayError } from '@/lib/model/errors';

/** The receiver has said how long to wait before the next attempt. */
export class RetryLater extends HeadwayError {
  constructor(
    message: string,
    readonly waitMs: number,
  ) {
    super('Unavailable', message);
  }
}

/** Carries notices to one receiver. */
export interface Notifier {
  /**
   * Resolves once the receiver has taken it, with a warning if it will not reach everybody. It rejects with a
   * `HeadwayError`: Invalid if the receiver refuses this very message, and otherwise Unavailable. Neither names an
   * address or a password.
   */
  send(notice: Notice, signal: AbortSignal): Promise<string | undefined>;
}

/** Keeps replicas that share their deliveries from sending the same one. */
export interface ReceiverLocks {
  /** Gives nothing, and does nothing, while another replica has the receiver. */
  tryWith<T>(receiver: string, work: () => Promise<T>): Promise<T | undefined>;
  close(): Promise<void>;
}
