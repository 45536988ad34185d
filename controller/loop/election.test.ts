import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import { Election } from './election';

const DURATION_MS = 15_000;
let stored;
let leaders;
let mostLeaders;

beforeEach(() => {
  vi.useFakeTimers();
  [stored, leaders, mostLeaders] = [undefined, new Set(), 0];
});
afterEach(() => vi.useRealTimers());

/** `link` says how the replica's requests fare: `up`, `down` or `hanging`. */
async function replica(identity, work = async () => {}) {
  let known;
  const reach = async () => {
    if (self.link === 'down') throw new Error('cut off');
    if (self.link === 'hanging') await new Promise(() => {});
  };
  const lease = {
    async read() {
      await reach();
      known = stored;
      return stored;
    },
    async write(holder, durationMs) {
      await reach();
      if (known !== stored) throw new Error('conflict');
      stored = known = { holder, durationMs, version: String(Number(stored?.version ?? 0) + 1) };
      return stored;
    },
  };
  const lead = async (lost) => {
    await work();
    mostLeaders = Math.max(mostLeaders, leaders.add(identity).size);
    await new Promise((resolve) => lost.addEventListener('abort', resolve));
    leaders.delete(identity);
  };
  const options = { identity, durationMs: DURATION_MS, clock: systemClock, log: silentLog, lead };
  const self = { link: 'up', election: new Election(lease, options) };
  await self.election.start();
  return self;
}

test('one of two replicas that start together leads, and the other knows which', async () => {
  const [, b] = await Promise.all([replica('a'), replica('b')]);
  await vi.advanceTimersByTimeAsync(10 * DURATION_MS);
  expect([[...leaders], mostLeaders, b.election.holder]).toEqual([['a'], 1, 'a']);
});

test.each(['down', 'hanging'])('a leader whose link is %s stops before another starts', async (link) => {
  const a = await replica('a');
  await replica('b');
  a.link = link;
  await vi.advanceTimersByTimeAsync(0.8 * DURATION_MS);
  expect([...leaders]).toEqual([]);
  await vi.advanceTimersByTimeAsync(0.5 * DURATION_MS);
  expect([[...leaders], mostLeaders]).toEqual([['b'], 1]);
});

test('a leader that was cut off alone leads again afterwards', async () => {
  const a = await replica('a');
  a.link = 'down';
  await vi.advanceTimersByTimeAsync(2 * DURATION_MS);
  expect([...leaders]).toEqual([]);
  a.link = 'up';
  await vi.advanceTimersByTimeAsync(0.2 * DURATION_MS);
  expect([...leaders]).toEqual(['a']);
});

test('a leader that stops hands over at once', async () => {
  const a = await replica('a');
  await replica('b');
  await a.election.stop();
  await vi.advanceTimersByTimeAsync(0.2 * DURATION_MS);
  expect([[...leaders], mostLeaders]).toEqual([['b'], 1]);
});

test("a leader stops as soon as it reads another's name", async () => {
  await replica('a');
  stored = { holder: 'argo', durationMs: DURATION_MS, version: '100' };
  await vi.advanceTimersByTimeAsync(0.2 * DURATION_MS);
  expect([...leaders]).toEqual([]);
});

test('a jump of the clock takes no lease away', async () => {
  await replica('a');
  await replica('b');
  vi.setSystemTime(Date.now() + 1000 * DURATION_MS);
  await vi.advanceTimersByTimeAsync(DURATION_MS);
  expect([[...leaders], mostLeaders]).toEqual([['a'], 1]);
});

test("a leader's work that fails to start is started again", async () => {
  await replica('a', vi.fn().mockRejectedValueOnce(new Error('not yet')));
  await vi.advanceTimersByTimeAsync(0.2 * DURATION_MS);
  expect([...leaders]).toEqual(['a']);
});
