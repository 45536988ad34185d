import { expect, onTestFinished, test } from 'vitest';
import { CONFIG_MAP, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import { freshNamespace, testCluster } from '@/testing/cluster/cluster';
import { FaultProxy } from '@/testing/cluster/fault-proxy';
import { connect } from './client';

test('refusals carry our error codes', async () => {
  const [client, namespace] = await Promise.all([testCluster(), freshNamespace()]);
  const object = { metadata: { namespace, name: 'one' }, spec: {} };
  const first = await client.create(WORKFLOW_TEMPLATE, object);
  await client.replace(WORKFLOW_TEMPLATE, { ...first, spec: { entrypoint: 'main' } });
  const codeOf = (call) => call.then(() => 'accepted').catch((error) => error.code);

  expect(await codeOf(client.create(WORKFLOW_TEMPLATE, object))).toBe('AlreadyExists');
  expect(await codeOf(client.replace(WORKFLOW_TEMPLATE, first))).toBe('Conflict');
  expect(await codeOf(client.create(CONFIG_MAP, { metadata: { namespace, name: 'No!' } }))).toBe('Invalid');
  expect(await codeOf(client.as('not-a-token').list(CONFIG_MAP, { namespace }))).toBe('Unauthenticated');
  for (const bytes of [1_700_000, 2_300_000, 3_300_000]) {
    const large = { metadata: { namespace, name: 'large' }, spec: { entrypoint: 'x'.repeat(bytes) } };
    expect(await codeOf(client.create(WORKFLOW_TEMPLATE, large))).toBe('TooLarge');
  }
});

test('a name cannot lead to another resource', async () => {
  const [client, namespace] = await Promise.all([testCluster(), freshNamespace()]);
  for (const name of ['', '..', '../serviceaccounts/default']) {
    expect(await client.get(CONFIG_MAP, { namespace, name })).toBeUndefined();
  }
});

test("another's token brings that one's rights, and none of ours", async () => {
  const [client, namespace] = await Promise.all([testCluster(), freshNamespace()]);
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/default/token`;
  const { status } = await client.request({ method: 'POST', path, body: { spec: {} } });
  await expect(client.as(status.token).list(CONFIG_MAP, { namespace })).rejects.toMatchObject({ code: 'Forbidden' });
});

test('a server that never answers counts as unavailable', async () => {
  const proxy = await FaultProxy.start();
  onTestFinished(() => proxy.close());
  proxy.rule = () => 'hang';
  const client = await connect(proxy.kubeconfig);
  await expect(client.request({ path: '/version', silenceMs: 200 })).rejects.toMatchObject({ code: 'Unavailable' });
});
