import { headers } from 'next/headers';
import { withBasePath } from '@/lib/api/base-path';

/** Next.js has taken the base path off the URL of a request that it passes to a route. */
export async function callRouter(request: Request): Promise<Response> {
  if (!globalThis.headwayRouter) throw new Error('the controller is not running: start Headway with `headway serve`');
  const { origin, pathname, search } = new URL(request.url);
  const { method, headers, body, signal } = request;
  const init = { method, headers, body, signal, duplex: 'half' };
  return globalThis.headwayRouter.fetch(new Request(origin + withBasePath(pathname) + search, init), {});
}

/** A GET, as the caller who asked for the page that is being rendered. */
export async function getForPage<Answer>(path: string): Promise<Answer> {
  const reply = await callRouter(new Request(`http://localhost${path}`, { headers: await headers() }));
  if (!reply.ok) throw new Error(`${path} answered ${reply.status}`);
  return reply.json();
}
