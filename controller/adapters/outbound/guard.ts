// Keeps a manifest from using the server to reach the server's own network.
import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { OutboundSettings } from '@/controller/config/outbound';
import { HeadwayError } from '@/lib/model/errors';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

function isPublic(address: string): boolean {
  // The library reads the deprecated form `::1.2.3.4` as an IPv4-mapped address, which it is not.
  if (/^::\d+\./.test(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

/** A pattern is a host name, `*.suffix`, an address or a CIDR range. */
function matches(pattern: string, host: string, address: string): boolean {
  const [base = '', bits] = pattern.split('/');
  if (!isIP(base)) return pattern.startsWith('*.') ? host.endsWith(pattern.slice(1)) : host === pattern;
  const range = ipaddr.parse(base);
  const prefixLength = Number(bits ?? range.toByteArray().length * 8);
  return [ipaddr.parse(address), ipaddr.process(address)].some(
    (form) => form.kind() === range.kind() && prefixLength >= 0 && form.match(range, prefixLength),
  );
}

export function isAllowed(settings: OutboundSettings, host: string, address: string): boolean {
  const { allowPrivateNetworks, allowedHosts = [] } = settings;
  return (
    allowPrivateNetworks || isPublic(address) || allowedHosts.some((each) => matches(each.toLowerCase(), host, address))
  );
}

/**
 * The DNS lookup with which to connect to a URL. It checks the very addresses that are connected to, so DNS rebinding
 * gains nothing. An address in the URL itself is never looked up, so it is checked at once.
 */
export function guardedLookup({ hostname }: URL, settings: OutboundSettings): LookupFunction {
  const literal = hostname.replace(/^\[|\]$/g, '');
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

function forbiddenHost(host: string): HeadwayError {
  return new HeadwayError(
    'Forbidden',
    `${host} is on the server's own network; to allow it, add it to outbound.allowedHosts`,
  );
}
