import { expect, onTestFinished, test } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { freshNamespace, POLL_OPTIONS, testCluster } from '@/testing/cluster/cluster';
import { FaultProxy } from '@/testing/cluster/fault-proxy';
import { WatchCache } from './cache';
import { connect } from './client';

async function watched(listener = (_event) => {}) {
  const [direct, namespace, proxy] = await Promise.all([testCluster(), freshNamespace(), FaultProxy.start()]);
  const client = await connect(proxy.kubeconfig);
  const options = {
    namespace,
    labelSelector: 'watched',
    log: silentLog,
    watchSeconds: 2,
    index: ({ data }) => data?.team,
  };
  const cache = new WatchCache(client, CONFIG_MAP, options, listener);
  onTestFinished(async () => {
    await cache.stop();
    client.close();
    await proxy.close();
  });
  return {
    proxy,
    cache,
    add: (name) => direct.create(CONFIG_MAP, { metadata: { namespace, name, labels: { watched: 'yes' } } }),
    move: (name, team) => direct.patch(CONFIG_MAP, { namespace, name }, { data: { team } }),
    remove: (name) => direct.delete(CONFIG_MAP, { namespace, name }),
    holds: (...names) =>
      expect
        .poll(() => new Set([...cache.all()].map(({ metadata }) => metadata.name)), POLL_OPTIONS)
        .toEqual(new Set(names)),
  };
}

test('a cache follows changes after a reset, a silent connection and a rotated token', async () => {
  const { proxy, cache, add, holds } = await watched();
  await cache.start();
  await add('a');
  await holds('a');
  proxy.resetConnections();
  await add('b');
  await holds('a', 'b');
  proxy.silenceWatches();
  await add('c');
  await holds('a', 'b', 'c');
  proxy.rotateToken();
  proxy.resetConnections();
  await add('d');
  await holds('a', 'b', 'c', 'd');
  expect(proxy.requests.filter(({ fault }) => fault === 401)).not.toEqual([]);
});

test.each([429, 500, 'reset'])(
  'a cache starts once the server stops answering with %s, and backs off',
  async (fault) => {
    const { proxy, cache, add, holds } = await watched();
    await add('a');
    const healsAtMs = Date.now() + 1000;
    proxy.rule = () => (Date.now() < healsAtMs ? fault : undefined);
    await cache.start();
    await holds('a');
    expect(proxy.requests.length).toBeLessThan(30);
  },
);

test('after a 410 a cache lists again, and reports what was deleted or replaced meanwhile', async () => {
  const events = [];
  const { proxy, cache, add, remove, holds } = await watched(({ type, object }) => {
    events.push(`${type} ${object.metadata.name}`);
  });
  await Promise.all(['gone', 'kept', 'replaced'].map(add));
  await cache.start();
  events.length = 0;
  proxy.rule = () => 503;
  proxy.resetConnections();
  await remove('gone');
  await remove('replaced');
  await add('replaced');
  proxy.rule = ({ isWatch }) => (isWatch ? 410 : undefined);
  await holds('kept', 'replaced');
  expect(events).toEqual(['deleted gone', 'deleted replaced', 'put replaced']);
});

test('an index follows its objects as they change and go', async () => {
  const { cache, add, move, remove } = await watched();
  const teams = () => ['red', 'blue'].map((team) => cache.byIndex(team).map(({ metadata }) => metadata.name));
  await cache.start();
  for (const name of ['a', 'b', 'c']) await add(name).then(() => move(name, 'red'));
  await move('a', 'blue');
  await remove('b');
  await expect.poll(() => [teams(), [...cache.all()].length], POLL_OPTIONS).toEqual([[['c'], ['a']], 2]);
});

test('a listener that throws does not stop a cache', async () => {
  const { cache, add, holds } = await watched(() => {
    throw new Error('bad object');
  });
  await add('a');
  await add('b');
  await cache.start();
  await add('c');
  await holds('a', 'b', 'c');
});

test('a cache that may not list says so instead of waiting', async () => {
  const { proxy, cache } = await watched();
  proxy.rule = () => 403;
  await expect(cache.start()).rejects.toMatchObject({ code: 'Forbidden' });
});
