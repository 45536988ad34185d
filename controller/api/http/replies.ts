import type { ServerResponse } from 'node:http';
import { BASE_PATH } from '@/lib/api/base-path';
import { SESSION_KEY_PARAMETER } from '@/lib/api/session';

export function reply(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store' }).end(body);
}

export function redirect(response: ServerResponse, location: string): void {
  response.writeHead(303, { location, 'cache-control': 'no-store' }).end();
}

/** Where to go after signing in: the page that was asked for, and never another site. */
export function safeRedirectPath(wanted: string | null | undefined): string {
  const origin = 'http://headway.invalid';
  const url = wanted && URL.canParse(wanted, origin) ? new URL(wanted, origin) : undefined;
  if (url?.origin !== origin || url.pathname.startsWith('//')) return `${BASE_PATH}/`;
  url.searchParams.delete('token');
  url.searchParams.delete(SESSION_KEY_PARAMETER);
  return url.pathname + url.search;
}
