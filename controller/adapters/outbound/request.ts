// undici is slow to load, so only modules that are themselves loaded on demand import this one.
import type { Readable } from 'node:stream';
import { type Dispatcher, errors } from 'undici';
import type { OutboundSettings } from '@/controller/config/outbound';
import { HeadwayError } from '@/lib/model/errors';
import type { StringMap } from '@/lib/model/objects';
import { basicLoginOf, routeTo, type TlsSettings } from './route';
import { redactUrl } from './url';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const KEEP_METHOD = [307, 308];
/** undici manages the connection and the framing, and refuses a request that sets them. */
const CONNECTION_HEADERS = ['connection', 'content-length', 'expect', 'keep-alive', 'transfer-encoding', 'upgrade'];

export interface OutboundRequest {
  readonly url: string;
  readonly method: string;
  /** They may hold secrets, so a redirect to another origin drops them. */
  readonly headers: readonly { readonly name: string; readonly value: string }[];
  /** Sent to every origin. */
  readonly publicHeaders?: StringMap;
  /** Opened again for each redirect that repeats it. */
  readonly body?: { readonly size: number; open(): Readable | Buffer };
  readonly insecureSkipVerify?: boolean;
  /** A redirect to another origin drops the client's certificate. */
  readonly tls?: TlsSettings;
  /** A redirect is given as the answer. */
  readonly keepsRedirects?: boolean;
  /** Idle timeout. */
  readonly idleMs?: number;
  readonly signal?: AbortSignal;
}

export type OutboundResponse = Dispatcher.ResponseData;

/** Follows redirects here, since undici would hand custom headers to other hosts and cannot repeat a streamed body. */
export async function send(request: OutboundRequest, settings: OutboundSettings): Promise<OutboundResponse> {
  let url = httpUrlOf(request.url);
  let next = { ...request, method: request.method.toUpperCase() };
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await sendOnce(url, next, settings);
    const { statusCode, headers } = response;
    if (request.keepsRedirects || !REDIRECTS.includes(statusCode) || typeof headers.location !== 'string')
      return response;
    response.body.destroy();
    const target = httpUrlOf(headers.location, url);
    const isUpgrade = target.host === url.host && target.protocol === 'https:';
    if (target.origin !== url.origin && !isUpgrade) next = { ...next, headers: [], tls: { ca: next.tls?.ca } };
    if (!KEEP_METHOD.includes(statusCode) && next.method !== 'HEAD') next = { ...next, method: 'GET', body: undefined };
    url = target;
  }
  throw new Error(`stopped after ${MAX_REDIRECTS} redirects`);
}

export function isSuccess({ statusCode }: OutboundResponse): boolean {
  return statusCode >= 200 && statusCode < 300;
}

/** Undefined if the body is larger than `maxBytes`. */
export async function readText({ body }: OutboundResponse, maxBytes: number): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function httpUrlOf(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new HeadwayError('Invalid', `"${redactUrl(text)}" is not an http or https URL`);
}

function headersOf(url: URL, { headers, publicHeaders, body }: OutboundRequest): StringMap {
  const merged = new Headers(publicHeaders);
  for (const { name, value } of headers) {
    // The error of `append` would quote the value.
    if (/[^\t\x20-\x7e\x80-\xff]/.test(value)) throw new HeadwayError('Invalid', `invalid character in header ${name}`);
    if (!CONNECTION_HEADERS.includes(name.toLowerCase())) merged.append(name, value);
  }
  const login = basicLoginOf(url);
  return {
    'user-agent': 'headway',
    host: url.host,
    ...(login && { authorization: login }),
    ...Object.fromEntries(merged),
    ...(body && { 'content-length': String(body.size) }),
  };
}

async function sendOnce(url: URL, request: OutboundRequest, settings: OutboundSettings): Promise<OutboundResponse> {
  const { method, body, signal } = request;
  const { client, origin, path, headers } = await routeTo(url, request, settings);
  try {
    const response = await client.request({
      origin,
      path,
      method: method as Dispatcher.HttpMethod,
      headers: { ...headersOf(url, request), ...headers },
      body: body?.open(),
      signal,
      reset: true,
      headersTimeout: request.idleMs ?? 0,
      bodyTimeout: request.idleMs ?? 0,
    });
    // Destroying a body that is not wanted emits an error, which must not end the process.
    response.body.on('error', () => undefined);
    return response;
  } catch (error) {
    throw error instanceof errors.HeadersTimeoutError ? new Error(`${url.host} did not answer in time`) : error;
  } finally {
    client.close().catch(() => undefined);
  }
}
