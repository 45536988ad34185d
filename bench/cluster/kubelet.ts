// Plays the kubelet and the executor on an API server that has no node: every pod ends at once.
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { ListWatch } from '@/controller/adapters/kubernetes/list-watch';
import { POD, type Pod, TASK_RESULT } from '@/controller/adapters/kubernetes/pod-kinds';
import { nodeIdOfPod } from '@/controller/adapters/runners/pod/identity';
import { silentLog } from '@/controller/base/log';
import { hasCode } from '@/lib/model/errors';
import { LABEL } from '@/lib/model/labels';
import type { Stored } from '@/lib/model/objects';
import type { Outputs } from '@/lib/model/template';

/** More would only lengthen the API server's queue, in which the controller waits too. */
const WORKERS = 8;

interface PlayedPods {
  readonly namespace?: string;
  readonly labelSelector: string;
  /** Without it, a pod succeeds and has no outputs. */
  readonly resultOf?: (pod: Stored<Pod>) => Outputs;
}

export async function playKubelet(
  client: KubeClient,
  { resultOf, ...filter }: PlayedPods,
): Promise<{ stop(): Promise<void> }> {
  const seen = new Set<string>();
  const lanes = Array.from({ length: WORKERS }, () => Promise.resolve());
  const put = (pod: Stored<Pod>): void => {
    if (seen.has(pod.metadata.uid)) return;
    seen.add(pod.metadata.uid);
    lanes.push((lanes.shift() ?? Promise.resolve()).then(() => finish(client, pod, resultOf?.(pod))).catch(unlessGone));
  };
  const sink = { listed: ({ items }: { items: Stored<Pod>[] }) => items.forEach(put), put, deleted() {} };
  const watch = new ListWatch(client, POD, sink, { ...filter, log: silentLog });
  await watch.start();
  return watch;
}

async function finish(client: KubeClient, { metadata, spec }: Stored<Pod>, result?: Outputs): Promise<void> {
  const { exitCode = '0', ...outputs } = result ?? {};
  const { namespace, ownerReferences, labels } = metadata;
  if (ownerReferences) {
    const reported = { ...labels, [LABEL.reportOutputsCompleted]: 'true' };
    await client.create(TASK_RESULT, {
      metadata: { namespace, name: nodeIdOfPod(metadata), ownerReferences, labels: reported },
      ...(result && { outputs }),
    });
  }
  const now = new Date().toISOString();
  const ended = ({ name, image }: Pod['spec']['containers'][number]): object => ({
    name,
    image,
    state: {
      terminated: {
        exitCode: name === 'main' ? Number(exitCode) : 0,
        reason: 'Completed',
        startedAt: now,
        finishedAt: now,
      },
    },
  });
  const status = {
    phase: exitCode === '0' ? 'Succeeded' : 'Failed',
    initContainerStatuses: spec.initContainers?.map(ended),
    containerStatuses: spec.containers.map(ended),
  };
  await client.patch(POD, metadata, { status }, { subresource: 'status' });
}

function unlessGone(error: unknown): void {
  if (!hasCode(error, 'NotFound')) console.error(`the played kubelet: ${String(error)}`);
}
