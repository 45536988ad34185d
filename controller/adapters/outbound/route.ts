// How one request reaches its host: directly, or through the proxy.
import { isIP, isIPv6 } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { Client, type Dispatcher, ProxyAgent } from 'undici';
import type { OutboundSettings } from '@/controller/config/outbound';
import type { StringMap } from '@/lib/model/objects';
import { addressForProxy, guardedLookup } from './guard';
import { hostOf } from './host-pattern';
import { proxyFor } from './proxy';

/** In PEM. */
export interface TlsSettings {
  readonly ca?: string | readonly string[];
  readonly cert?: string;
  readonly key?: string;
}

interface ConnectionOptions {
  readonly tls?: TlsSettings;
  readonly insecureSkipVerify?: boolean;
  readonly idleMs?: number;
  readonly signal?: AbortSignal;
}

interface Route {
  /** The request's own, so that a connection that one guard allowed is never reused under another. */
  readonly client: Dispatcher;
  readonly origin: string;
  readonly path: string;
  readonly headers?: StringMap;
}

export function basicLoginOf({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString('base64')}`;
}

export async function routeTo(url: URL, options: ConnectionOptions, settings: OutboundSettings): Promise<Route> {
  const { tls, insecureSkipVerify, idleMs: timeout = 0, signal } = options;
  const connect = { ...(tls as object), signal, timeout, rejectUnauthorized: !insecureSkipVerify };
  const { origin } = url;
  const path = url.pathname + url.search;
  const proxy = proxyFor(url);
  if (!proxy) {
    return {
      origin,
      path,
      client: new Client(origin, { connect: { ...connect, lookup: guardedLookup(url, settings) } }),
    };
  }

  const address = await addressForProxy(url, settings);
  const token = basicLoginOf(proxy);
  // Most proxies open no tunnel to port 80.
  if (url.protocol === 'http:' && !address) {
    const client = new Client(proxy.origin, { connect: { signal, timeout } });
    return {
      client,
      origin: proxy.origin,
      path: origin + path,
      headers: token ? { 'proxy-authorization': token } : {},
    };
  }
  const target = new URL(origin);
  if (address) target.hostname = isIPv6(address) ? `[${address}]` : address;
  const requestTls = { ...connect, servername: isIP(hostOf(url)) ? undefined : url.hostname };
  return { origin: target.origin, path, client: new ProxyAgent({ uri: proxy.origin, token, requestTls }) };
}
