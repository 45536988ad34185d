// The built product on the test cluster.
import { onTestFinished } from 'vitest';
import { WatchCache } from '@/controller/adapters/kubernetes/cache';
import { POD } from '@/controller/adapters/kubernetes/pod-kinds';
import { silentLog } from '@/controller/base/log';
import type { Client } from '../product/client';
import { type ServerOptions, startServer, type TestServer } from '../product/server';
import { createNamespace, deleteNamespace, kubectl, testCluster } from './cluster';
import { grantStepRights, podConfig } from './pod-setup';

export interface ReplicaOptions {
  readonly mode?: 'cluster' | 'attach';
  readonly config?: object;
  readonly kubeconfig?: string;
  readonly env?: ServerOptions['env'];
}

/** `own` speaks to it in its namespace. */
export type Replica = TestServer & { readonly own: Client };

/** A namespace whose steps may report their results, and the replicas that look after it. */
export class Installation {
  private readonly replicas: Replica[] = [];

  private constructor(readonly namespace: string) {}

  static async create(): Promise<Installation> {
    const namespace = await createNamespace();
    await grantStepRights(namespace);
    return new Installation(namespace);
  }

  /** One that goes when the current test ends. */
  static async forTest(): Promise<Installation> {
    const installation = await Installation.create();
    onTestFinished(() => installation.remove());
    return installation;
  }

  async start({ mode = 'cluster', config, kubeconfig, env: more }: ReplicaOptions = {}): Promise<Replica> {
    const { namespace } = this;
    const env = { KUBECONFIG: kubeconfig ?? process.env.KUBECONFIG, HEADWAY_TOKEN: `token-of-${namespace}`, ...more };
    const settings = { namespace, ...(mode === 'cluster' && (await podConfig())), ...config };
    const server = await startServer({ args: ['--mode', mode], config: settings, env });
    const replica = Object.assign(server, { own: server.api.in(namespace) });
    this.replicas.push(replica);
    return replica;
  }

  kubectl(args: readonly string[], input?: string | object): Promise<string> {
    return kubectl(['-n', this.namespace, ...args], typeof input === 'object' ? JSON.stringify(input) : input);
  }

  /** Gives the name of every pod that is created from now on, once for each time, until the test ends. */
  async recordPods(): Promise<() => string[]> {
    const namesByUid = new Map<string, string>();
    const cache = new WatchCache(
      await testCluster(),
      POD,
      { namespace: this.namespace, log: silentLog },
      ({ object }) => {
        namesByUid.set(object.metadata.uid, object.metadata.name);
      },
    );
    onTestFinished(() => cache.stop());
    await cache.start();
    return () => [...namesByUid.values()];
  }

  async remove(): Promise<void> {
    const { namespace } = this;
    await Promise.all(this.replicas.map((replica) => replica.stop()));
    // With no controller left, a pod of a test that failed would hold its namespace for ever.
    const client = await testCluster();
    const held = (await client.list(POD, { namespace })).items.filter(({ metadata }) => metadata.finalizers);
    await Promise.allSettled(held.map((pod) => client.patch(POD, pod.metadata, { metadata: { finalizers: null } })));
    await deleteNamespace(namespace);
  }
}
