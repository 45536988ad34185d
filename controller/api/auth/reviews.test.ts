// What a real API server does is in the cluster tests. These are the answers that it cannot be made to give.
import { expect, test } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { HeadwayError } from '@/lib/model/errors';
import { kubernetesAccess } from './reviews';

const user = (username) => ({ status: { userInfo: { username } } });
const accessBy = (answer) => kubernetesAccess({ as: (token) => ({ request: async () => answer(token) }) }, systemClock);

test('an address that takes any token for its own user, as kubectl proxy does, vouches for nobody', async () => {
  await expect(accessBy(() => user('admin')).identify('anything')).rejects.toThrow('accepts any token');
});

test('an anonymous user is nobody', async () => {
  expect(await accessBy(() => user('system:anonymous')).identify('anything')).toBeUndefined();
});

test('a cluster that is away lets nobody in, and is asked again at once', async () => {
  let away = true;
  const access = accessBy((token) => {
    if (away) throw new HeadwayError('Unavailable', 'away');
    return user(token === 'good' ? 'ada' : undefined);
  });
  await expect(access.identify('good')).rejects.toThrow('away');
  away = false;
  expect(await access.identify('good')).toEqual({ name: 'ada', groups: [], source: 'kubernetes' });
});
