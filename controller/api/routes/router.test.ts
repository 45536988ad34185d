import { expect, test } from 'vitest';
import { ManualClock } from '@/testing/manual-clock';
import { openTestStore } from '@/testing/stores/sqlite';
import { createRouter } from './router';

const READER = { name: 'reader', groups: [], source: 'kubernetes' };

test.each([
  ['right', 'reader may no longer watch workflows'],
  ['token', 'the token is not valid'],
  ['session', 'a token is needed'],
])('a watch ends within a minute of losing its %s', async (lost, message) => {
  const has = { right: true, token: true, session: true };
  const clock = new ManualClock(0);
  const access = {
    identify: async (token) => (token && has.token ? READER : undefined),
    allows: async () => has.right,
  };
  const sessions = { tokenOf: async () => (has.session ? 'token' : undefined) };
  const router = createRouter({ store: await openTestStore(), config: {}, access, clock }, sessions);
  const response = await router.request('/api/v1/workflow-events/team', {}, {});
  let text;
  const reading = response.text().then((all) => (text = all));
  await clock.advance(180_000);
  expect([response.status, text]).toEqual([200, undefined]);

  has[lost] = false;
  await clock.advance(50_000);
  await reading;
  expect(JSON.parse(text).error.message).toContain(message);
});
