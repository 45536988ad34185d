// The volumes that we add to a step's pod. Each is left out unless a container mounts it.

import type { PodContainer, PodVolume } from '@/controller/adapters/kubernetes/pod-kinds';
import type { VolumeMount } from '@/lib/model/pod';
import { SCRIPT_DIR, SHARED_DIR, TOKEN_DIR } from '../layout';
import { INPUTS_VOLUME } from './transfers';

export const SHARED_MOUNT: VolumeMount = { name: 'var-run-argo', mountPath: SHARED_DIR };
export const SCRIPT_MOUNT: VolumeMount = { name: 'argo-staging', mountPath: SCRIPT_DIR };
export const SCRATCH_MOUNT: VolumeMount = { name: 'tmp-dir-argo', mountPath: '/tmp' };
export const IMAGE_MOUNT: VolumeMount = { name: 'headway-image', mountPath: '/var/run/headway', readOnly: true };
export const TOKEN_MOUNT: VolumeMount = { name: 'exec-sa-token', mountPath: TOKEN_DIR, readOnly: true };

/** What Kubernetes would have mounted in every container. */
const POD_TOKEN = {
  sources: [
    { serviceAccountToken: { path: 'token' } },
    { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
    { downwardAPI: { items: [{ path: 'namespace', fieldRef: { fieldPath: 'metadata.namespace' } }] } },
  ],
};

export function ourVolumes(
  containers: readonly PodContainer[],
  executor: PodContainer,
  tokenSecret: string | undefined,
): PodVolume[] {
  const mounted = new Set(containers.flatMap(({ volumeMounts }) => volumeMounts ?? []).map(({ name }) => name));
  const folders = [SHARED_MOUNT.name, SCRIPT_MOUNT.name, SCRATCH_MOUNT.name, INPUTS_VOLUME];
  return [
    ...folders.map((name) => ({ name, emptyDir: {} })),
    { name: IMAGE_MOUNT.name, image: { reference: executor.image ?? '', pullPolicy: executor.imagePullPolicy } },
    { name: TOKEN_MOUNT.name, ...(tokenSecret ? { secret: { secretName: tokenSecret } } : { projected: POD_TOKEN }) },
  ].filter(({ name }) => mounted.has(name));
}
