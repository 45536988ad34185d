import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { EVENT } from '@/controller/adapters/kubernetes/kinds';
import { createSelfSigned } from '@/controller/start/self-signed';
import { SECRET } from '@/lib/model/kinds';
import { freshNamespace, kubectl, POLL_OPTIONS, testCluster } from '@/testing/cluster/cluster';
import { temporaryFolder } from '@/testing/folder';
import { GrpcClient } from '@/testing/product/grpc';
import { startServer } from '@/testing/product/server';

test("TLS comes from a Secret and follows its renewal, and gRPC has the caller's rights", async () => {
  const [client, namespace] = [await testCluster(), await freshNamespace()];
  const KUBECONFIG = join(temporaryFolder(), 'kubeconfig');
  writeFileSync(KUBECONFIG, await kubectl(['config', 'view', '--flatten', '--minify']));
  await kubectl(['--kubeconfig', KUBECONFIG, 'config', 'set-context', '--current', '--namespace', namespace]);
  const start = () =>
    startServer({ args: ['--mode', 'attach', '--tls-secret', 'tls'], config: { namespace }, env: { KUBECONFIG } });
  await expect(start()).rejects.toThrow(`the Secret ${namespace}/tls: it does not exist`);

  const secretOf = ({ cert, key }) => ({
    metadata: { namespace, name: 'tls' },
    type: 'kubernetes.io/tls',
    stringData: { 'tls.crt': cert, 'tls.key': key },
  });
  const [first, second] = await Promise.all([1, 2].map(() => createSelfSigned(['localhost'], Date.now())));
  await client.create(SECRET, secretOf(first));
  const server = await start();
  onTestFinished(() => server.stop());
  const events = new GrpcClient(server, { ca: first.cert }).stream('WatchEvents', { namespace }).on('error', () => {});
  const seen = [];
  events.on('data', (event) => seen.push(event));
  const report = (name) =>
    client.create(EVENT, { metadata: { namespace, name }, involvedObject: { namespace }, message: name });
  await report('before');
  await expect.poll(() => seen, POLL_OPTIONS).toMatchObject([{ message: 'before' }]);

  await client.replace(SECRET, secretOf(second));
  const list = (token) =>
    new GrpcClient({ url: server.url, token }, { ca: second.cert }).call('ListWorkflows', { namespace });
  await expect.poll(() => list(server.token), { ...POLL_OPTIONS, interval: 500 }).toBeTruthy();
  await report('after');
  await expect.poll(() => seen.at(-1), POLL_OPTIONS).toMatchObject({ message: 'after' });
  events.cancel();

  const withoutRights = (await kubectl(['-n', namespace, 'create', 'token', 'default'])).trim();
  await expect(list(withoutRights)).rejects.toThrow('PERMISSION_DENIED');
});
