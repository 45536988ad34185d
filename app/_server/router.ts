import { headers } from 'next/headers';
import { withBasePath } from '@/lib/api/base-path';
import { PAGE_KEY_HEADER, SESSION_KEY_HEADER } from '@/lib/api/session';

/** Next.js has taken the base path off the URL of a request that it passes to a route. */
export async function callRouter(request: Request): Promise<Response> {
  if (!globalThis.headwayRouter) throw new Error('the controller is not running: start Headway with `headway serve`');
  const { origin, pathname, search } = new URL(request.url);
  const { method, headers, body, signal } = request;
  const init = { method, headers, body, signal, duplex: 'half' };
  return globalThis.headwayRouter.fetch(new Request(origin + withBasePath(pathname) + search, init), {});
}

/** A GET, as the caller who asked for the page that is being rendered. A cookie is enough to get a page, so ask for no data. */
export async function getForPage<Answer>(path: string): Promise<Answer> {
  const credentials = new Headers(await headers());
  credentials.set(SESSION_KEY_HEADER, credentials.get(PAGE_KEY_HEADER) ?? '');
  const reply = await callRouter(new Request(`http://localhost${path}`, { headers: credentials }));
  if (!reply.ok) throw new Error(`${path} answered ${reply.status}`);
  return reply.json();
}
