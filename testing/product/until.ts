import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 90_000;
const MAX_PAUSE_MS = 200;

/** Looks again and again until there is something to give. The limit only catches a hang. */
export async function until<T>(
  what: string,
  look: () => T | Promise<T>,
  patienceMs = PATIENCE_MS,
): Promise<Exclude<NonNullable<T>, false>> {
  const deadlineMs = Date.now() + patienceMs;
  for (let looks = 1; Date.now() < deadlineMs; looks += 1) {
    const found = await look();
    if (found) return found as Exclude<NonNullable<T>, false>;
    await sleep(Math.min(looks * 20, MAX_PAUSE_MS));
  }
  throw new Error(`gave up waiting for ${what}`);
}
