import { expect, test } from 'vitest';
import { ManualClock } from '@/testing/manual-clock';
import { RateLimit } from './rate-limit';

test('a burst goes at once, and the next pod says what it waits for until its turn', async () => {
  const clock = new ManualClock(0);
  const limit = new RateLimit({ clock, config: { resourceRateLimit: { limit: 0.1, burst: 2 } } });
  await Promise.all([limit.take(), limit.take()]);
  await expect(limit.take()).rejects.toThrow('resourceRateLimit allows 0.1 new pods a second');
  await clock.advance(10_000);
  await limit.take();
  await expect(limit.take()).rejects.toThrow('resourceRateLimit');
});
