// Storage for text that does not fit in a Workflow. Chunks are written first, then the Workflow that points to them,
// and only then are unreferenced chunks deleted. A chunk's name holds the resourceVersion that its writer had read:
// once the Workflow is past that version, that writer can no longer commit a pointer to it.

import { randomBytes } from 'node:crypto';
import { sha256 } from '@/controller/base/digest';
import { ARGO_API_VERSION, defineKind } from '@/lib/model/kinds';
import type { KubeObject, ObjectKey, OwnerReference, StoredMeta } from '@/lib/model/objects';
import { type KubeClient, pathOf } from '../../kubernetes/client';
import { isNewer } from '../../kubernetes/list-watch';

const CHUNK_LENGTH = 768 * 1024;
const RUN_LABEL = 'headway.dev/run';
const METADATA_LIST = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

export const WORKFLOW_CHUNK = defineKind<KubeObject & { data: string }>('headway.dev/v1alpha1', 'WorkflowChunk');

/** One text, in the chunks `<prefix>-0` to `<prefix>-<count - 1>`. */
export interface ChunkRef {
  readonly prefix: string;
  readonly count: number;
}

/** A run that is yet to be created has neither uid nor version. */
type ChunkOwner = ObjectKey & Partial<Pick<StoredMeta, 'uid' | 'resourceVersion'>>;

export class Chunks {
  constructor(private readonly client: KubeClient) {}

  async write(owner: ChunkOwner, text: string): Promise<ChunkRef> {
    const prefix = `${digestOf(owner)}-${owner.resourceVersion || 0}-${randomBytes(4).toString('hex')}`;
    const segment = { prefix, count: Math.ceil(text.length / CHUNK_LENGTH) };
    const labels = { [RUN_LABEL]: digestOf(owner) };
    for (const [index, name] of namesOf([segment]).entries()) {
      const metadata = { namespace: owner.namespace, name, labels, ownerReferences: ownedBy(owner) };
      const data = text.slice(index * CHUNK_LENGTH, (index + 1) * CHUNK_LENGTH);
      await this.client.create(WORKFLOW_CHUNK, { metadata, data });
    }
    return segment;
  }

  /** `undefined` if a chunk is missing. */
  async read(owner: ChunkOwner, segment: ChunkRef): Promise<string | undefined> {
    const { namespace } = owner;
    let text = '';
    let isOwned = true;
    for (const name of namesOf([segment])) {
      const chunk = await this.client.get(WORKFLOW_CHUNK, { namespace, name });
      if (!chunk) return undefined;
      text += chunk.data;
      isOwned &&= Boolean(chunk.metadata.ownerReferences?.length);
    }
    // A restore leaves chunks with no owner, and they would outlive their run. That is no reason to fail a read.
    if (!isOwned) await this.adopt(owner, [segment]).catch(() => {});
    return text;
  }

  /** For chunks that were written before their Workflow existed. */
  async adopt(owner: ChunkOwner, segments: readonly ChunkRef[]): Promise<void> {
    const change = { metadata: { ownerReferences: ownedBy(owner) } };
    for (const name of namesOf(segments)) await this.client.patch(WORKFLOW_CHUNK, { ...owner, name }, change);
  }

  async remove({ namespace }: ObjectKey, segments: readonly ChunkRef[]): Promise<void> {
    for (const name of namesOf(segments)) await this.client.delete(WORKFLOW_CHUNK, { namespace, name });
  }

  /** `kept` is what the Workflow points to at the version in `owner`. */
  async collect(owner: StoredMeta, kept: readonly ChunkRef[]): Promise<void> {
    const { namespace } = owner;
    const { items } = await this.client.request<{ items: { metadata: StoredMeta }[] | null }>({
      path: pathOf(WORKFLOW_CHUNK, { namespace }),
      query: { labelSelector: `${RUN_LABEL}=${digestOf(owner)}` },
      headers: { Accept: METADATA_LIST },
    });
    const keptNames = new Set(namesOf(kept));
    for (const { name } of (items ?? []).map(({ metadata }) => metadata)) {
      const isPast = isNewer(owner.resourceVersion, name.split('-')[1] ?? '');
      if (isPast && !keptNames.has(name)) await this.client.delete(WORKFLOW_CHUNK, { namespace, name });
    }
  }
}

/** A Workflow's name may be too long for a label. */
function digestOf({ name }: ObjectKey): string {
  return sha256(name, 20);
}

function namesOf(segments: readonly ChunkRef[]): string[] {
  return segments.flatMap(({ prefix, count }) => Array.from({ length: count }, (_, index) => `${prefix}-${index}`));
}

function ownedBy({ name, uid }: ChunkOwner): OwnerReference[] | undefined {
  return uid ? [{ apiVersion: ARGO_API_VERSION, kind: 'Workflow', name, uid }] : undefined;
}
