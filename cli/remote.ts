import { proxyFor } from '@/controller/adapters/outbound/proxy';
import { isLoopback } from '@/controller/base/loopback';
import { readKeptToken, TOKEN_FILE } from '@/controller/start/data-folder';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import type { ObjectKey } from '@/lib/model/objects';
import { DEFAULT_DATA_DIR } from './defaults';

/** Asks a running server, and gives its JSON. Every failure is one line for the user. */
export async function askServer<T>(server: string, path: string, init: RequestInit = {}): Promise<T> {
  const base = (/^https?:\/\//.test(server) ? server : `http://${server}`).replace(/\/+$/, '');
  if (!URL.canParse(base)) throw new HeadwayError('Invalid', `"${server}" is not a server's address`);
  const token = await tokenFor(new URL(base));
  const headers = new Headers(init.headers);
  if (token) headers.set('authorization', `Bearer ${token}`);
  // Node's own fetch knows no proxy, but is quicker to load.
  const send = proxyFor(new URL(base)) ? (await import('@/controller/adapters/outbound/fetch')).proxiedFetch : fetch;
  const response = await send(base + path, { ...init, headers }).catch((error) => {
    const reason = messageOf(error.cause ?? error);
    throw new HeadwayError(
      'Unavailable',
      `cannot reach ${base} (${reason}); start \`headway serve\`, or set HEADWAY_SERVER`,
    );
  });
  const body: unknown = await response.json().catch(() => undefined);
  if (response.ok && body !== undefined) return body as T;
  if (response.status === 401) {
    throw new HeadwayError(
      'Unauthenticated',
      `${base} ${token ? 'refused the token' : 'needs a token'}; set HEADWAY_TOKEN`,
    );
  }
  const stated = isRecord(body) && typeof body.message === 'string' ? body.message : undefined;
  throw new HeadwayError('Invalid', stated ?? `${base} answered ${response.status}, and not as Headway does`);
}

/** The token in the data folder is for the server on this machine, and is sent to no other. */
async function tokenFor({ hostname }: URL): Promise<string | undefined> {
  const given = process.env.HEADWAY_TOKEN?.trim().replace(/^Bearer +/i, '');
  if (given || !isLoopback(hostname)) return given;
  return readKeptToken(process.env.HEADWAY_DATA_DIR ?? DEFAULT_DATA_DIR, TOKEN_FILE);
}

/** `run` is NAME or NAMESPACE/NAME. */
export function runKeyOf(run: string, namespace: string): ObjectKey {
  const slash = run.indexOf('/');
  return { namespace: slash < 0 ? namespace : run.slice(0, slash), name: run.slice(slash + 1) };
}

export function runRoute(run: string, defaultNamespace: string, route: string): string {
  const { namespace, name } = runKeyOf(run, defaultNamespace);
  return `/api/headway/runs/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}/${route}`;
}
