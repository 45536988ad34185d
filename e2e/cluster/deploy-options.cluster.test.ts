// The chart's options, each with the real thing at its other end.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import {
  installCrd,
  kubectl,
  ourCrds,
  POLL_OPTIONS,
  SHARED_CLUSTER_SKIP,
  testCluster,
} from '@/testing/cluster/cluster';
import { archivedNames } from '@/testing/cluster/deployed';
import { hasTestCluster, TEST_CLUSTER } from '@/testing/cluster/pod-setup';
import { Release } from '@/testing/cluster/release';
import { CREDENTIALS, TestPostgres } from '@/testing/postgres';
import { Client } from '@/testing/product/client';
import { script } from '@/testing/product/manifests';
import { scratch } from '@/testing/product/scratch';
import { until } from '@/testing/product/until';

const LONG = { timeout: 600_000 };
const NODE_IP = process.env.TEST_CLUSTER_NODE_IP;

/** Makes a port of this machine's loopback the same port of the node, whose network is apart from ours. */
async function offerToPods(port) {
  const socket = join(scratch(), 'socket');
  const relay = createServer((client) => pipeline(client, connect(port, '127.0.0.1'), client, () => {}));
  await once(relay.listen(socket), 'listening');
  const socat = spawn(TEST_CLUSTER, ['exec', 'socat', `TCP-LISTEN:${port},bind=${NODE_IP},fork`, `UNIX:${socket}`]);
  onTestFinished(() => void (socat.kill(), relay.close()));
}

/** As much of the Prometheus Operator's CRD as it takes to store a ServiceMonitor. */
const MONITOR_CRD = {
  metadata: { name: 'servicemonitors.monitoring.coreos.com' },
  spec: {
    group: 'monitoring.coreos.com',
    scope: 'Namespaced',
    names: { kind: 'ServiceMonitor', plural: 'servicemonitors' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

test.skipIf(!hasTestCluster)(
  `two replicas with PostgreSQL, sso and metrics look after another namespace${hasTestCluster ? '' : ' (skipped: pods cannot reach this machine)'}`,
  LONG,
  async () => {
    const [release, team] = [await Release.forTest(), await Release.forTest()];
    const postgres = await TestPostgres.create();
    onTestFinished(() => postgres.remove());
    const { port, database } = postgres.settings;
    await offerToPods(port);
    const { user, password } = CREDENTIALS;
    const secret = (where, name, stringData) =>
      where.kubectl('create -f -', { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData });
    await secret(team, 'database', { username: user, password });
    await secret(release, 'sso', { 'client-id': 'headway', 'client-secret': 'only for this test' });
    await installCrd(await testCluster(), MONITOR_CRD);
    await release.restrict();
    await release.apply({
      replicas: 2,
      config: { namespace: team.namespace },
      postgresql: { host: NODE_IP, port, database, sslMode: 'disable', secretName: 'database' },
      sso: { issuer: 'http://127.0.0.1:1', secretName: 'sso' },
      ingress: { host: 'headway.example.com', tlsSecretName: 'certificate' },
      serviceMonitor: { enabled: true },
    });
    const [one, other] = await release.rolledOut();
    await release.signIn();
    await team.kubectl(
      `create rolebinding person --clusterrole=cluster-admin --serviceaccount=${release.namespace}:person`,
    );
    const api = (await release.signIn(one)).in(team.namespace);
    await api.submit(script('run', 'true'));
    expect((await api.waitFor('run')).status.phase).toBe('Succeeded');
    await api.delete('run');
    const elsewhere = (await release.signIn(other)).in(team.namespace);
    await expect.poll(() => archivedNames(elsewhere), POLL_OPTIONS).toEqual(['run']);
    expect(await release.kubectl('get pvc,leases -o name')).toBe('lease.coordination.k8s.io/workflow-controller\n');

    const [endpoint] = JSON.parse(await release.kubectl(`get servicemonitor/${release.name} -o json`)).spec.endpoints;
    const { name, key } = endpoint.authorization.credentials;
    const token = await until('the token', () => release.kubectl(`get secret/${name} -o jsonpath={.data.${key}}`));
    const prometheus = new Client(api.url, atob(token), team.namespace);
    expect(await (await prometheus.fetch('/metrics')).text()).toContain('argo_workflows_is_leader');
    await expect(prometheus.submit(script('other', 'true'))).rejects.toThrow('403');
    expect(await release.logs()).not.toMatch(/forbidden|"level":"error"/i);
  },
);

test.skipIf(SHARED_CLUSTER_SKIP)(
  `an upgrade to cluster mode makes the CRDs that are missing, and nothing changes or removes one${SHARED_CLUSTER_SKIP || ''}`,
  LONG,
  async () => {
    const release = await Release.forTest();
    const names = ourCrds().map(({ metadata }) => metadata.name);
    const chunks = ourCrds().find(({ spec }) => spec.names.plural === 'workflowchunks');
    const versions = async () => {
      const { items } = JSON.parse(await kubectl(['get', 'crd', '--ignore-not-found', '-o', 'json', ...names]));
      return Object.fromEntries(items.map(({ metadata }) => [metadata.name, `${metadata.uid} ${metadata.generation}`]));
    };
    onTestFinished(async () => installCrd(await testCluster(), chunks));
    await kubectl(['delete', 'crd', chunks.metadata.name]);
    const ofArgo = await versions();

    await release.apply({ replicas: 0, mode: 'attach' });
    expect(await versions()).toEqual(ofArgo);
    await release.apply({ replicas: 0, mode: 'cluster' });
    const all = await versions();
    expect(all).toEqual({ ...ofArgo, [chunks.metadata.name]: expect.any(String) });
    await release.apply({ replicas: 0, mode: 'cluster' });
    await release.apply({ replicas: 0, mode: 'attach' });
    await release.uninstall();
    expect(await versions()).toEqual(all);
  },
);

test('an upgrade may add PostgreSQL, and take it away again', LONG, async () => {
  const release = await Release.forTest();
  const strategy = () => release.kubectl(`get deployment/${release.name} -o jsonpath={.spec.strategy.type}`);
  await release.apply({ replicas: 0 });
  await release.apply({ replicas: 0, postgresql: { host: '127.0.0.1', secretName: 'database' } });
  expect([await strategy(), await release.kubectl('get pvc -o name')]).toEqual([
    'RollingUpdate',
    `persistentvolumeclaim/${release.name}\n`,
  ]);
  await release.apply({ replicas: 0 });
  expect(await strategy()).toBe('Recreate');
});
