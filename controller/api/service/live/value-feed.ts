import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { sleep } from '@/controller/base/clock';
import { sha256 } from '@/controller/base/digest';
import { Mailbox } from '@/controller/base/mailbox';
import type { Unsubscribe } from '@/lib/base/emitter';
import { diff } from '@/lib/live/merge-patch';
import type { ValueMessage } from '@/lib/live/topics';
import type { Feed, FeedRequest } from './feed';

export interface Watcher {
  /** Schedules a reload for when the reader is ready. */
  readonly changed: () => void;
  readonly closeWith: (unsubscribe: Unsubscribe) => void;
}

/** Authorises, starts watching, and gives the function that loads the value. */
type OpenValue<Value> = (request: FeedRequest, watcher: Watcher) => Promise<() => Promise<Value>>;

/**
 * After a load, a feed pauses this many times the load's duration, so that an expensive query cannot hog the server.
 */
const THROTTLE_FACTOR = 4;
const MAX_THROTTLE_MS = 2000;
/** More busy feeds than one page has pause longer in proportion, so that together they take no more than one would. */
const FEEDS_OF_A_PAGE = 4;
const MAX_SHARED_THROTTLE_MS = 5000;
let pausedFeeds = 0;
/** One change wakes the feeds of every dashboard. Only so many begin to load in one turn of the event loop. */
const turns = pLimit(4);

/** A value's cursor is its digest, so any process can tell that a browser already has it. */
export function valueFeed<Value>(open: OpenValue<Value>): Feed<ValueMessage<Value>> {
  return async function* (request) {
    const { clock } = request.context;
    const notifications = new Mailbox<true>(request.signal);
    const changed = (): void => notifications.put('', true);
    const load = await open(request, { changed, closeWith: (unsubscribe) => notifications.closeWith(unsubscribe) });
    let sent: { value: Value } | undefined;
    changed();
    for await (const _ of notifications) {
      await turns(() => nextTurn());
      const startedMs = clock.now();
      const current = { value: await load() };
      const patch = sent && diff(sent, current);
      const loadMs = clock.now() - startedMs;
      if (patch) yield { message: { patch }, cursor: digest(current) };
      else if (!sent && digest(current) !== request.cursor) yield { message: current, cursor: digest(current) };
      sent = current;
      await pauseAfter(loadMs, request);
    }
  };
}

async function pauseAfter(loadMs: number, { context, signal }: FeedRequest): Promise<void> {
  const aloneMs = Math.min(MAX_THROTTLE_MS, THROTTLE_FACTOR * loadMs);
  const crowd = Math.max(1, ++pausedFeeds - FEEDS_OF_A_PAGE + 1);
  await sleep(context.clock, Math.min(MAX_SHARED_THROTTLE_MS, aloneMs * crowd), signal).catch(() => undefined);
  pausedFeeds--;
}

function digest(value: object): string {
  return sha256(JSON.stringify(value), 16, 'base64url');
}
