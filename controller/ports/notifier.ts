import type { Notice } from '@/lib/attention/notice';

/** Carries notices to one receiver. */
export interface Notifier {
  /**
   * Resolves once the receiver has taken it. It rejects with a `HeadwayError`, whose message names no address and no
   * password: Invalid if the receiver refuses this very message, and otherwise Unavailable.
   */
  send(notice: Notice, signal: AbortSignal): Promise<void>;
}
