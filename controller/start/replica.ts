import { Repositories } from '@/controller/adapters/artifacts/repositories';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { storedLogHistory } from '@/controller/adapters/runners/pod/log-history';
import { createPodLogs } from '@/controller/adapters/runners/pod/logs';
import type { Scope } from '@/controller/adapters/store/kubernetes/scope';
import type { Store } from '@/controller/ports/store';
import type { Ports, Setup } from './backend';
import { openRecords, type Records } from './records';
import { ReplicaInsight } from './replica-insight';

/** What every process on a cluster has, whoever drives the runs. */
export interface Replica {
  readonly ports: Ports & { readonly insight: ReplicaInsight };
  readonly records: Records;
  start(): Promise<void>;
  /** Closes the store and the client too. */
  close(): Promise<void>;
}

export function scopeOf({ config }: Setup): Scope {
  return { namespace: config.namespace, instanceId: config.instanceID };
}

/** `otherLeader` names who holds the lease, if that is known and is not this process. */
export async function openReplica(
  setup: Setup,
  client: KubeClient,
  store: Store,
  otherLeader?: () => string | undefined,
): Promise<Replica> {
  const records = await openRecords(setup, { store, namespace: setup.config.namespace ?? client.namespace });
  const insight = new ReplicaInsight(setup, store, otherLeader);
  const { artifactRepository, outbound } = setup.config;
  const repositories = new Repositories({
    objects: store.objects,
    artifactRepository,
    outbound,
    controllerNamespace: client.namespace,
  });
  const history = storedLogHistory(records.allRuns, repositories);
  const logs = createPodLogs({ client, history, isAttached: setup.mode === 'attach' });
  return {
    ports: { store, allRuns: records.allRuns, metrics: records.metrics, logs, artifacts: repositories, insight },
    records,
    async start() {
      await records.start();
      await insight.start();
    },
    async close() {
      await Promise.all([insight.close(), records.close()]);
      await store.close();
      client.close();
    },
  };
}
