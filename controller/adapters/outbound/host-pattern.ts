import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** A pattern is a host name, `*.suffix`, an address or a CIDR range. Without an address, only names match. */
export function matchesHost(pattern: string, host: string, address?: string): boolean {
  const [base = '', bits] = pattern.split('/');
  if (!isIP(base)) return pattern.startsWith('*.') ? host.endsWith(pattern.slice(1)) : host === pattern;
  if (address === undefined) return false;
  const range = ipaddr.parse(base);
  const prefixLength = Number(bits ?? range.toByteArray().length * 8);
  return [ipaddr.parse(address), ipaddr.process(address)].some(
    (form) => form.kind() === range.kind() && prefixLength >= 0 && form.match(range, prefixLength),
  );
}

/** Without the brackets of an IPv6 address. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}
