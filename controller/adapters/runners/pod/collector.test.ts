import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { sleep, systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import { PodCollector } from './collector';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('keeps up with 100 pods that end each second, at 50 ms a request', async () => {
  const pods = new Map();
  const slowly = (answer) => sleep(systemClock, 50).then(answer);
  const client = {
    list: async () => ({ items: [] }),
    request: async () => ({}),
    get: (_, { name }) => slowly(() => pods.get(name)),
    delete: (_, { name }) => slowly(() => pods.delete(name)),
  };
  const collector = new PodCollector({ client, clock: systemClock, log: silentLog, config: {} });
  await collector.start();
  let most = 0;
  for (let index = 0; index < 1000; index++) {
    const pod = { metadata: { namespace: 'team', name: `pod-${index}`, uid: `uid-${index}` } };
    most = Math.max(most, pods.set(pod.metadata.name, pod).size);
    await collector.collect(pod, 0);
    await vi.advanceTimersByTimeAsync(10);
  }
  await vi.advanceTimersByTimeAsync(200);
  expect(most).toBeLessThan(20);
  expect(pods.size).toBe(0);
  await collector.stop();
});
