import { createStore } from 'zustand';
import { type Delivery, HEARTBEAT, type Subscription } from '@/lib/live/protocol';
import { parseJson } from '@/lib/model/json-text';
import type { StreamEvent } from './stream';
import { connect, type SyncSubscriptions } from './transport';

export interface Connection {
  readonly state: 'connecting' | 'live' | 'reconnecting' | 'signed-out';
  /** When the stream was last connected, by the server's clock. Set only while disconnected. */
  readonly lastUpdateMs?: number;
}

/** A smaller difference between the clocks is only the time that a heartbeat took to arrive. */
const SKEW_NOISE_MS = 2000;
/** A stream that is back within this time, as after a proxy's cut or a closed tab, was never shown as broken. */
const GRACE_MS = 1000;

export const connection = createStore<Connection>(() => ({ state: 'connecting' }));

const tabId = Math.random().toString(36).slice(2, 10);
const subscribers = new Map<string, { subscription: Subscription; deliver: (delivery: Delivery) => void }>();
let nextId = 0;
let syncSubscriptions: SyncSubscriptions | undefined;
let skewMs = 0;
let graceTimer: ReturnType<typeof setTimeout> | undefined;

/** Durations start from the server's times, so they must not depend on the reader's clock being right. */
export function serverNow(): number {
  return Date.now() + skewMs;
}

/** Returns the unsubscribe function. */
export function subscribe(topic: string, params: unknown, deliver: (delivery: Delivery) => void): () => void {
  const id = `${tabId}.${nextId++}`;
  subscribers.set(id, { subscription: { id, topic, params }, deliver });
  syncSubscriptions ??= connect({
    id: tabId,
    onEvent,
    subscriptions: () => [...subscribers.values()].map((each) => each.subscription),
  });
  syncSubscriptions();
  return () => {
    subscribers.delete(id);
    syncSubscriptions?.();
  };
}

function onEvent(event: StreamEvent): void {
  if (event.type === 'lost') {
    const disconnected: Connection = {
      state: event.signedOut ? 'signed-out' : 'reconnecting',
      lastUpdateMs: serverNow(),
    };
    if (connection.getState().state !== disconnected.state)
      graceTimer ??= setTimeout(() => showDisconnected(disconnected), GRACE_MS);
  } else if (event.frame.event === HEARTBEAT) {
    handleHeartbeat(Number(event.frame.data));
  } else {
    const subscriber = subscribers.get(event.frame.event);
    if (!subscriber) return;
    subscriber.subscription = { ...subscriber.subscription, cursor: event.frame.id };
    subscriber.deliver(parseJson<Delivery>(event.frame.data));
  }
}

function showDisconnected({ state, lastUpdateMs }: Connection): void {
  graceTimer = undefined;
  connection.setState({ state, lastUpdateMs: connection.getState().lastUpdateMs ?? lastUpdateMs });
}

function handleHeartbeat(serverMs: number): void {
  const differenceMs = serverMs - Date.now();
  skewMs = Math.abs(differenceMs) > SKEW_NOISE_MS ? differenceMs : 0;
  clearTimeout(graceTimer);
  graceTimer = undefined;
  if (connection.getState().state !== 'live') connection.setState({ state: 'live' }, true);
}
