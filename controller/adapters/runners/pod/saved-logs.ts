// A pod's logs go with the pod, so Headway saves them before it deletes one.

import pLimit from 'p-limit';
import { sleep, systemClock } from '@/controller/base/clock';
import { sha256 } from '@/controller/base/digest';
import type { LogArchive } from '@/controller/ports/logs';
import { type Attempt, attemptKey, type RunId } from '@/controller/ports/runner';
import { hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { LABEL } from '@/lib/model/labels';
import type { ObjectKey, Stored } from '@/lib/model/objects';
import { type KubeClient, pathOf } from '../../kubernetes/client';
import { containerNamesOf, POD, type Pod } from '../../kubernetes/pod-kinds';
import { linesOf } from '../../kubernetes/transport';
import { WORKFLOW_CHUNK } from '../../store/kubernetes/chunks';
import { pack, unpack } from '../../store/kubernetes/packing';
import { isOver, statusOf } from './assess/container-facts';
import type { PodContext } from './context';
import { attemptOf, ownerKindOf, runOf, WORKFLOW_OWNER } from './identity';
import { deletePod } from './pod-calls';

const KUBELET_TIMEOUT_MS = 10_000;
const POLL_MS = 300;
const READ_TRIES = 3;
const PODS_AT_ONCE = 8;

type SaveContext = Pick<PodContext, 'client' | 'logArchive' | 'log'>;

export interface SavedLog {
  readonly container: string;
  /** Each begins with its time, as the kubelet gives it. */
  readonly lines: readonly string[];
  /** Its beginning is missing. Only a log in a WorkflowChunk can be. */
  readonly isCut?: boolean;
}

/** Rejects, and leaves the pod, while its logs cannot be stored. */
export async function saveAndDeletePod(context: SaveContext, key: ObjectKey & { uid: string }): Promise<void> {
  const pod = await context.client.get(POD, key);
  if (pod?.metadata.uid !== key.uid) return;
  await saveLogs(context, pod);
  await deletePod(context.client, key);
}

/** For a run whose deletion will take its pods along. */
export async function saveRunLogs(context: SaveContext, { namespace, name, uid }: RunId): Promise<void> {
  const { items } = await context.client.list(POD, { namespace, labelSelector: `${LABEL.workflow}=${name}` });
  const own = items.filter(({ metadata }) => runOf(metadata)?.uid === uid);
  await pLimit(PODS_AT_ONCE).map(own, (pod) => saveLogs(context, pod));
}

export async function saveLogs(context: SaveContext, pod: Stored<Pod>): Promise<void> {
  const { client, logArchive } = context;
  const attempt = ownerKindOf(pod.metadata) === WORKFLOW_OWNER.kind && attemptOf(pod.metadata);
  if (!attempt || !logArchive) return;
  const names = containerNamesOf(pod);
  await untilKubeletKnows(client, pod, names);
  const logs = await Promise.all(names.map((name) => readLog(context, pod, name)));
  await logArchive.put(attempt, await pack(logs.flat()));
}

/** Format 1 kept the end of a retried pod's log in a WorkflowChunk. Argo's cluster may not know that kind. */
export async function readSavedLogs(attempt: Attempt, archive?: LogArchive, chunks?: KubeClient): Promise<SavedLog[]> {
  const name = `log-${sha256(attemptKey(attempt), 32)}`;
  const packed =
    (await archive?.get(attempt)) ??
    (await chunks?.get(WORKFLOW_CHUNK, { namespace: attempt.run.namespace, name }))?.data;
  return packed ? unpack<SavedLog[]>(packed) : [];
}

/** A step can end before the kubelet has seen it start, and until then the kubelet refuses to show its log. */
export async function untilKubeletKnows(
  client: KubeClient,
  pod: Stored<Pod>,
  containers: readonly string[],
  signal?: AbortSignal,
): Promise<Stored<Pod>> {
  let seen = pod;
  const isLagging = (): boolean =>
    seen.spec.nodeName !== undefined && !isOver(seen) && !containers.every((name) => hasLog(seen, name));
  for (let waitedMs = 0; isLagging() && waitedMs < KUBELET_TIMEOUT_MS; waitedMs += POLL_MS) {
    await sleep(systemClock, POLL_MS, signal);
    const next = await client.get(POD, pod.metadata);
    if (next?.metadata.uid !== pod.metadata.uid) break;
    seen = next;
  }
  return seen;
}

export function hasLog(pod: Pod, container: string): boolean {
  const { running, terminated } = statusOf(pod, container)?.state ?? {};
  return Boolean(running ?? terminated);
}

/** An unresponsive node may never come back, so it does not hold up a retry or a deletion for long. */
async function readLog({ client, log }: SaveContext, pod: Stored<Pod>, container: string): Promise<SavedLog[]> {
  const request = { path: pathOf(POD, pod.metadata, 'log'), query: { container, timestamps: true } };
  for (let tries = 1; ; tries += 1) {
    try {
      const batches = [];
      for await (const batch of linesOf(await client.stream({ ...request, silenceMs: KUBELET_TIMEOUT_MS })))
        batches.push(batch);
      return [{ container, lines: batches.flat() }];
    } catch (error) {
      // The container never started, or has gone with its node.
      if (hasCode(error, 'Invalid', 'NotFound')) return [];
      if (tries === READ_TRIES) {
        log.warn(
          { pod: pod.metadata.name, container, error: messageOf(error) },
          'a log could not be read, and is lost',
        );
        return [];
      }
      await sleep(systemClock, POLL_MS * tries);
    }
  }
}
