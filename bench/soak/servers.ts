import { LABEL } from '@/lib/model/labels';
import { testCluster } from '@/testing/cluster/cluster';
import { Installation } from '@/testing/cluster/replicas';
import type { Client } from '@/testing/product/client';
import { type ServerOptions, startServer, type TestServer } from '@/testing/product/server';
import { playKubelet } from '../cluster/kubelet';
import { FAILING } from './workload';

interface Soaked {
  readonly server: TestServer;
  readonly api: Client;
  readonly stop: () => Promise<void>;
}

export async function onThisMachine(options: ServerOptions): Promise<Soaked> {
  const server = await startServer(options);
  return { server, api: server.api, stop: () => server.stop() };
}

/** On KUBECONFIG's API server, which must have no node. */
export async function onCluster(options: ServerOptions): Promise<Soaked> {
  const client = await testCluster();
  if ((await client.request<{ items: object[] }>({ path: '/api/v1/nodes' })).items.length > 0)
    throw new Error('the soak plays the kubelet, so it needs an API server that has no node');
  const installation = await Installation.create();
  const kubelet = await playKubelet(client, {
    namespace: installation.namespace,
    labelSelector: LABEL.workflow,
    resultOf: (pod) => ({ exitCode: JSON.stringify(pod.spec).includes(FAILING) ? '1' : '0' }),
  });
  const server = await installation.start(options);
  async function stop(): Promise<void> {
    await kubelet.stop();
    await installation.remove();
    client.close();
  }
  return { server, api: server.own, stop };
}
