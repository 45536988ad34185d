import { setTimeout as sleep } from 'node:timers/promises';

const TIMEOUT_MS = 90_000;
const MAX_PAUSE_MS = 200;

/** Polls until the result is truthy. The timeout only catches a hang. */
export async function until<T>(
  what: string,
  check: () => T | Promise<T>,
  timeoutMs = TIMEOUT_MS,
): Promise<Exclude<NonNullable<T>, false>> {
  const deadlineMs = Date.now() + timeoutMs;
  for (let tries = 1; Date.now() < deadlineMs; tries += 1) {
    const found = await check();
    if (found) return found as Exclude<NonNullable<T>, false>;
    await sleep(Math.min(tries * 20, MAX_PAUSE_MS));
  }
  throw new Error(`gave up waiting for ${what}`);
}
