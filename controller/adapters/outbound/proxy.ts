// HTTPS_PROXY, HTTP_PROXY and NO_PROXY, as Go programs such as kubectl and Argo read them.
import { isIP } from 'node:net';
import { isLoopback } from '@/controller/base/loopback';
import { HeadwayError } from '@/lib/model/errors';
import { hostOf, matchesHost } from './host-pattern';

type Environment = Readonly<Record<string, string | undefined>>;

export function proxyVariable(name: string, environment: Environment = process.env): string | undefined {
  return environment[name] || environment[name.toLowerCase()];
}

export function proxyFor(url: URL, environment: Environment = process.env): URL | undefined {
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const given = proxyVariable(name, environment);
  if (!given || isLoopback(url.hostname)) return undefined;
  const exceptions = (proxyVariable('NO_PROXY', environment) ?? '').toLowerCase().split(/[\s,]+/);
  if (exceptions.some((each) => each && covers(each, url))) return undefined;
  const address = given.includes('://') ? given : `http://${given}`;
  if (URL.canParse(address) && /^https?:/i.test(address)) return new URL(address);
  throw new HeadwayError('Invalid', `${name} is not the http or https address of a proxy`);
}

/** A name covers its subdomains too; with a leading dot, only those. */
function covers(entry: string, url: URL): boolean {
  const host = hostOf(url);
  const [, withPort, port] = /^\[?((?<=\[)[^\]]+|[^:]+)\]?:(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const pattern = withPort ?? entry;
  const patterns = pattern.startsWith('.') ? [`*${pattern}`] : [pattern, `*.${pattern}`];
  return pattern === '*' || patterns.some((each) => matchesHost(each, host, isIP(host) ? host : undefined));
}
