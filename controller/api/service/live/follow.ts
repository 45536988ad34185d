import { setMaxListeners } from 'node:events';
import * as z from 'zod';
import { sleep, systemClock } from '@/controller/base/clock';
import { isSmall, jsonChunks } from '@/controller/base/large-json';
import { Mailbox } from '@/controller/base/mailbox';
import { inSlices } from '@/controller/base/slices';
import { failureOf } from '@/lib/api/failure';
import { getOrInsert } from '@/lib/base/maps';
import { type Delivery, type Frame, HEARTBEAT, HEARTBEAT_MS, type Subscription } from '@/lib/live/protocol';
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import { stringifyJson } from '@/lib/model/json-text';
import type { Context } from '../context';
import type { Chunks } from '../lazy-reply';
import { parseRequest } from '../request';
import type { Feed, FeedRequest } from './feed';
import { FEEDS } from './feeds';

const MAX_SUBSCRIPTIONS = 500;
/** Changes that come faster are sent together. */
const UPDATE_GAP_MS = 40;
/** With many streams the gap grows, so that together they take a bounded share of the thread. */
const GAP_MS_PER_STREAM = 1.5;
const FAULT_RETRY_MS = 3000;
/** The browser opens the next stream at once, and so gains the rights that were granted meanwhile. */
const MAX_STREAM_AGE_MS = 10 * 60_000;

const SUBSCRIPTIONS_SCHEMA = z
  .array(
    z.object({
      id: z.string().regex(/^[\w-]+\.[\w-]+$/),
      topic: z.string(),
      params: z.unknown(),
      cursor: z.string().optional(),
    }),
  )
  .max(MAX_SUBSCRIPTIONS);

let openStreams = 0;

/** Large data comes as bytes. */
type SentFrame = Omit<Frame, 'data'> & { readonly data: string | Chunks };

/** Those who follow the same run are given the same messages, which are encoded once. */
const encodings = new WeakMap<object, string | Promise<Chunks>>();

function encoded(message: object): string | Promise<Chunks> {
  const delivery: Delivery = { message };
  return getOrInsert(encodings, message, () =>
    isSmall(delivery) ? stringifyJson(delivery) : inSlices(jsonChunks(delivery)),
  );
}

/** Resolves when the reader has taken the frame. */
type Send = (frame: SentFrame) => Promise<void>;

/** Each subscription has at most one frame waiting, so a slow reader cannot make the server's memory grow. */
export async function followTopics(
  context: Context,
  subscriptions: unknown,
  disconnected: AbortSignal,
): Promise<AsyncIterable<SentFrame>> {
  const wanted = parseRequest(SUBSCRIPTIONS_SCHEMA, subscriptions);
  const lifetime = new AbortController();
  const { signal } = lifetime;
  setMaxListeners(0, signal);
  const outbox = new Mailbox<{ frame: SentFrame; taken: () => void }>(signal);
  const send: Send = (frame) => new Promise((taken) => outbox.put(frame.event, { frame, taken }));

  disconnected.addEventListener('abort', () => lifetime.abort(), { once: true });
  outbox.closeWith(context.clock.after(MAX_STREAM_AGE_MS, () => lifetime.abort()));
  openStreams += 1;
  outbox.closeWith(() => (openStreams -= 1));
  if (disconnected.aborted) lifetime.abort();
  void sendHeartbeats(context, send, signal);
  for (const subscription of wanted) void serve(subscription, { context, signal }, send);

  return (async function* () {
    for await (const batch of outbox) {
      for (const { frame, taken } of batch) {
        yield frame;
        taken();
      }
    }
  })();
}

function pause(delayMs: number, signal: AbortSignal): Promise<void> {
  return sleep(systemClock, delayMs, signal).catch(() => undefined);
}

async function sendHeartbeats({ clock }: Context, send: Send, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await send({ event: HEARTBEAT, data: String(clock.now()) });
    await pause(HEARTBEAT_MS, signal);
  }
}

/** An error ends only its own subscription, and a transient one restarts it. */
async function serve(subscription: Subscription, stream: Omit<FeedRequest, 'params'>, send: Send): Promise<void> {
  const { id, topic, params } = subscription;
  for (let { cursor } = subscription; !stream.signal.aborted; cursor = undefined) {
    const attempt = new AbortController();
    const end = (): void => attempt.abort();
    stream.signal.addEventListener('abort', end, { signal: attempt.signal });
    try {
      for await (const update of feedOf(topic)({ ...stream, params, cursor, signal: attempt.signal })) {
        await send({ event: id, id: update.cursor, data: await encoded(update.message) });
        await pause(Math.max(UPDATE_GAP_MS, openStreams * GAP_MS_PER_STREAM), attempt.signal);
      }
      return end();
    } catch (error) {
      end();
      if (stream.signal.aborted) return;
      if (!isHeadwayError(error)) stream.context.log.error({ err: error, topic }, 'a live topic failed');
      const code = isHeadwayError(error) ? error.code : 'Unavailable';
      const delivery: Delivery = { fault: { code, message: failureOf(error).body.message } };
      await send({ event: id, data: stringifyJson(delivery) });
      if (code !== 'Unavailable') return;
      await pause(FAULT_RETRY_MS, stream.signal);
    }
  }
}

function feedOf(topic: string): Feed<object> {
  const feed = new Map<string, Feed<object>>(Object.entries(FEEDS)).get(topic);
  if (!feed) throw new HeadwayError('Invalid', `there is no topic "${topic}"`);
  return feed;
}
