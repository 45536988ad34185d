// How artifacts get between the step's container and the helper's, which share nothing but volumes.

import { posix } from 'node:path';
import { type ArtifactPlan, withShortLocation } from '@/controller/adapters/artifacts/locations';
import { isWithin } from '@/controller/adapters/executor/files';
import type { PodContainer } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Step } from '@/controller/ports/runner';
import { type ArtifactRepository, collectionStrategyOf } from '@/lib/model/artifact';
import type { VolumeMount } from '@/lib/model/pod';
import type { Transfer } from '../helper/job';
import { SHARED_DIR } from '../layout';
import type { Copy } from '../shim-protocol';

export const INPUTS_VOLUME = 'input-artifacts';
const INPUTS_DIR = '/argo/inputs/artifacts';
/** Under this, the helper sees the main container's volumes. */
export const MIRROR_DIR = '/mainctrfs';

export interface Loading {
  readonly transfers: readonly Transfer[];
  readonly helperMounts: readonly VolumeMount[];
  readonly mainMounts: readonly VolumeMount[];
}

export interface Saving {
  readonly transfers: readonly Transfer[];
  readonly helperMounts: readonly VolumeMount[];
  /** For the shim to make, of what the helper cannot see or may not read. */
  readonly copies: readonly Copy[];
}

/** An input that falls on one of the step's volumes is written there; any other is mounted by itself. */
export function planLoading({ inputs }: ArtifactPlan, main: PodContainer | undefined): Loading {
  const placed = inputs.map((artifact, index) => {
    const path = posix.resolve(main?.workingDir ?? '/', artifact.path ?? '');
    if (isOnVolume(path, main)) return { artifact, root: MIRROR_DIR, file: MIRROR_DIR + path, mounts: [] };
    const mount = { name: INPUTS_VOLUME, mountPath: path, subPath: String(index) };
    return { artifact, root: INPUTS_DIR, file: `${INPUTS_DIR}/${index}`, mounts: [mount] };
  });
  const transfers = placed.map(({ artifact, root, file }) => ({ artifact, root, file }));
  const own = inputs.length > 0 ? [{ name: INPUTS_VOLUME, mountPath: INPUTS_DIR }] : [];
  return {
    transfers,
    helperMounts: [...own, ...mirrorsFor(transfers, main).map((mount) => ({ ...mount, readOnly: undefined }))],
    mainMounts: placed.flatMap(({ mounts }) => mounts),
  };
}

export function planSaving(
  { attempt, workflow }: Step,
  { outputs, logs }: ArtifactPlan,
  repository: ArtifactRepository,
  main: PodContainer | undefined,
): Saving {
  const placed = outputs.map((artifact, index) => {
    const path = posix.normalize(artifact.path ?? '').replace(/(.)\/$/, '$1');
    // An archive holds the file under its own name.
    const to = `${SHARED_DIR}/outputs/${index}/${posix.basename(posix.resolve('/', path)) || 'root'}`;
    const onVolume = isOnVolume(path, main);
    const place = onVolume ? { root: MIRROR_DIR, file: MIRROR_DIR + path } : { root: SHARED_DIR, file: to };
    return { transfer: { artifact, ...place, copy: to }, copy: { from: path, to, onVolume } };
  });
  const transfers = [
    ...placed.map(({ transfer }) => transfer),
    ...[...logs].map(([container, artifact]) => ({
      artifact,
      root: SHARED_DIR,
      file: `${SHARED_DIR}/ctr/${container}/combined`,
    })),
  ].map((transfer) => ({
    ...transfer,
    reported: withShortLocation(transfer.artifact, repository),
    receiptFor: collectionStrategyOf(transfer.artifact, workflow)?.startsWith('OnWorkflow')
      ? attempt.run.uid
      : undefined,
  }));
  return { transfers, helperMounts: mirrorsFor(transfers, main), copies: placed.map(({ copy }) => copy) };
}

function isOnVolume(path: string, main: PodContainer | undefined): boolean {
  return main?.volumeMounts?.some(({ mountPath }) => isWithin(posix.resolve('/', mountPath), path)) ?? false;
}

function mirrorsFor(transfers: readonly Transfer[], main: PodContainer | undefined): VolumeMount[] {
  if (!transfers.some(({ root }) => root === MIRROR_DIR)) return [];
  return (main?.volumeMounts ?? []).map((mount) => ({ ...mount, mountPath: posix.join(MIRROR_DIR, mount.mountPath) }));
}
