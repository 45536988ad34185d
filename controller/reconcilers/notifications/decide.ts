// Which of a receiver's pending notices go out next, and whether as one message each or as a digest.
import type { Delivery } from '@/lib/attention/notice';
import { type Backoff, backoffMs } from '@/lib/base/backoff';

export const WINDOW_MS = 60_000;
export const MAX_DIGEST = 1000;
/** More notices than this within the window are a burst. */
const BURST = 10;
/** A burst is over when nothing has come for this long. */
const LULL_MS = 5000;
const MIN_DIGEST = 5;
const BACKOFF: Backoff = { firstMs: 1000, maxMs: 60_000 };

export type Next = { readonly send: readonly [Delivery, ...Delivery[]] } | { readonly waitUntilMs?: number };

/** `sentInWindow` counts messages. A message that has been tried goes again as it was, ahead of all others. */
export function nextMessage(pending: readonly Delivery[], sentInWindow: number, nowMs: number): Next {
  const first = pending.find(({ messageId }) => messageId) ?? pending[0];
  if (!first) return {};
  const others = pending.filter((each) => each !== first && each.messageId === first.messageId);
  const { messageId, attempts, attemptedMs = 0 } = first;
  const isBurst = !messageId && sentInWindow + pending.length > BURST;
  const lullMs = Math.min((pending.at(-1) ?? first).createdMs + LULL_MS, first.createdMs + WINDOW_MS);
  const dueMs = attempts > 0 ? attemptedMs + backoffMs(BACKOFF, attempts - 1) : isBurst ? lullMs : 0;
  // After the clock was set back, a stored time may lie further ahead than any wait.
  if (dueMs > nowMs && dueMs - nowMs <= WINDOW_MS) return { waitUntilMs: dueMs };
  return { send: messageId || (isBurst && pending.length >= MIN_DIGEST) ? [first, ...others] : [first] };
}
