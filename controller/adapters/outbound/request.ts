import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Readable } from 'node:stream';
import { HeadwayError } from '@/lib/model/errors';
import type { NetworkGuard } from './guard';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const KEEP_METHOD = [307, 308];

export interface OutboundRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: readonly { readonly name: string; readonly value: string }[];
  /** Opened anew for each redirect that repeats it. */
  readonly body?: { readonly size: number; open(): Readable };
  readonly insecureSkipVerify?: boolean;
  /** How long the other side may stay silent. */
  readonly idleMs?: number;
  readonly signal?: AbortSignal;
}

/** For messages: without the credentials and the query, which may be secret. */
export function publicFormOf(url: string): string {
  return url.replace(/[?#].*/s, '').replace(/\/\/[^/]*@/, '//');
}

/** Follows redirects, each past the guard. The headers may hold secrets, so only the first host gets them. */
export async function send(request: OutboundRequest, guard: NetworkGuard): Promise<IncomingMessage> {
  let url = httpUrlOf(request.url);
  let next = request;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await sendOnce(url, next, guard);
    const { statusCode = 0, headers } = response;
    if (!REDIRECTS.includes(statusCode) || !headers.location) return response;
    response.destroy();
    const target = httpUrlOf(headers.location, url);
    const isUpgrade = target.host === url.host && target.protocol === 'https:';
    if (target.origin !== url.origin && !isUpgrade) next = { ...next, headers: [] };
    if (!KEEP_METHOD.includes(statusCode) && next.method !== 'HEAD') next = { ...next, method: 'GET', body: undefined };
    url = target;
  }
  throw new Error(`stopped after ${MAX_REDIRECTS} redirects`);
}

function httpUrlOf(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new HeadwayError('Invalid', `"${publicFormOf(text)}" is not an http or https URL`);
}

function headersOf({ headers, body }: OutboundRequest): OutgoingHttpHeaders {
  const merged = new Map<string, string>();
  for (const { name, value } of headers) {
    const earlier = merged.get(name.toLowerCase());
    merged.set(name.toLowerCase(), earlier === undefined ? value : `${earlier}, ${value}`);
  }
  return { 'user-agent': 'headway', ...Object.fromEntries(merged), ...(body && { 'content-length': body.size }) };
}

function sendOnce(url: URL, request: OutboundRequest, guard: NetworkGuard): Promise<IncomingMessage> {
  const { method, body, insecureSkipVerify, idleMs, signal } = request;
  const options = {
    method,
    headers: headersOf(request),
    signal,
    timeout: idleMs,
    rejectUnauthorized: !insecureSkipVerify,
  };
  return new Promise((resolve, reject) => {
    // No agent: a connection that one guard allowed must not be reused under another.
    const outgoing = (url.protocol === 'https:' ? httpsRequest : httpRequest)(
      url,
      { ...options, ...guard.connectionTo(url), agent: false },
      resolve,
    );
    outgoing.on('error', reject);
    outgoing.on('timeout', () => outgoing.destroy(new Error(`${url.host} did not answer in time`)));
    if (!body) return void outgoing.end();
    const content = body.open().on('error', (error) => outgoing.destroy(error));
    content.pipe(outgoing.on('close', () => content.destroy()));
  });
}
