import { expect, test } from 'vitest';
import { ManualClock } from '@/testing/manual-clock';
import { Throttle } from './throttle';

const createPod = (namespace) => ({ method: 'POST', path: `/api/v1/namespaces/${namespace}/pods` });
const renewLease = { method: 'PUT', path: '/apis/coordination.k8s.io/v1/namespaces/a/leases/b' };

test('told to wait 30 s, no request of that kind is sent until then, and others are', async () => {
  const clock = new ManualClock(0);
  const throttle = new Throttle(clock);
  throttle.note(createPod('a'), 429, '30');
  await clock.advance(28_000);
  await expect(throttle.admit(createPod('b'))).rejects.toThrow('asked us to wait until');
  await throttle.admit(renewLease);
  await clock.advance(2000);
  await throttle.admit(createPod('b'));
  expect(throttle.isActive).toBe(false);
});
