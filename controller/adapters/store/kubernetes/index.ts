import type { Log } from '@/controller/base/log';
import type { Store } from '@/controller/ports/store';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import type { Kind } from '@/lib/model/kinds';
import { type KubeClient, pathOf } from '../../kubernetes/client';
import { WORKFLOW } from '../../kubernetes/kinds';
import { WORKFLOW_CHUNK } from './chunks';
import type { OffloadedNodes } from './codec';
import { EventRecorder } from './events';
import { HeadwayCodec } from './headway-codec';
import { KubeObjectStore } from './objects';
import { KubeRunStore, type RunStoreOptions } from './runs';
import type { WatchScope } from './scope';

export interface KubeStoreOptions extends Pick<RunStoreOptions, 'beforeDelete'> {
  readonly scope: WatchScope;
  readonly log: Log;
  readonly argo?: OffloadedNodes;
  /** Whether nodes get Kubernetes events, as runs always do. */
  readonly nodeEvents?: boolean;
  readonly workflowEvents?: boolean;
}

export interface KubeStore extends Store {
  /** For a new leader, which must know every lock that is held before it grants one. */
  catchUp(): Promise<void>;
}

/** The store of cluster mode. It resolves once every run has been read, and leaves the client open when it closes. */
export async function openKubeStore(client: KubeClient, options: KubeStoreOptions): Promise<KubeStore> {
  const { scope, log, beforeDelete, nodeEvents = true, workflowEvents = true } = options;
  await checkCrdsInstalled(client, scope, [WORKFLOW, WORKFLOW_CHUNK]);
  const events = new EventRecorder(client, { log, nodeEvents, workflowEvents });
  const objects = new KubeObjectStore(client, scope, log);
  const runs = new KubeRunStore(new HeadwayCodec(client, log, options.argo), {
    client,
    scope,
    log,
    beforeDelete,
    onWritten: (patch) => events.record(patch),
  });
  await runs.informer.start();
  return {
    objects,
    runs,
    catchUp: () => runs.informer.catchUp(),
    async close() {
      events.close();
      await Promise.all([objects.close(), runs.informer.stop()]);
    },
  };
}

/** Reports a missing CRD or permission at startup, not when the first large run needs it. */
export async function checkCrdsInstalled(
  client: KubeClient,
  { namespace }: WatchScope,
  kinds: readonly Kind[],
): Promise<void> {
  for (const kind of kinds) {
    try {
      await client.request({ path: pathOf(kind, { namespace }), query: { limit: 1 } });
    } catch (error) {
      if (hasCode(error, 'Unavailable')) continue;
      if (!hasCode(error, 'NotFound')) throw error;
      throw new HeadwayError('NotFound', `the cluster has no ${kind.kind} CRD: apply deploy/crds/${kind.plural}.yaml`);
    }
  }
}
