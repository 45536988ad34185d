// CSRF and DNS-rebinding protection, which matters because this server runs commands.
import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback } from '@/controller/base/loopback';
import { HeadwayError } from '@/lib/model/errors';

export interface HostRules {
  /** The address that the server listens on. */
  readonly host: string;
  readonly allowedHosts?: readonly string[];
}

function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

function isListed(hostname: string, { allowedHosts = [] }: HostRules): boolean {
  return allowedHosts.some((allowed) => parseUrl(`http://${allowed}`)?.hostname === hostname);
}

export function hostnameOf({ host = '' }: IncomingHttpHeaders): string {
  return parseUrl(`http://${host}`)?.hostname ?? '';
}

/** Against DNS rebinding: a server on loopback rejects host names that an attacker could point at it. */
export function checkHost({ host = '' }: IncomingHttpHeaders, rules: HostRules): void {
  if (!isLoopback(rules.host) && !rules.allowedHosts) return;
  const hostname = hostnameOf({ host });
  if (hostname && (isLoopback(hostname) || isListed(hostname, rules))) return;
  throw new HeadwayError('Forbidden', `this server does not answer to "${host}"; add it to server.allowedHosts`);
}

/** Another site may link to a page, and do nothing else. Another port of this host is another site. */
export function checkOrigin(method: string, headers: IncomingHttpHeaders, rules: HostRules, isHttps = false): void {
  const site = headers['sec-fetch-site'];
  const followsLink = method === 'GET' && headers['sec-fetch-dest'] === 'document';
  const foreign =
    site === undefined ? hasForeignOrigin(headers, rules, isHttps) : site !== 'same-origin' && site !== 'none';
  if (foreign && !followsLink) throw new HeadwayError('Forbidden', 'requests from other sites are refused');
}

/** Browsers send `Sec-Fetch-Site` only to HTTPS and loopback. */
function hasForeignOrigin(headers: IncomingHttpHeaders, rules: HostRules, isHttps: boolean): boolean {
  if (headers.origin === undefined) return false;
  const origin = parseUrl(headers.origin);
  if (!origin || (isHttps && origin.protocol !== 'https:')) return true;
  const proxied =
    origin.host === headers['x-forwarded-host'] || (origin.port === '' && isListed(origin.hostname, rules));
  return origin.host !== headers.host && !proxied;
}
