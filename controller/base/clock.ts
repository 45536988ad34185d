export type CancelTimer = () => void;

/** Injectable, so that tests and the simulator can control time. */
export interface Clock {
  now(): number;
  after(delayMs: number, callback: () => void): CancelTimer;
}

/** Rejects as soon as `signal` aborts. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => {
      cancel();
      reject(signal?.reason);
    };
    const cancel = clock.after(delayMs, () => {
      signal?.removeEventListener('abort', abort);
      resolve();
    });
    signal?.addEventListener('abort', abort, { once: true });
  });
}

export function every(clock: Clock, periodMs: number, callback: () => void): CancelTimer {
  const tick = (): void => {
    cancel = clock.after(periodMs, tick);
    callback();
  };
  let cancel = clock.after(periodMs, tick);
  return () => cancel();
}

/** Runs `work` with a signal that aborts after `delayMs`. */
export async function withTimeout<T>(
  clock: Clock,
  delayMs: number,
  work: (timeout: AbortSignal) => Promise<T>,
): Promise<T> {
  const timeout = new AbortController();
  const cancel = clock.after(delayMs, () => timeout.abort(new Error(`timed out after ${delayMs / 1000}s`)));
  try {
    return await work(timeout.signal);
  } finally {
    cancel();
  }
}

/** Node fires a longer timer at once. Callers look at the time when they wake, so waking early is harmless. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Code that waits for real processes and sockets uses it directly, since no other clock could drive those. */
export const systemClock: Clock = {
  now: () => Date.now(),
  after(delayMs, callback) {
    if (delayMs <= 0) {
      const immediate = setImmediate(callback);
      return () => clearImmediate(immediate);
    }
    const timer = setTimeout(callback, Math.min(delayMs, MAX_TIMER_MS));
    return () => clearTimeout(timer);
  },
};
