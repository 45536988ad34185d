import { every, systemClock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import type { Store } from '@/controller/ports/store';
import { keyText } from '@/lib/model/objects';
import type { KubeClient } from '../../kubernetes/client';
import { WORKFLOW } from '../../kubernetes/kinds';
import { checkServed } from '../kubernetes';
import { changeBetween } from '../kubernetes/changes';
import { KubeObjectStore } from '../kubernetes/objects';
import { KubeRunStore, type RunStoreOptions } from '../kubernetes/runs';
import type { WatchScope } from '../kubernetes/scope';
import { ArgoForm } from './argo-form';
import { Observer } from './observer';

/** Being stuck is the absence of events, so every open run is looked at this many times in each grace period. */
const ROUNDS_PER_GRACE = 12;

export interface AttachOptions extends Pick<RunStoreOptions, 'beforeDelete'> {
  readonly scope: WatchScope;
  readonly log: Log;
  /** How long a run must stand still before it counts as stuck. */
  readonly graceMs: number;
}

/** The store of attach mode. It leaves the client open when it closes. */
export async function openAttachStore(
  client: KubeClient,
  { scope, log, graceMs, beforeDelete }: AttachOptions,
): Promise<Store> {
  await checkServed(client, scope, [WORKFLOW]);
  const observer = new Observer(client, { namespace: scope.namespace, log, graceMs, onChange: revise });
  const objects = new KubeObjectStore(client, scope, log);
  const runs = new KubeRunStore(new ArgoForm(client, observer), { client, scope, log, beforeDelete });

  function revise(key: string): void {
    const run = runs.known.get(key)?.run;
    const annotated = run && observer.annotate(run);
    if (run && annotated && annotated !== run) runs.known.record(changeBetween(run, annotated), undefined);
  }

  runs.watch(({ type, run }) => type === 'deleted' && observer.forget(keyText(run.metadata)));
  await observer.start();
  await runs.mirror.start();
  const stopRounds = every(systemClock, graceMs / ROUNDS_PER_GRACE, () => {
    for (const summary of runs.known.summaries()) if (summary.finishedMs === undefined) revise(keyText(summary));
  });
  return {
    objects,
    runs,
    async close() {
      stopRounds();
      await Promise.all([objects.close(), runs.mirror.stop(), observer.stop()]);
    },
  };
}
