// A message goes out in three steps: its id is stored, it is sent, and that is stored. A crash repeats it under the same id.
import { randomUUID } from 'node:crypto';
import { every, withTimeout } from '@/controller/base/clock';
import { Loop, type LoopOptions, type Reconciled, type Reconciler } from '@/controller/loop/loop';
import { type RunningLoop, runLoop } from '@/controller/loop/running';
import type { AttentionStore } from '@/controller/ports/attention';
import { type Notifier, type ReceiverLocks, RetryLater } from '@/controller/ports/notifier';
import { type Delivery, digestNotice } from '@/lib/attention/notice';
import { hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { DAY_MS } from '@/lib/model/time';
import { MAX_DIGEST, nextMessage, WINDOW_MS } from './decide';

/** A mail server may take long to greet, and to scan a mail. One that is cut off after it has the mail gets it twice. */
const TIMEOUT_MS = 45_000;
const MAX_ASKED_WAIT_MS = 600_000;
const LOCK_RETRY_MS = 1000;
/** A message that the receiver refuses this often is given up, so that it does not hold back the others. */
const MAX_REFUSALS = 5;
const KEPT_MS = 7 * DAY_MS;
const CLEANING_MS = 3600 * 1000;
/** No receiver can have this name. */
const CLEANING = '(cleaning)';

export interface SenderParts {
  readonly attention: AttentionStore;
  /** By the receiver's name. */
  readonly notifiers: ReadonlyMap<string, Notifier>;
  readonly baseUrl: string;
  /** For replicas that all send. */
  readonly locks?: ReceiverLocks;
}

export function startSender(parts: SenderParts, options: LoopOptions): Promise<RunningLoop> {
  const stopping = new AbortController();
  const loop = new Loop(new Sender(parts, options, stopping.signal), { ...options, sweepMs: 0 });
  const unwatch = parts.attention.watch(() => {
    for (const name of parts.notifiers.keys()) loop.enqueue(name);
  });
  const stopCleaning = every(options.clock, CLEANING_MS, () => loop.enqueue(CLEANING));
  return runLoop(loop, unwatch, stopCleaning, () => stopping.abort());
}

class Sender implements Reconciler {
  readonly name = 'notifications';
  private readonly sentMs = new Map<string, number[]>();
  /** By receiver, from its Retry-After. */
  private readonly heldUntilMs = new Map<string, number>();

  constructor(
    private readonly parts: SenderParts,
    private readonly options: LoopOptions,
    private readonly stopping: AbortSignal,
  ) {}

  async keys(): Promise<string[]> {
    return [CLEANING, ...this.parts.notifiers.keys()];
  }

  /** Its own write brings the next pass. */
  async reconcile(receiver: string): Promise<Reconciled> {
    const { attention, notifiers, locks } = this.parts;
    const nowMs = this.options.clock.now();
    const notifier = notifiers.get(receiver);
    if (!notifier) {
      await attention.deleteDeliveriesBefore(nowMs - KEPT_MS);
      return { worked: false };
    }
    const heldUntilMs = this.heldUntilMs.get(receiver) ?? 0;
    if (heldUntilMs > nowMs && heldUntilMs - nowMs <= MAX_ASKED_WAIT_MS)
      return { worked: false, wakeAtMs: heldUntilMs };
    const sendNext = (): Promise<Reconciled> => this.sendNext(receiver, notifier);
    if (!locks) return sendNext();
    if ((await attention.pending(receiver, 1)).length === 0) return { worked: false };
    return (await locks.tryWith(receiver, sendNext)) ?? { worked: false, wakeAtMs: nowMs + LOCK_RETRY_MS };
  }

  private async sendNext(receiver: string, notifier: Notifier): Promise<Reconciled> {
    const nowMs = this.options.clock.now();
    const recent = (this.sentMs.get(receiver) ?? []).filter((ms) => ms > nowMs - WINDOW_MS);
    const next = nextMessage(await this.parts.attention.pending(receiver, MAX_DIGEST), recent.length, nowMs);
    if (!('send' in next)) return { worked: false, wakeAtMs: next.waitUntilMs };
    if (await this.send(notifier, next.send)) this.sentMs.set(receiver, [...recent, nowMs]);
    return { worked: true };
  }

  private async send(notifier: Notifier, deliveries: readonly [Delivery, ...Delivery[]]): Promise<boolean> {
    const { attention, baseUrl } = this.parts;
    const { clock, log } = this.options;
    const [first, second] = deliveries;
    const ids = deliveries.map(({ id }) => id);
    const messageId = first.messageId ?? (second ? `digest-${randomUUID()}` : first.notice.id);
    if (!first.messageId) await attention.updateDeliveries(ids, { state: 'pending', messageId, attempts: 0 });
    const notice = second
      ? digestNotice(
          messageId,
          deliveries.map((each) => each.notice),
          baseUrl,
        )
      : first.notice;
    const attempts = first.attempts + 1;
    let outcome: Pick<Delivery, 'state' | 'error'>;
    try {
      const warning = await withTimeout(clock, TIMEOUT_MS, (timeout) =>
        notifier.send(notice, AbortSignal.any([timeout, this.stopping])),
      );
      outcome = { state: 'sent', error: warning };
    } catch (error) {
      if (this.stopping.aborted) return false;
      if (error instanceof RetryLater)
        this.heldUntilMs.set(first.receiver, clock.now() + Math.min(error.waitMs, MAX_ASKED_WAIT_MS));
      const isGivenUp = hasCode(error, 'Invalid') && attempts >= MAX_REFUSALS;
      outcome = { state: isGivenUp ? 'failed' : 'pending', error: messageOf(error) };
    }
    if (outcome.error) {
      log.warn(
        { receiver: first.receiver, id: messageId, attempts, error: outcome.error },
        outcome.state === 'sent' ? 'a notification did not reach every recipient' : 'a notification was not delivered',
      );
    }
    await attention.updateDeliveries(ids, { ...outcome, messageId, attempts, attemptedMs: clock.now() });
    return outcome.state === 'sent';
  }
}
