import { posix } from 'node:path';
import type { Content } from '@/controller/ports/artifact-store';
import type { Artifact } from '@/lib/model/artifact';
import { storeOf } from '@/lib/model/artifact-location';
import { HeadwayError } from '@/lib/model/errors';
import type { RunKey } from '@/lib/model/objects';
import type { Context } from '../context';
import { parseRequest } from '../request';
import { findNode, getVisibleRun, NODE_SCHEMA } from '../visible-run';
import { archivedRun } from './archived-run';

export interface ArtifactAddress {
  readonly run: RunKey | { readonly uid: string };
  readonly nodeId: string;
  /** Names an attempt from before a retry. */
  readonly epoch?: string;
  readonly side: 'inputs' | 'outputs';
  readonly artifactName: string;
  /** Inside an artifact that is a folder. */
  readonly path?: string;
  /** A folder is then given as a tarball, and not as a list. */
  readonly packsFolder?: boolean;
}

export type Download =
  | { readonly kind: 'file'; readonly name: string; readonly size?: number; readonly chunks: AsyncIterable<Uint8Array> }
  | { readonly kind: 'folder'; readonly files: readonly string[] };

/** As it is stored: what a step's output was packed into stays packed. */
export async function downloadArtifact(
  context: Context,
  address: ArtifactAddress,
  signal: AbortSignal,
): Promise<Download> {
  const { run: named, nodeId, side, artifactName, path } = address;
  const run = await ('name' in named ? getVisibleRun(context, named) : archivedRun(context, named.uid));
  const node = await findNode(context, run, parseRequest(NODE_SCHEMA, address));
  const artifact = node[side]?.artifacts?.find(({ name }) => name === artifactName);
  if (!artifact)
    throw new HeadwayError('NotFound', `the node "${nodeId}" has no artifact "${artifactName}" in its ${side}`);
  const content = await context.artifacts.open(run, artifact, { path, signal });
  if (content.kind === 'folder') {
    if (!address.packsFolder) return content;
    const folder = posix.basename(path || artifact.name);
    const open = (file: string): Promise<Content> =>
      context.artifacts.open(run, artifact, { path: posix.join(path ?? '', file), signal });
    const { packStoredFolder } = await import('@/controller/adapters/artifacts/archive/tar');
    return { kind: 'file', name: `${folder}.tgz`, chunks: packStoredFolder(folder, content.files, open) };
  }
  const close = (): unknown => content.stream.destroy();
  if (signal.aborted) close();
  else signal.addEventListener('abort', close, { once: true });
  return { kind: 'file', name: fileName(artifact, path), size: content.size, chunks: content.stream };
}

function fileName(artifact: Artifact, path: string | undefined): string {
  const store = storeOf(artifact);
  return posix.basename(path || (store?.fields.bucket && store.address) || artifact.name);
}
