import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { POD, TASK_RESULT } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Kind } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import { testCluster } from '@/testing/cluster/cluster';
import { Installation } from '@/testing/cluster/replicas';
import type { Client } from '@/testing/product/client';
import { type ServerOptions, startServer, type TestServer } from '@/testing/product/server';
import { playKubelet } from '../cluster/kubelet';
import { playGarbageCollector } from './garbage-collector';
import { FAILING } from './workload';

interface Soaked {
  readonly server: TestServer;
  readonly api: Client;
  /** How many objects of each kind are on the cluster. */
  readonly objects?: () => Promise<object>;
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
  const { namespace } = installation;
  const stopCollecting = playGarbageCollector(client, namespace);
  const count = async (kind: Kind): Promise<number> => (await client.list(kind, { namespace })).items.length;
  const objects = async (): Promise<object> => ({
    pods: await count(POD),
    results: await count(TASK_RESULT),
    workflows: await count(WORKFLOW),
  });
  async function stop(): Promise<void> {
    stopCollecting();
    await kubelet.stop();
    await installation.remove();
    client.close();
  }
  return { server, api: server.own, objects, stop };
}
