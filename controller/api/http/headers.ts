import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isLoopback } from '@/controller/base/loopback';
import { ROUTER_PATH } from '../routes/router';
import { hostnameOf } from './origin';

const FIXED_HEADERS = {
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'permissions-policy': 'camera=(), microphone=(), geolocation=()',
};

/** For whatever is not one of our pages: if a browser shows it, nothing in it runs, and it has no origin. */
const SANDBOX_POLICY =
  "sandbox allow-downloads; default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; frame-ancestors 'none'";

function pagePolicy(nonce: string, development: boolean): string {
  return [
    "default-src 'self'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${development ? " 'unsafe-eval'" : ''}`,
    // React and React Flow place things with style attributes, which a nonce cannot cover.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');
}

export function isEncrypted({ socket }: IncomingMessage): boolean {
  return 'encrypted' in socket;
}

/** TLS ends here, or at a proxy that says so. */
export function isHttps(request: IncomingMessage): boolean {
  return isEncrypted(request) || request.headers['x-forwarded-proto'] === 'https';
}

/** HSTS holds for every port of a host, so on `localhost` it would lock a browser out of other programs. */
function wantsHsts(request: IncomingMessage): boolean {
  return isEncrypted(request) ? !isLoopback(hostnameOf(request.headers)) : isHttps(request);
}

export function setSecurityHeaders(
  request: IncomingMessage,
  response: ServerResponse,
  { path, development }: { path: string; development: boolean },
): void {
  const nonce = randomBytes(16).toString('base64');
  const policy = ROUTER_PATH.test(path) ? SANDBOX_POLICY : pagePolicy(nonce, development);
  for (const [name, value] of Object.entries(FIXED_HEADERS)) response.setHeader(name, value);
  if (wantsHsts(request)) response.setHeader('strict-transport-security', 'max-age=31536000');
  response.setHeader('content-security-policy', policy);
  // Next.js finds the nonce for its scripts in the request's policy, and our layout finds it in `x-nonce`.
  request.headers['content-security-policy'] = policy;
  request.headers['x-nonce'] = nonce;
}
