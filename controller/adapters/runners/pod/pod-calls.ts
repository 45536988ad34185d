// Calls about one pod. Each write names the pod's uid, because a later attempt's pod has the same name.
import type { Attempt } from '@/controller/ports/runner';
import { hasCode } from '@/lib/model/errors';
import { LABEL } from '@/lib/model/labels';
import type { ObjectKey, Stored, StringMap } from '@/lib/model/objects';
import { type KubeClient, METADATA_ONLY, PATCH_TYPES, pathOf, type Selection } from '../../kubernetes/client';
import { POD, type Pod, TASK_RESULT, type TaskResult } from '../../kubernetes/pod-kinds';
import { belongsTo, FINALIZER, resultKeyOf } from './identity';

/** Argo's controller has a finalizer to the same end, which nobody else would take off a pod that we adopt. */
const RESULT_FINALIZERS = [FINALIZER, 'workflows.argoproj.io/status'];

export async function deletePod(client: KubeClient, pod: ObjectKey & { uid: string }): Promise<void> {
  await client.delete(POD, pod, { uid: pod.uid }).catch(unlessReplaced);
}

/** Takes the finalizer off, and the pod out of our watch. */
export async function letGo(client: KubeClient, pod: Stored<Pod>, labels: StringMap = {}): Promise<void> {
  await patchPod(client, pod, {
    labels: { ...labels, [LABEL.completed]: 'true' },
    '$deleteFromPrimitiveList/finalizers': RESULT_FINALIZERS,
  });
}

/** By a list, since Argo's own role has no right to get one. */
export async function findResult(
  client: KubeClient,
  attempt: Attempt,
  knownToExist: boolean,
): Promise<Stored<TaskResult> | undefined> {
  const { namespace, name } = resultKeyOf(attempt);
  const { items } = await client.list(TASK_RESULT, { namespace, fieldSelector: `metadata.name=${name}` });
  return items.find(({ metadata }) => belongsTo(metadata, attempt, knownToExist));
}

/** By selector, since that is the only kind of deletion that Argo's own role allows. */
export async function deleteResults(client: KubeClient, { namespace, ...query }: Selection): Promise<void> {
  await client.request({ method: 'DELETE', path: pathOf(TASK_RESULT, { namespace }), query });
}

export async function patchPod(client: KubeClient, pod: Stored<Pod>, metadata: object, spec?: object): Promise<void> {
  const body = { metadata: { ...metadata, uid: pod.metadata.uid }, spec };
  const headers = { 'Content-Type': PATCH_TYPES.strategic, Accept: METADATA_ONLY };
  await client.request({ method: 'PATCH', path: pathOf(POD, pod.metadata), body, headers }).catch(unlessReplaced);
}

function unlessReplaced(error: unknown): void {
  if (hasCode(error, 'NotFound') || (hasCode(error, 'Conflict') && /\bUID\b|metadata\.uid/.test(error.message))) return;
  throw error;
}
