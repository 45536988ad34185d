// Stores that have no emulator, as their makers' documents describe them.
import { createHash, createHmac } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { serve } from './server';

const digest = (algorithm: string, bytes: Buffer, encoding: 'hex' | 'base64'): string =>
  createHash(algorithm).update(bytes).digest(encoding);

/** Alibaba's signature, version 1. */
function ossSignature({ method, headers }: IncomingMessage, url: URL, secret: string): string {
  const own = Object.keys(headers).filter((name) => name.startsWith('x-oss-'));
  const parts = ['partNumber', 'uploadId', 'uploads'].filter((name) => url.searchParams.has(name));
  const query = parts.map((name) => `${name}=${url.searchParams.get(name)}`.replace(/=$/, '')).join('&');
  const lines = [
    method,
    headers['content-md5'],
    headers['content-type'],
    headers['x-oss-date'],
    ...own.sort().map((name) => `${name}:${String(headers[name])}`),
    decodeURIComponent(url.pathname) + (query && `?${query}`),
  ];
  return createHmac('sha1', secret).update(lines.join('\n')).digest('base64');
}

/** One bucket, `artifacts`, which lists two keys to a page. */
export function serveOss(keys: { id: string; secret: string }): Promise<string> {
  const objects = new Map<string, Buffer>();
  const parts: Buffer[] = [];
  return serve(async (request, response) => {
    const [url, body] = [new URL(request.url ?? '', 'http://oss'), await buffer(request)];
    const [key, query] = [decodeURIComponent(url.pathname).replace('/artifacts/', ''), url.searchParams];
    const fail = (status: number, code: string): unknown =>
      response.writeHead(status).end(`<Error><Code>${code}</Code><Message>${code}</Message></Error>`);
    if (request.headers.authorization !== `OSS ${keys.id}:${ossSignature(request, url, keys.secret)}`) {
      return fail(403, 'SignatureDoesNotMatch');
    }
    if (request.method === 'PUT') {
      if (request.headers['content-md5'] !== digest('md5', body, 'base64')) return fail(400, 'InvalidDigest');
      if (query.has('partNumber')) parts[Number(query.get('partNumber'))] = body;
      else objects.set(key, body);
      return response.setHeader('etag', `"${digest('md5', body, 'hex')}"`).end();
    }
    if (request.method === 'POST') {
      if (query.has('uploadId')) objects.set(key, Buffer.concat(parts.splice(0).filter(Boolean)));
      return response.end('<Result><UploadId>1</UploadId></Result>');
    }
    if (request.method === 'DELETE') {
      objects.delete(key);
      return response.writeHead(204).end();
    }
    if (!key) {
      const [prefix, marker] = [query.get('prefix') ?? '', query.get('marker') ?? ''];
      const names = [...objects.keys()].sort().filter((name) => name.startsWith(prefix) && name > marker);
      const page = names.slice(0, 2).map((name) => `<Contents><Key>${name}</Key><Owner><ID>1</ID></Owner></Contents>`);
      const rest = `<IsTruncated>${names.length > 2}</IsTruncated><NextMarker>${names[1] ?? ''}</NextMarker>`;
      return response.end(`<ListBucketResult>${rest}${page.join('')}</ListBucketResult>`);
    }
    const found = objects.get(key);
    return found ? response.setHeader('etag', `"${digest('md5', found, 'hex')}"`).end(found) : fail(404, 'NoSuchKey');
  });
}

/** Deploying, downloading and deleting by path, and the storage API. A folder goes with the last thing in it. */
export function serveArtifactory(login: string): Promise<string> {
  const items = new Map<string, Buffer>();
  return serve(async (request, response) => {
    const [path, body] = [decodeURIComponent(request.url ?? ''), await buffer(request)];
    if (request.headers.authorization !== `Basic ${btoa(login)}`) return response.writeHead(401).end();
    const key = path.replace(/^\/(artifactory\/)?(api\/storage\/)?/, '');
    const folder = key.replace(/\/?$/, '/');
    const [file, inside] = [items.get(key), [...items.keys()].filter((name) => name.startsWith(folder))];
    if (request.method === 'PUT') {
      const isWhole = key.endsWith('/') || request.headers['x-checksum-md5'] === digest('md5', body, 'hex');
      if (isWhole) items.set(key, body);
      return response.writeHead(isWhole ? 201 : 409).end();
    }
    if (!file && inside.length === 0) return response.writeHead(404).end();
    if (request.method === 'DELETE') {
      for (const name of [key, ...inside]) items.delete(name);
      return response.writeHead(204).end();
    }
    if (!path.includes('/api/storage/')) return response.end(file ?? '<html>Index</html>');
    if (file && inside.length === 0)
      return response.end(JSON.stringify({ checksums: { sha1: digest('sha1', file, 'hex') } }));
    const names = new Set(inside.flatMap((name) => /^[^/]+\/?/.exec(name.slice(folder.length)) ?? []));
    const children = [...names].map((name) => ({ uri: `/${name.replace(/\/$/, '')}`, folder: name.endsWith('/') }));
    return response.end(JSON.stringify({ children }));
  });
}
