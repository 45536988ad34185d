import type { IncomingMessage, ServerResponse } from 'node:http';
import { BASE_PATH } from '@/lib/api/base-path';
import { cookiePair } from '../auth/credentials';
import { isHttps } from './headers';

export interface Cookie {
  readonly name: string;
  readonly value: string;
  /** Zero removes it. */
  readonly lifeSeconds: number;
}

export function setCookie(request: IncomingMessage, response: ServerResponse, cookie: Cookie): void {
  const parts = [cookiePair(cookie.name, cookie.value), `Path=${BASE_PATH || '/'}`, `Max-Age=${cookie.lifeSeconds}`];
  // Lax, so that a link from a chat or a CI log opens the run.
  parts.push('HttpOnly', 'SameSite=Lax', ...(isHttps(request) ? ['Secure'] : []));
  response.appendHeader('set-cookie', parts.join('; '));
}
