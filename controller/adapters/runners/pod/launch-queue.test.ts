import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { LaunchQueue } from './launch-queue';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('launches few at once, and a small run does not wait behind a large one', async () => {
  const queue = new LaunchQueue(systemClock);
  const order = [];
  let [open, most] = [0, 0];
  const add = (run) =>
    queue.add(run, async () => {
      order.push(run);
      most = Math.max(most, ++open);
      await new Promise((resolve) => setTimeout(resolve, 10));
      open--;
      return true;
    });
  for (let index = 0; index < 1000; index++) add('large');
  add('small');
  await vi.runAllTimersAsync();
  expect([order.length, most, order.indexOf('small')]).toEqual([1001, 16, 17]);
});

test('asks ten times a second however many are refused, and catches up once they are not', async () => {
  const queue = new LaunchQueue(systemClock);
  let [isFull, tries, created] = [true, 0, 0];
  for (let index = 0; index < 1000; index++) {
    queue.add('run', async () => {
      tries++;
      return !isFull && ++created > 0;
    });
  }
  await vi.advanceTimersByTimeAsync(10_000);
  expect(tries).toBeLessThanOrEqual(1000 + 100);
  isFull = false;
  await vi.advanceTimersByTimeAsync(2000);
  expect(created).toBe(1000);
});

test('launches nothing once it is closed', async () => {
  const queue = new LaunchQueue(systemClock);
  const launch = vi.fn(async () => false);
  queue.add('run', launch);
  await queue.close();
  await vi.advanceTimersByTimeAsync(10_000);
  expect(launch).toHaveBeenCalledOnce();
});
