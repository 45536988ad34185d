import { isIP } from 'node:net';

export function isLoopback(hostname: string): boolean {
  if (isIP(hostname) === 4) return hostname.startsWith('127.');
  return ['localhost', '::1', '[::1]'].includes(hostname) || hostname.endsWith('.localhost');
}
