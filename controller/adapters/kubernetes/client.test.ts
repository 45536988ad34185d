// Answers that the test cluster's version never gives, or that come from what stands in front of a cluster.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { temporaryFolder } from '@/testing/folder';
import { serve } from '@/testing/server';
import { connect } from './client';
import { ListWatch } from './list-watch';

const KEY = { namespace: 'default', name: 'one' };
const codeOf = (call) => call.then(String, (error) => error.code);

async function clientAnswered(status, body) {
  const server = await serve((_, response) => response.writeHead(status).end(JSON.stringify(body)));
  const kubeconfig = join(temporaryFolder(), 'kubeconfig');
  const config = {
    clusters: [{ name: 'fake', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'fake', user: {} }],
    contexts: [{ name: 'fake', context: { cluster: 'fake', user: 'fake' } }],
    'current-context': 'fake',
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  const client = await connect(kubeconfig);
  onTestFinished(() => client.close());
  return client;
}

test.each([
  ['the API server', { reason: 'NotFound', message: 'not found' }, ['undefined', 'false', 'NotFound', 'NotFound']],
  ['a gateway', 'no healthy upstream', ['Unavailable', 'Unavailable', 'Unavailable', 'Unavailable']],
])('only the API server can say that an object is gone: a 404 from %s', async (_, body, outcomes) => {
  const client = await clientAnswered(404, body);
  const calls = [
    client.get(CONFIG_MAP, KEY),
    client.delete(CONFIG_MAP, KEY),
    client.patch(CONFIG_MAP, KEY, {}),
    client.replace(CONFIG_MAP, { metadata: KEY }),
  ];
  expect(await Promise.all(calls.map(codeOf))).toEqual(outcomes);
});

test.each([
  ['metadata.annotations: Too long: must have at most 262144 bytes', 'TooLarge'],
  ['metadata.annotations: Too long: may not be more than 262144 bytes', 'TooLarge'],
  ['metadata.uid: Invalid value: "1234": field is immutable', 'Conflict'],
  ['data: Forbidden: field is immutable when `immutable` is set', 'Invalid'],
])('a patch refused with "%s" is %s', async (fault, code) => {
  const client = await clientAnswered(422, { reason: 'Invalid', message: `ConfigMap "one" is invalid: ${fault}` });
  expect(await codeOf(client.patch(CONFIG_MAP, KEY, {}))).toBe(code);
});

test.each([
  ['not yet ready to handle request', 'Unavailable'],
  ['User "someone" cannot patch resource "configmaps"', 'Forbidden'],
])('a 403 that says "%s" is %s', async (fault, code) => {
  const client = await clientAnswered(403, { reason: 'Forbidden', message: `configmaps "one" is forbidden: ${fault}` });
  expect(await codeOf(client.patch(CONFIG_MAP, KEY, {}))).toBe(code);
});

test('a watch gives up on its first list once its leader has lost the lease', async () => {
  const lost = new AbortController();
  const client = (await clientAnswered(503, {})).limited({ until: lost.signal });
  const log = { ...silentLog, warn: () => lost.abort() };
  await expect(new ListWatch(client, CONFIG_MAP, {}, { log }).start()).rejects.toThrow('no longer the leader');
});
