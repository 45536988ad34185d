import type { ArtifactAccess, Bucket, OpenStore, Remote } from '@/controller/ports/artifact-store';
import { isKeyOnly, type StoreName, type StoreRef } from '@/lib/model/artifact-location';
import { HeadwayError } from '@/lib/model/errors';
import { folderBucket } from './folder';

/** Each is loaded when it is first used, so that start-up time and memory do not grow with their number. */
const DRIVERS: Partial<Record<StoreName, () => Promise<{ open: OpenStore }>>> = {
  s3: () => import('./s3'),
  gcs: () => import('./gcs'),
  azure: () => import('./azure'),
  oss: () => import('./oss'),
  artifactory: () => import('./artifactory'),
  http: () => import('./http'),
  git: () => import('./git'),
  raw: () => import('./raw'),
};

export function hasDriver(name: StoreName): boolean {
  return name in DRIVERS;
}

export async function openStore(store: StoreRef, access: ArtifactAccess): Promise<Bucket | Remote> {
  if (isKeyOnly(store)) {
    if (access.folder) return folderBucket(access.folder);
    throw new HeadwayError('Invalid', 'there is nowhere to keep artifacts: configure an artifactRepository');
  }
  const driver = await DRIVERS[store.name]?.();
  if (!driver) throw new HeadwayError('Unsupported', `${store.name} artifacts are not supported`);
  return driver.open(store.settings as never, access);
}
