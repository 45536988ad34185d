import { expect, test } from 'vitest';
import { Limiter } from './limits';

test('one address past its rate is refused for the rest of that second, and no other is', () => {
  const clock = { ms: 0, now: () => clock.ms };
  const limiter = new Limiter({ requestsPerSecond: 2 }, clock);
  for (const address of ['a', 'a', 'b']) limiter.count(address);
  expect(() => limiter.count('a')).toThrow('more than 2 requests a second');
  clock.ms = 1000;
  expect(() => limiter.count('a')).not.toThrow();
});
