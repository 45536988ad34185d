import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { hostname } from 'node:os';
import { connect, type KubeClient } from '@/controller/adapters/kubernetes/client';
import { KubeLease, leaseName } from '@/controller/adapters/kubernetes/lease';
import { createPodRunner } from '@/controller/adapters/runners/pod/runner';
import { withServerSteps } from '@/controller/adapters/runners/server/runner';
import { openKubeStore } from '@/controller/adapters/store/kubernetes';
import { Election } from '../loop/election';
import { argoDatabaseOf } from './argo-database';
import type { Backend, Setup } from './backend';
import { type Controllers, createControllers } from './controllers';
import { openReplica, type Replica, scopeOf } from './replica';
import { requireSingleReplica } from './single-replica';

const DEFAULT_LEASE_SECONDS = 15;

/** Objects in Argo's CRDs, and steps as pods. Every replica serves; the one that holds the lease runs the loops. */
export async function openCluster(setup: Setup): Promise<Backend> {
  const { config, clock, log } = setup;
  const kube = await connect();
  const argo = argoDatabaseOf(setup, kube);
  const store = await openKubeStore(kube, {
    scope: scopeOf(setup),
    log,
    nodeEvents: config.nodeEvents?.enabled,
    workflowEvents: config.workflowEvents?.enabled,
    argo,
    beforeDelete: (run) => replica.archive(run),
  });
  const replica: Replica = await openReplica(setup, kube, { store, argo }, () =>
    election.isLeading ? undefined : election.holder,
  );
  let leading: Controllers | undefined;

  async function lead(lost: AbortSignal): Promise<void> {
    await store.catchUp();
    // Passes under way may finish after the lease is lost. Their writes are version-checked; their pods would not be.
    const client = kube.limited({ until: lost });
    const { logArchive } = replica.records;
    const pods = await createPodRunner({ client, config, namespace: config.namespace, logArchive, clock, log });
    const runner = withServerSteps(pods, { objects: store.objects, outbound: config.outbound, clock });
    const controllers = createControllers(setup, store, runner, replica.records, replica.ports);
    const unfollow = replica.ports.insight.follow(controllers.insight);
    leading = controllers;
    try {
      if (!lost.aborted) await controllers.start();
      if (!lost.aborted) await once(lost, 'abort');
    } finally {
      leading = undefined;
      unfollow();
      await controllers.stop();
      await runner.close();
    }
  }

  const identity = `${hostname()}_${randomBytes(4).toString('hex')}`;
  const election: Election = new Election(leaseOf(setup, kube), {
    identity,
    durationMs: leaseDurationMs(setup),
    clock,
    log,
    lead,
  });
  return {
    ports: replica.ports,
    sessions: replica.sessions,
    kube,
    // Ready whenever it is alive: a replica serves the dashboard also while it waits for the lease, or cannot write.
    health: { alive: async () => leading?.health.alive(), ready: async () => leading?.health.alive() },
    async start() {
      await replica.start();
      await election.start();
      if (!election.isLeading && !config.persistence?.postgresql)
        await requireSingleReplica(leaseOf(setup, kube), clock);
    },
    async close() {
      await election.stop();
      await replica.close();
    },
  };
}

function leaseDurationMs({ config }: Setup): number {
  return (config.leaderElection?.leaseSeconds ?? DEFAULT_LEASE_SECONDS) * 1000;
}

function leaseOf(setup: Setup, kube: KubeClient): KubeLease {
  const { leaderElection, namespace, instanceID } = setup.config;
  // A request that hangs must leave time for another.
  const client = kube.limited({ silenceMs: leaseDurationMs(setup) / 4 });
  const key = { namespace: leaderElection?.namespace ?? namespace ?? kube.namespace, name: leaseName(instanceID) };
  return new KubeLease(client, key);
}
