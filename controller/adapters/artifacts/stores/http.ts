import type { Readable } from 'node:stream';
import { type ArtifactAccess, type FileContent, IDLE_MS, type Remote } from '@/controller/ports/artifact-store';
import type { HttpLocation } from '@/lib/model/artifact';
import { isSuccess, type OutboundRequest, type OutboundResponse, send } from '../../outbound/request';
import { redactUrl } from '../../outbound/url';
import { loginOf } from './http-auth';
import { requireRest, resuming, retrying } from './streams';

type Request = Pick<OutboundRequest, 'url' | 'method' | 'body' | 'publicHeaders'>;
/** Nothing if there is no such thing to get or delete. */
export type Exchange = (request: Request) => Promise<OutboundResponse | undefined>;

export async function connect(
  { headers = [], auth = {} }: Omit<HttpLocation, 'url'>,
  access: ArtifactAccess,
): Promise<Exchange> {
  const login = await loginOf(auth, access);
  const { signal, outbound } = access;
  const common = { tls: login.tls, headers: [...headers, ...login.headers], idleMs: IDLE_MS, signal };
  return (request) =>
    retrying(signal, async () => {
      const response = await send({ ...request, ...common }, outbound);
      const { statusCode } = response;
      if (isSuccess(response)) return response;
      response.body.destroy();
      if (statusCode === 404 && request.method !== 'PUT') return undefined;
      throw Object.assign(new Error(`${request.method} ${redactUrl(request.url)} answered ${statusCode}`), {
        statusCode,
      });
    });
}

export async function download(
  exchange: Exchange,
  url: string,
  signal?: AbortSignal,
): Promise<FileContent | undefined> {
  const response = await exchange({ url, method: 'GET' });
  if (!response) return undefined;
  const { etag, 'last-modified': modified, 'content-length': length } = response.headers;
  const version = etag ?? modified;
  const rest = async (offset: number): Promise<Readable> => {
    const part = await exchange({
      url,
      method: 'GET',
      publicHeaders: { range: `bytes=${offset}-`, 'if-range': String(version) },
    });
    if (!part) throw new Error(`${redactUrl(url)} was deleted while it was being fetched`);
    if (part.statusCode !== 206) part.body.destroy();
    requireRest(part.headers['content-range'], offset);
    return part.body;
  };
  const stream = version ? resuming(response.body, rest, signal) : response.body;
  return { kind: 'file', stream, size: length ? Number(length) : undefined };
}

export async function open(location: HttpLocation, access: ArtifactAccess): Promise<Remote> {
  const exchange = await connect(location, access);
  const { url } = location;
  return {
    get: () => download(exchange, url, access.signal),
    async put(body) {
      (await exchange({ url, method: 'PUT', body }))?.body.destroy();
    },
  };
}
