export type CancelTimer = () => void;

/** Time as the controller sees it, so that tests and the simulator can bring their own. */
export interface Clock {
  now(): number;
  after(delayMs: number, callback: () => void): CancelTimer;
}

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}

/** Node fires a longer timer at once. Callers look at the time when they wake, so waking early is harmless. */
const MAX_TIMER_MS = 2 ** 31 - 1;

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
