// Keeps a manifest from using the server to reach the server's own network.

import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { OutboundSettings } from '@/controller/config/outbound';
import { HeadwayError } from '@/lib/model/errors';
import { hostOf, matchesHost } from './host-pattern';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

function isPublic(address: string): boolean {
  // The library reads the deprecated form `::1.2.3.4` as an IPv4-mapped address, which it is not.
  if (/^::\d+\./.test(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

export function isAllowed(settings: OutboundSettings, host: string, address: string): boolean {
  const { allowPrivateNetworks, allowedHosts = [] } = settings;
  return (
    allowPrivateNetworks ||
    isPublic(address) ||
    allowedHosts.some((each) => matchesHost(each.toLowerCase(), host, address))
  );
}

/**
 * The DNS lookup with which to connect to a URL. It checks the very addresses that are connected to, so DNS rebinding
 * gains nothing. An address in the URL itself is never looked up, so it is checked at once.
 */
export function guardedLookup(url: URL, settings: OutboundSettings): LookupFunction {
  const literal = hostOf(url);
  if (isIP(literal) && !isAllowed(settings, literal, literal)) throw forbiddenHost(literal);
  return (host, options, callback) => {
    lookup(host, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, '');
      const allowed = found.filter(({ address }) => isAllowed(settings, host, address));
      const [first] = allowed;
      if (!first) callback(forbiddenHost(host), '');
      else if (options.all) callback(null, allowed);
      else callback(null, first.address, first.family);
    });
  };
}

/**
 * A proxy looks a name up for itself, and might get another answer than we do. So unless the name is allowed whatever
 * it stands for, this gives the checked address that the proxy is to be asked for instead.
 */
export async function addressForProxy(url: URL, settings: OutboundSettings): Promise<string | undefined> {
  const [host, find] = [hostOf(url), guardedLookup(url, settings)];
  const isListed = settings.allowedHosts?.some((each) => matchesHost(each.toLowerCase(), host));
  if (settings.allowPrivateNetworks || isListed || isIP(host)) return undefined;
  return new Promise((resolve, reject) =>
    find(host, {}, (error, address) => {
      if (!error) return resolve(address as string);
      const advice = `${host} cannot be looked up here; to leave that to the proxy, add it to outbound.allowedHosts`;
      reject(error instanceof HeadwayError ? error : new HeadwayError('Forbidden', advice, { cause: error }));
    }),
  );
}

function forbiddenHost(host: string): HeadwayError {
  return new HeadwayError(
    'Forbidden',
    `${host} is on the server's own network; to allow it, add it to outbound.allowedHosts`,
  );
}
