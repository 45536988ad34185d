// A step wrote these bytes and names, so a browser must never take them for one of our pages.

import { escapeHtml } from '@/lib/api/html';
import { HeadwayError } from '@/lib/model/errors';
import { type ArtifactAddress, downloadArtifact } from '../service/argo/artifacts';
import { isSet } from '../service/request';
import { GET, type Route, type RouteCall } from './route';
import { streamReply } from './stream';

const FILES = '/artifact-files/:namespace/:collection/:id/:nodeId/:side/:artifactName';

type ArtifactParams = Pick<ArtifactAddress, 'nodeId' | 'artifactName' | 'path'>;

export const ARTIFACT_ROUTES: readonly Route[] = [
  GET('/artifacts/:namespace/:name/:nodeId/:artifactName', wholeArtifact('outputs')),
  GET('/artifacts-by-uid/:uid/:nodeId/:artifactName', wholeArtifact('outputs')),
  GET('/input-artifacts/:namespace/:name/:nodeId/:artifactName', wholeArtifact('inputs')),
  GET('/input-artifacts-by-uid/:uid/:nodeId/:artifactName', wholeArtifact('inputs')),
  GET(FILES, artifactFile),
  GET(`${FILES}/:path{.+}`, artifactFile),
];

function wholeArtifact(
  side: ArtifactAddress['side'],
): (route: RouteCall<ArtifactParams & ArtifactAddress['run']>) => Promise<object> {
  return (route) => {
    const { nodeId, artifactName, ...run } = route.params;
    return artifactReply(route, { run, nodeId, artifactName, side });
  };
}

function artifactFile(
  route: RouteCall<ArtifactParams & Record<'namespace' | 'collection' | 'id' | 'side', string>>,
): Promise<object> {
  const { namespace, collection, id, side, ...artifact } = route.params;
  if (side !== 'inputs' && side !== 'outputs') {
    throw new HeadwayError('Invalid', `"${side}" is neither inputs nor outputs`);
  }
  if (collection !== 'workflows' && collection !== 'archived-workflows') {
    throw new HeadwayError('Invalid', `"${collection}" is neither workflows nor archived-workflows`);
  }
  const run = collection === 'workflows' ? { namespace, name: id, uid: route.query.uid } : { uid: id };
  return artifactReply(route, { ...artifact, side, run, epoch: route.query.epoch });
}

async function artifactReply(route: RouteCall, address: ArtifactAddress): Promise<object> {
  const download = await route.call(
    downloadArtifact,
    { ...address, packsFolder: isSet(route.query, 'archive') },
    route.signal,
  );
  if (download.kind === 'folder') return folderReply(route.request, download.files);
  const headers = {
    'content-type': 'application/octet-stream',
    'content-disposition': attachment(download.name),
    ...(download.size !== undefined && { 'content-length': String(download.size) }),
  };
  return streamReply(route, async () => download.chunks, { headers, item: (chunk) => chunk });
}

function attachment(name: string): string {
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (each) => `%${each.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${name.replace(/[^\w.-]/g, '_')}"; filename*=UTF-8''${encoded}`;
}

function folderReply({ url, headers }: Request, files: readonly string[]): Response | object {
  if (!headers.get('accept')?.includes('text/html')) return { files };
  // Relative, so that they hold under any base path.
  const folder = new URL(url).pathname.split('/').at(-1) || '.';
  const item = (file: string): string => {
    const link = `./${folder}/${file.split('/').map(encodeURIComponent).join('/')}`;
    return `<li><a href="${escapeHtml(link)}">${escapeHtml(file)}</a></li>`;
  };
  const page = `<!doctype html><html lang="en"><title>Files</title><ul>${files.map(item).join('\n')}</ul></html>`;
  return new Response(page, { headers: { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' } });
}
