import { useSyncExternalStore } from 'react';
import { connection, serverNow } from './client';

const TICK_MS = 1000;
const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;
let tickMs: number | undefined;

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  timer ??= setInterval(() => {
    tickMs = serverNow();
    for (const each of listeners) each();
  }, TICK_MS);
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(timer);
    timer = undefined;
    tickMs = undefined;
  };
}

function now(): number {
  tickMs ??= serverNow();
  return connection.getState().lastUpdateMs ?? tickMs;
}

/** Re-renders only when `read` returns a different value. The clock is frozen while disconnected. */
export function useClock<Reading extends string | number>(read: (nowMs: number) => Reading): Reading {
  return useSyncExternalStore(
    subscribe,
    () => read(now()),
    () => read(0),
  );
}

/** The server's time, once a second. */
export function useNow(): number {
  return useClock((nowMs) => nowMs);
}
