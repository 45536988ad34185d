import type { ArgoDatabase } from '@/controller/adapters/argo-database';
import { Repositories } from '@/controller/adapters/artifacts/repositories';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { storedLogHistory } from '@/controller/adapters/runners/pod/log-history';
import { createPodLogs } from '@/controller/adapters/runners/pod/logs';
import { saveRunLogs } from '@/controller/adapters/runners/pod/saved-logs';
import type { WatchScope } from '@/controller/adapters/store/kubernetes/scope';
import type { Store } from '@/controller/ports/store';
import type { Run } from '@/lib/model/run';
import { argoRepositoriesOf } from './argo-config';
import type { Ports, Setup } from './backend';
import { openRecords, type Records } from './records';
import { ReplicaInsight } from './replica-insight';

/** What every process on a cluster has, whoever drives the runs. */
export interface Replica extends Pick<Records, 'sessions'> {
  readonly ports: Ports & { readonly insight: ReplicaInsight; readonly artifacts: Repositories };
  readonly records: Records;
  /** Puts a run that is about to be deleted into the history, with its pods' logs. */
  archive(run: Run): Promise<void>;
  start(): Promise<void>;
  /** Closes the store and the client too. */
  close(): Promise<void>;
}

export function scopeOf({ config }: Setup): WatchScope {
  return { namespace: config.namespace, instanceId: config.instanceID };
}

/** `otherLeader` names who holds the lease, if that is known and is not this process. */
export async function openReplica(
  setup: Setup,
  client: KubeClient,
  { store, argo }: { readonly store: Store; readonly argo?: ArgoDatabase },
  otherLeader?: () => string | undefined,
): Promise<Replica> {
  const records = await openRecords(setup, { store, argo, namespace: setup.config.namespace ?? client.namespace });
  const insight = new ReplicaInsight(setup, store, records.lockDatabase, otherLeader);
  const { config } = setup;
  const argos = setup.mode === 'attach' ? await argoRepositoriesOf(client, setup.log) : [];
  const repositories = new Repositories({
    objects: store.objects,
    artifactRepository: config.artifactRepository ?? argos[0],
    formerArtifactRepositories: [...(config.formerArtifactRepositories ?? []), ...argos],
    outbound: config.outbound,
    controllerNamespace: client.namespace,
  });
  const history = storedLogHistory(records.allRuns, repositories);
  const logs = createPodLogs({ client, history, logArchive: records.logArchive, isAttached: setup.mode === 'attach' });
  const { allRuns, attention, metrics, dataFolder, sessions, lockDatabase } = records;
  return {
    ports: { store, allRuns, attention, metrics, dataFolder, logs, artifacts: repositories, insight, lockDatabase },
    sessions,
    records,
    async archive(run) {
      const { logArchive } = records;
      if (await records.keep(run)) await saveRunLogs({ client, logArchive, log: setup.log }, run.metadata);
    },
    async start() {
      await records.start();
      await insight.start();
    },
    async close() {
      await insight.close();
      await records.close();
      await store.close();
      await argo?.close();
      client.close();
    },
  };
}
