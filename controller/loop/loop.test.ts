import { describe, expect, it } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { SimulatedClock } from '@/testing/simulation/clock';
import { Loop } from './loop';

async function started(reconcile, { keys = [], sweepMs = 0 } = {}) {
  const clock = new SimulatedClock();
  const records = [];
  const reconciler = { name: 'test', keys: async () => keys, reconcile: (key) => reconcile(key, clock) };
  const loop = new Loop(reconciler, { clock, log: silentLog, sweepMs, onPass: (record) => records.push(record) });
  await loop.start();
  const until = async (holds) => {
    while (!holds() && (await clock.tick()));
  };
  return { loop, clock, records, until, rest: () => until(() => false) };
}

const slowly = (_, clock) => new Promise((resolve) => clock.after(100, () => resolve({ worked: true })));

describe('the loop', () => {
  it('gives a key one worker, and one more pass for all that came meanwhile', async () => {
    const { loop, clock, records, rest } = await started(slowly, { keys: ['a', 'b'] });
    for (const atMs of [10, 20, 30]) clock.after(atMs, () => loop.enqueue('a'));
    await rest();
    expect([records.map(({ key }) => key), clock.elapsedMs]).toEqual([['a', 'b', 'a'], 200]);
  });

  it('tries a failing key again with growing delays, which events do not cut short', async () => {
    const times = [];
    const flaky = async (_, clock) => {
      if (times.push(clock.elapsedMs) < 4) throw new Error('not yet');
      return { worked: true };
    };
    const { loop, clock, records, rest } = await started(flaky, { keys: ['a'] });
    clock.after(5, () => loop.enqueue('a'));
    await rest();
    expect(times).toEqual([0, 20, 60, 140]);
    expect(records.slice(2)).toMatchObject([{ retryState: { error: 'not yet', failures: 3 } }, { recovered: true }]);
  });

  it('wakes a key when its pass asked to be woken', async () => {
    const once = async (_, clock) => ({
      worked: true,
      wakeAtMs: clock.elapsedMs === 0 ? clock.now() + 5000 : undefined,
    });
    const { clock, records, rest } = await started(once, { keys: ['a'] });
    await rest();
    expect([records.length, clock.elapsedMs]).toEqual([2, 5000]);
  });

  it('tells when only the sweep found work', async () => {
    const { records, until } = await started(slowly, { keys: ['a'], sweepMs: 1000 });
    await until(() => records.length === 2);
    expect(records.map(({ foundBySweep }) => foundBySweep)).toEqual([false, true]);
  });
});
