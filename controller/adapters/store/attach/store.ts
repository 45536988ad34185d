import { every, systemClock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import type { Store } from '@/controller/ports/store';
import { keyText } from '@/lib/model/objects';
import type { KubeClient } from '../../kubernetes/client';
import { WORKFLOW } from '../../kubernetes/kinds';
import { checkCrdsInstalled } from '../kubernetes';
import { changeBetween } from '../kubernetes/changes';
import type { OffloadedNodes } from '../kubernetes/codec';
import { KubeObjectStore } from '../kubernetes/objects';
import { KubeRunStore, type RunStoreOptions } from '../kubernetes/runs';
import type { WatchScope } from '../kubernetes/scope';
import { ArgoCodec } from './argo-codec';
import { Observer } from './observer';

/** A stuck run emits no events, so every open run is polled this many times per grace period. */
const CHECKS_PER_GRACE = 12;

export interface AttachOptions extends Pick<RunStoreOptions, 'beforeDelete'> {
  readonly scope: WatchScope;
  readonly log: Log;
  readonly argo?: OffloadedNodes;
  /** How long a run must stand still before it counts as stuck. */
  readonly graceMs: number;
}

/** The store of attach mode. It leaves the client open when it closes. */
export async function openAttachStore(
  client: KubeClient,
  { scope, log, graceMs, beforeDelete, argo }: AttachOptions,
): Promise<Store> {
  await checkCrdsInstalled(client, scope, [WORKFLOW]);
  const observer = new Observer(client, { namespace: scope.namespace, log, graceMs, onChange: reannotate });
  const objects = new KubeObjectStore(client, scope, log);
  const runs = new KubeRunStore(new ArgoCodec(client, observer, argo), { client, scope, log, beforeDelete });

  function reannotate(key: string): void {
    const run = runs.indexer.get(key)?.run;
    const annotated = run && observer.annotate(run);
    if (run && annotated && annotated !== run) runs.indexer.record(changeBetween(run, annotated), undefined);
  }

  runs.watch(({ type, run }) => type === 'deleted' && observer.forget(keyText(run.metadata)));
  await observer.start();
  await runs.informer.start();
  const stopChecks = every(systemClock, graceMs / CHECKS_PER_GRACE, () => {
    for (const summary of runs.indexer.summaries()) if (summary.finishedMs === undefined) reannotate(keyText(summary));
  });
  return {
    objects,
    runs,
    async close() {
      stopChecks();
      await Promise.all([objects.close(), runs.informer.stop(), observer.stop()]);
    },
  };
}
