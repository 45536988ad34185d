// A retry reuses a pod's name and its key in the archive, so the end of the earlier attempt's log is kept in a chunk.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Attempt } from '@/controller/ports/runner';
import { hasCode } from '@/lib/model/errors';
import type { ObjectKey, Stored } from '@/lib/model/objects';
import { type KubeClient, pathOf } from '../../kubernetes/client';
import { containerNamesOf, POD, type Pod } from '../../kubernetes/pod-kinds';
import { linesOf } from '../../kubernetes/transport';
import { WORKFLOW_CHUNK } from '../../store/kubernetes/chunks';
import { pack, unpack } from '../../store/kubernetes/packing';
import { isOver } from './assess/evidence';
import { attemptOf } from './identity';
import { unlessItExists } from './run-objects';

/** Of all of a pod's containers together. It keeps a chunk well below etcd's limit, whatever the text. */
const KEPT_CHARACTERS = 200_000;
/** A retry is held up for no longer by a kubelet that does not answer. */
const PATIENCE_MS = 10_000;
const POLL_MS = 300;

export interface KeptLog {
  readonly container: string;
  /** Each begins with its time, as the kubelet gives it. */
  readonly lines: readonly string[];
  readonly isCut: boolean;
}

export async function keepLogs(client: KubeClient, pod: Stored<Pod>): Promise<void> {
  const attempt = attemptOf(pod.metadata);
  if (!attempt) return;
  await untilKubeletKnows(client, pod);
  const names = containerNamesOf(pod);
  const logs = await Promise.all(names.map((name) => tailOf(client, pod, name, KEPT_CHARACTERS / names.length)));
  const ownerReferences = pod.metadata.ownerReferences?.map(({ apiVersion, kind, name, uid }) => ({
    apiVersion,
    kind,
    name,
    uid,
  }));
  const metadata = { ...chunkKeyOf(attempt), ownerReferences };
  await client.create(WORKFLOW_CHUNK, { metadata, data: await pack(logs) }).catch(unlessItExists);
}

export async function readKeptLogs(client: KubeClient, attempt: Attempt): Promise<KeptLog[]> {
  const chunk = await client.get(WORKFLOW_CHUNK, chunkKeyOf(attempt));
  return chunk ? unpack<KeptLog[]>(chunk.data) : [];
}

/** A step can end before the kubelet has seen it start, and until then the kubelet refuses to show its log. */
async function untilKubeletKnows(client: KubeClient, pod: Stored<Pod>): Promise<void> {
  const isLagging = (seen?: Pod): boolean =>
    seen?.spec.nodeName !== undefined && seen.status?.phase !== 'Running' && !isOver(seen);
  const untilMs = performance.now() + PATIENCE_MS;
  for (let seen: Pod | undefined = pod; isLagging(seen) && performance.now() < untilMs; ) {
    await sleep(POLL_MS);
    seen = await client.get(POD, pod.metadata);
  }
}

function chunkKeyOf({ run, nodeId, epoch }: Attempt): ObjectKey {
  const digest = createHash('sha256').update(`${run.uid}/${nodeId}/${epoch}`).digest('hex').slice(0, 32);
  return { namespace: run.namespace, name: `log-${digest}` };
}

async function tailOf(client: KubeClient, pod: Stored<Pod>, container: string, room: number): Promise<KeptLog> {
  const request = { path: pathOf(POD, pod.metadata, 'log'), query: { container, timestamps: true } };
  let [text, isCut] = ['', false];
  try {
    for await (const batch of linesOf(await client.stream({ ...request, silenceMs: PATIENCE_MS }))) {
      text += `${batch.join('\n')}\n`;
      isCut ||= text.length > room;
      text = text.slice(-room);
    }
  } catch (error) {
    // The container never started, or has gone with its node.
    if (!hasCode(error, 'Invalid', 'NotFound')) throw error;
  }
  const lines = text.split('\n').slice(0, -1);
  return { container, lines: isCut && lines.length > 1 ? lines.slice(1) : lines, isCut };
}
