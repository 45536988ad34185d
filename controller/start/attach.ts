import { connect } from '@/controller/adapters/kubernetes/client';
import { openAttachStore } from '@/controller/adapters/store/attach/store';
import type { LoopOptions } from '../loop/loop';
import { argoDatabaseOf } from './argo-database';
import { attentionLoops } from './attention';
import type { Backend, Setup } from './backend';
import { LoopHealth } from './loop-health';
import { openReceiverLocks } from './receiver-locks';
import { openReplica, type Replica, scopeOf } from './replica';
import { SideLoops } from './side-loops';

const DEFAULT_STUCK_AFTER_SECONDS = 60;

/** A dashboard over the runs of Argo's own controller. It has no loop that acts on them. */
export async function openAttach(setup: Setup): Promise<Backend> {
  const { config, clock, log } = setup;
  const kube = await connect();
  const argo = argoDatabaseOf(setup, kube);
  const graceMs = (config.doctor?.stuckAfterSeconds ?? DEFAULT_STUCK_AFTER_SECONDS) * 1000;
  const store = await openAttachStore(kube, {
    scope: scopeOf(setup),
    log,
    graceMs,
    argo,
    beforeDelete: (run) => replica.archive(run),
  });
  const replica: Replica = await openReplica(setup, kube, { store, argo });
  const { records, ports } = replica;
  const options: LoopOptions = { clock, log, onPass: (record) => records.metrics.recordPass(record) };
  const access = { objects: store.objects, namespace: records.namespace, log };
  // There is no leader here, so replicas that share the history all have the same messages to send.
  const locks = records.dataFolder.isHistoryInPostgres ? await openReceiverLocks(setup, access) : undefined;
  const loops = new SideLoops(new Map(attentionLoops(setup, ports, records, options, locks)), options);
  return {
    ...replica,
    kube,
    health: new LoopHealth(clock),
    async start() {
      await replica.start();
      await loops.start();
    },
    async close() {
      await loops.stop();
      await locks?.close();
      await replica.close();
    },
  };
}
