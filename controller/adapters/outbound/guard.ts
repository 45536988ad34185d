import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import type { OutboundSettings } from '@/controller/config/outbound';
import { HeadwayError } from '@/lib/model/errors';

/** All that is not the public internet, and the IPv6 ranges that can carry an IPv4 address. */
const PRIVATE = [
  '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16',
  '198.18.0.0/15 224.0.0.0/3 ::/96 64:ff9b::/96 64:ff9b:1::/48 2001::/32 2002::/16 fc00::/7 fe80::/9 ff00::/8',
].flatMap((line) => line.split(' '));
let privateRanges: BlockList | undefined;

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

function rangesOf(entries: readonly string[]): BlockList {
  const ranges = new BlockList();
  for (const [address = '', bits] of entries.map((entry) => entry.split('/'))) {
    if (!isIP(address)) continue;
    if (bits === undefined) ranges.addAddress(address, familyOf(address));
    else ranges.addSubnet(address, Number(bits), familyOf(address));
  }
  return ranges;
}

/** Keeps a manifest from using the server to reach the server's own network. */
export class NetworkGuard {
  private readonly allowedRanges: BlockList;

  constructor(private readonly settings: OutboundSettings) {
    this.allowedRanges = rangesOf(settings.allowedHosts ?? []);
  }

  get isOpen(): boolean {
    return this.settings.allowPrivateNetworks === true;
  }

  allowing(host: string): NetworkGuard {
    return new NetworkGuard({ ...this.settings, allowedHosts: [...(this.settings.allowedHosts ?? []), host] });
  }

  allows(host: string, address: string): boolean {
    const { allowPrivateNetworks, allowedHosts = [] } = this.settings;
    const names = (pattern: string): boolean =>
      pattern.startsWith('*.') ? host.endsWith(pattern.slice(1)) : host === pattern;
    if (allowPrivateNetworks || allowedHosts.some((pattern) => names(pattern.toLowerCase()))) return true;
    privateRanges ??= rangesOf(PRIVATE);
    return !privateRanges.check(address, familyOf(address)) || this.allowedRanges.check(address, familyOf(address));
  }

  /**
   * The options for connecting to a URL. The address that is checked is the one that is connected to, so a name that
   * changes its answer gains nothing. An address in the URL itself is never looked up, so it is checked here.
   */
  connectionTo({ hostname }: URL): { lookup: LookupFunction } {
    const host = hostname.replace(/^\[|\]$/g, '');
    if (isIP(host) && !this.allows(host, host)) throw refusal(host);
    return { lookup: this.lookup };
  }

  private readonly lookup: LookupFunction = (host, options, callback) => {
    lookup(host, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, '');
      const allowed = found.filter(({ address }) => this.allows(host, address));
      const [first] = allowed;
      if (!first) callback(refusal(host), '');
      else if (options.all) callback(null, allowed);
      else callback(null, first.address, first.family);
    });
  };
}

function refusal(host: string): HeadwayError {
  return new HeadwayError(
    'Forbidden',
    `${host} is on the server's own network; to allow it, add it to outbound.allowedHosts`,
  );
}
