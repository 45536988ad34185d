// A claim's files are a folder under the data folder, which a step may also use with no claim object.
import { existsSync } from 'node:fs';
import type { Log } from '@/controller/base/log';
import type { ObjectStore } from '@/controller/ports/store';
import { messageOf } from '@/lib/model/json';
import type { KubeObject } from '@/lib/model/objects';
import { removeTree } from '../../../executor/remove-tree';
import { VOLUME_CLAIM } from '../../../kubernetes/pod-kinds';
import type { FolderLayout } from '../layout';

/** Set on a claim that was created with no folder there yet. Any other claim's files are not ours to delete. */
const OWNS_FOLDER = 'headway.dev/owns-folder';

export function asNewClaim(claim: KubeObject, layout: FolderLayout): KubeObject & { status: object } {
  const { namespace = '', name = '', annotations } = claim.metadata;
  const owns = String(!existsSync(layout.volume(namespace, name)));
  return {
    ...claim,
    metadata: { ...claim.metadata, annotations: { ...annotations, [OWNS_FOLDER]: owns } },
    status: { phase: 'Bound' },
  };
}

export async function removeDeletedClaims(objects: ObjectStore, layout: FolderLayout, log: Log): Promise<void> {
  await objects.watch(VOLUME_CLAIM, ({ type, object: { metadata } }) => {
    if (type !== 'deleted' || metadata.annotations?.[OWNS_FOLDER] !== 'true') return;
    removeTree(layout.volume(metadata.namespace, metadata.name)).catch((error) =>
      log.warn({ claim: metadata.name, error: messageOf(error) }, "a deleted claim's files could not be removed"),
    );
  });
}
