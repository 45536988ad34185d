import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Stalls } from './stalls';

test('a stall is seen by every scrape of the next minute', async () => {
  let nowMs = 0;
  const stalls = new Stalls({ now: () => nowMs });
  // The monitor needs two ticks to have a first delay.
  for (let tick = 0; tick < 3; tick += 1) await sleep(25);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 150);
  await sleep(25);
  const longestMs = stalls.longestMs();
  expect(longestMs).toBeGreaterThan(100);
  nowMs += 60_000;
  expect([stalls.longestMs(), stalls.longestMs()]).toEqual([longestMs, longestMs]);
  nowMs += 60_000;
  expect([stalls.longestMs(), stalls.longestMs()]).toEqual([longestMs, 0]);
});
