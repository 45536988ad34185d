// The labels that tie a pod or a result to its attempt. Argo's carry no run uid and no epoch: their owner stands for the first.

import type { Attempt, RunId, Step } from '@/controller/ports/runner';
import { ARGO_API_VERSION } from '@/lib/model/kinds';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import type { ObjectKey, ObjectMeta, OwnerReference, StoredMeta, StringMap } from '@/lib/model/objects';

export const POD_LABEL = {
  runUid: 'headway.dev/run-uid',
  epoch: 'headway.dev/epoch',
  /** When a finished pod is to be deleted, in milliseconds since 1970. */
  collectAt: 'headway.dev/collect-at',
} as const;

export const POD_ANNOTATION = {
  /** What `podGC` says of this pod by itself, as `<strategy>/<delay in ms>`. */
  collect: 'headway.dev/collect',
  /** On a result: each container's state, as the shim knows it. */
  containers: 'headway.dev/containers',
  defaultContainer: 'kubectl.kubernetes.io/default-container',
} as const;

/** Keeps a pod until its result is stored. */
export const FINALIZER = 'headway.dev/result';
export const WORKFLOW_OWNER = { apiVersion: ARGO_API_VERSION, kind: 'Workflow' };

export function ownerReferenceOf({ attempt: { run }, owner = WORKFLOW_OWNER }: Step): OwnerReference {
  return { ...owner, name: run.name, uid: run.uid };
}

export function epochLabels({ run, epoch }: Pick<Attempt, 'run' | 'epoch'>, instanceId: string | undefined): StringMap {
  return {
    [LABEL.workflow]: run.name,
    [POD_LABEL.runUid]: run.uid,
    [POD_LABEL.epoch]: String(epoch),
    ...(instanceId && { [LABEL.instanceId]: instanceId }),
  };
}

export function instanceSelector(instanceId: string | undefined): string {
  return `${LABEL.workflow},${instanceId ? `${LABEL.instanceId}=${instanceId}` : `!${LABEL.instanceId}`}`;
}

function ownerOf({ ownerReferences, labels }: ObjectMeta): OwnerReference | undefined {
  return ownerReferences?.find(({ name }) => name === labels?.[LABEL.workflow]);
}

export function ownerKindOf(metadata: ObjectMeta): string {
  return ownerOf(metadata)?.kind ?? WORKFLOW_OWNER.kind;
}

export function runOf(metadata: ObjectMeta): RunId | undefined {
  const name = metadata.labels?.[LABEL.workflow];
  const uid = metadata.labels?.[POD_LABEL.runUid] ?? ownerOf(metadata)?.uid;
  return name && uid ? { namespace: metadata.namespace ?? '', name, uid } : undefined;
}

function epochOf({ labels }: ObjectMeta): number | undefined {
  const epoch = labels?.[POD_LABEL.epoch];
  return epoch === undefined ? undefined : Number(epoch);
}

export function nodeIdOfPod(pod: StoredMeta): string {
  return pod.annotations?.[ANNOTATION.nodeId] ?? pod.name;
}

export function attemptOf(pod: StoredMeta): Attempt | undefined {
  const run = runOf(pod);
  return run && { run, nodeId: nodeIdOfPod(pod), epoch: epochOf(pod) ?? 0, podName: pod.name };
}

/** What Argo made is taken for a later epoch's only when that attempt is known to exist. */
export function belongsTo(metadata: ObjectMeta, attempt: Attempt, knownToExist: boolean): boolean {
  if (runOf(metadata)?.uid !== attempt.run.uid) return false;
  return (epochOf(metadata) ?? (knownToExist ? attempt.epoch : 0)) === attempt.epoch;
}

/** Of an earlier epoch, or of a deleted run that had the same name. */
export function precedes(metadata: ObjectMeta, attempt: Attempt, ownerKind: string): boolean {
  const run = runOf(metadata);
  if (run?.name !== attempt.run.name || ownerKindOf(metadata) !== ownerKind) return false;
  return run.uid !== attempt.run.uid || (epochOf(metadata) ?? 0) < attempt.epoch;
}

export function podKeyOf({ run, podName }: Attempt): ObjectKey {
  return { namespace: run.namespace, name: podName };
}

export function resultKeyOf({ run, nodeId }: Attempt): ObjectKey {
  return { namespace: run.namespace, name: nodeId };
}
