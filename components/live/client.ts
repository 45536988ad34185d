import { createStore } from 'zustand';
import { type Delivery, HEARTBEAT, type Subscription } from '@/lib/live/protocol';
import { parseJson } from '@/lib/model/json-text';
import type { StreamNews } from './stream';
import { type Announce, connect } from './transport';

export interface Connection {
  readonly state: 'connecting' | 'live' | 'reconnecting' | 'signed-out';
  /** When the stream was last known to be whole, by the server's clock. Set only while it is broken. */
  readonly lastUpdateMs?: number;
}

/** A smaller difference between the clocks is only the time that a heartbeat took to arrive. */
const SKEW_NOISE_MS = 2000;
/** A stream that is back within this time, as after a proxy's cut or a closed tab, was never shown as broken. */
const GRACE_MS = 1000;

export const connection = createStore<Connection>(() => ({ state: 'connecting' }));

const tabId = Math.random().toString(36).slice(2, 10);
const followers = new Map<string, { subscription: Subscription; deliver: (delivery: Delivery) => void }>();
let followed = 0;
let announce: Announce | undefined;
let skewMs = 0;
let grace: ReturnType<typeof setTimeout> | undefined;

/** Durations start from the server's times, so they must not depend on the reader's clock being right. */
export function serverNow(): number {
  return Date.now() + skewMs;
}

/** Returns the function that stops following. */
export function follow(topic: string, params: unknown, deliver: (delivery: Delivery) => void): () => void {
  const id = `${tabId}.${followed++}`;
  followers.set(id, { subscription: { id, topic, params }, deliver });
  announce ??= connect({
    id: tabId,
    hear,
    subscriptions: () => [...followers.values()].map((each) => each.subscription),
  });
  announce();
  return () => {
    followers.delete(id);
    announce?.();
  };
}

function hear(news: StreamNews): void {
  if (news.type === 'lost') {
    const broken: Connection = { state: news.signedOut ? 'signed-out' : 'reconnecting', lastUpdateMs: serverNow() };
    if (connection.getState().state !== broken.state) grace ??= setTimeout(() => showBroken(broken), GRACE_MS);
  } else if (news.frame.event === HEARTBEAT) {
    hearHeartbeat(Number(news.frame.data));
  } else {
    const follower = followers.get(news.frame.event);
    if (!follower) return;
    follower.subscription = { ...follower.subscription, cursor: news.frame.id };
    follower.deliver(parseJson<Delivery>(news.frame.data));
  }
}

function showBroken({ state, lastUpdateMs }: Connection): void {
  grace = undefined;
  connection.setState({ state, lastUpdateMs: connection.getState().lastUpdateMs ?? lastUpdateMs });
}

function hearHeartbeat(serverMs: number): void {
  const differenceMs = serverMs - Date.now();
  skewMs = Math.abs(differenceMs) > SKEW_NOISE_MS ? differenceMs : 0;
  clearTimeout(grace);
  grace = undefined;
  if (connection.getState().state !== 'live') connection.setState({ state: 'live' }, true);
}
