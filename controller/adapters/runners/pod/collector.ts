// Deletes finished pods when their time has come. The time is a label on the pod, so a restart does not lose it.

import { Loop, type Reconciled } from '@/controller/loop/loop';
import type { Stored, StoredMeta } from '@/lib/model/objects';
import { POD, type Pod } from '../../kubernetes/pod-kinds';
import type { PodContext } from './context';
import { instanceSelector, POD_LABEL } from './identity';
import { letGo } from './pod-calls';
import { saveAndDeletePod } from './saved-logs';

/** As many as launch pods, or finished ones pile up on a busy controller. */
const WORKERS = 16;

type ScheduledPod = Pick<StoredMeta, 'namespace' | 'name' | 'uid'> & { readonly atMs: number };

export class PodCollector {
  private readonly scheduled = new Map<string, ScheduledPod>();
  private readonly loop: Loop;

  constructor(private readonly context: PodContext) {
    const reconciler = { name: 'pod-gc', reconcile: (uid: string) => this.reconcile(uid), keys: () => this.recall() };
    this.loop = new Loop(reconciler, { clock: context.clock, log: context.log, workers: WORKERS, sweepMs: 0 });
  }

  start(): Promise<void> {
    return this.loop.start();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  /** Lets the pod go, and deletes it after the delay. */
  async collect(pod: Stored<Pod>, delayMs: number): Promise<void> {
    const atMs = this.context.clock.now() + delayMs;
    await letGo(this.context.client, pod, { [POD_LABEL.collectAt]: String(atMs) });
    this.loop.enqueue(this.note(pod.metadata, atMs));
  }

  private note({ namespace, name, uid }: StoredMeta, atMs: number): string {
    this.scheduled.set(uid, { namespace, name, uid, atMs });
    return uid;
  }

  private async recall(): Promise<string[]> {
    const { client, namespace, config } = this.context;
    const labelSelector = `${instanceSelector(config.instanceID)},${POD_LABEL.collectAt}`;
    const { items } = await client.list(POD, { namespace, labelSelector });
    return items.map(({ metadata }) => this.note(metadata, Number(metadata.labels?.[POD_LABEL.collectAt])));
  }

  private async reconcile(uid: string): Promise<Reconciled> {
    const pod = this.scheduled.get(uid);
    if (!pod || pod.atMs > this.context.clock.now()) return { worked: false, wakeAtMs: pod?.atMs };
    await saveAndDeletePod(this.context, pod);
    this.scheduled.delete(uid);
    return { worked: true };
  }
}
