import { expect, test, vi } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import { Effects } from './effects';

test("one run's thousand effects are carried out in order, and another's does not wait for them all", async () => {
  const stopped = [];
  const runner = { stop: async ({ nodeId }) => void stopped.push(nodeId) };
  const effects = new Effects(runner, { clock: systemClock, log: silentLog }, () => {});
  const stop = (uid, nodeId) => effects.add({ kind: 'stop', attempt: { run: { uid }, nodeId, epoch: 0 } });
  const many = Array.from({ length: 1000 }, (_, index) => `large-${index}`);
  for (const nodeId of many) stop('large', nodeId);
  stop('small', 'small');
  await effects.start();
  await vi.waitFor(() => expect(effects.depth).toBe(0), { timeout: 60_000 });
  await effects.stop();
  expect(stopped.indexOf('small')).toBeLessThan(100);
  expect(stopped.filter((nodeId) => nodeId !== 'small')).toEqual(many);
});
