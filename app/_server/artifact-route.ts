// A step wrote these bytes and names, so a browser is never let to take them for a page of ours.
import type { ArtifactAddress } from '@/controller/api/service/argo/artifacts';
import { escapeHtml } from '@/lib/api/html';
import { type Route, route } from './route';
import { streamReply } from './stream';

export interface ArtifactParams {
  readonly nodeId: string;
  readonly artifactName: string;
}

/** For Argo's routes that name a run by its namespace and name, or by its uid, and one of a node's artifacts. */
export function plainArtifactRoute(side: ArtifactAddress['side']): Route<ArtifactParams & ArtifactAddress['run']> {
  return artifactRoute(({ nodeId, artifactName, ...run }) => ({ run, nodeId, artifactName, side }));
}

export function artifactRoute<Params>(addressOf: (params: Params) => ArtifactAddress): Route<Params> {
  return route<Params>(async ({ api, params, request }) => {
    const download = await api.downloadArtifact(addressOf(params), request.signal);
    if (download.kind === 'folder') return folderReply(request, download.files);
    const headers = {
      'content-type': 'application/octet-stream',
      'content-disposition': attachment(download.name),
      ...(download.size !== undefined && { 'content-length': String(download.size) }),
    };
    return streamReply(request, async () => download.chunks, { headers, item: (chunk) => chunk });
  });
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
