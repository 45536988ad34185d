import { setMaxListeners } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { ManualClock } from '@/testing/manual-clock';
import { valueFeed } from './value-feed';

const LOAD_MS = 10;

/** The pauses that feeds ask for after one load each. */
async function pausesOf(count) {
  const gone = new AbortController();
  setMaxListeners(0, gone.signal);
  onTestFinished(() => gone.abort());
  const [manual, pausesMs] = [new ManualClock(0), []];
  let nowMs = 0;
  const clock = { now: () => nowMs, after: (ms, wake) => pausesMs.push(ms) && manual.after(ms, wake) };
  const feed = valueFeed(async () => async () => (nowMs += LOAD_MS));
  for (let index = 0; index < count; index++) {
    const updates = feed({ context: { clock }, signal: gone.signal });
    await updates.next();
    void updates.next();
  }
  await expect.poll(() => pausesMs.length).toBe(count);
  gone.abort();
  return pausesMs;
}

test("one page's feeds pause for their own cost, and many pages' share the thread", async () => {
  const pausesMs = await pausesOf(200);
  expect(pausesMs.slice(0, 6)).toEqual([40, 40, 40, 40, 80, 120]);
  expect(pausesMs.at(-1)).toBe(5000);
  expect(await pausesOf(1)).toEqual([40]);
});
