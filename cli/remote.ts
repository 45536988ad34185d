import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { proxyFor } from '@/controller/adapters/outbound/proxy';
import { isLoopback } from '@/controller/base/loopback';
import { readKeptToken, SELF_SIGNED_CERT_FILE, TOKEN_FILE } from '@/controller/start/data-folder';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import type { ObjectKey } from '@/lib/model/objects';
import { DEFAULT_DATA_DIR } from './defaults';

export interface ServerFlags {
  readonly server: string;
  readonly caFile?: string;
  readonly insecureSkipVerify?: boolean;
}

/** Asks a running server, and gives its JSON. Every failure is one line for the user. */
export async function askServer<T>(flags: ServerFlags, path: string, init: RequestInit = {}): Promise<T> {
  const { server } = flags;
  const base = (/^https?:\/\//.test(server) ? server : `http://${server}`).replace(/\/+$/, '');
  if (!URL.canParse(base)) throw new HeadwayError('Invalid', `"${server}" is not a server's address`);
  const token = await tokenFor(new URL(base));
  const headers = new Headers(init.headers);
  if (token) headers.set('authorization', `Bearer ${token}`);
  const send = await fetchFor(new URL(base), flags);
  const response = await send(base + path, { ...init, headers }).catch((error) => {
    throw unreachable(base, error.cause ?? error);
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

/** Node's own fetch knows no proxy and takes no TLS settings, but is quicker to load. */
async function fetchFor(url: URL, flags: ServerFlags): Promise<(url: string, init: RequestInit) => Promise<Response>> {
  const { caFile, insecureSkipVerify } = flags;
  const isHttps = url.protocol === 'https:';
  const ca = isHttps ? await (caFile ? readCa(caFile) : keptCa(url)) : undefined;
  if (!ca && !(isHttps && insecureSkipVerify) && !proxyFor(url)) return fetch;
  const { proxiedFetch } = await import('@/controller/adapters/outbound/fetch');
  return (target, init) => proxiedFetch(target, init, { tls: { ca }, insecureSkipVerify });
}

async function readCa(file: string): Promise<string> {
  const text = await readFile(file, 'utf8').catch((error) => {
    throw new HeadwayError('Invalid', `--ca-file: ${messageOf(error)}`);
  });
  if (text.includes('-----BEGIN CERTIFICATE-----')) return text;
  throw new HeadwayError('Invalid', `--ca-file: ${file} holds no PEM certificate`);
}

/** The certificate that a server on this machine made for itself is trusted there, as its token is sent there. */
async function keptCa({ hostname }: URL): Promise<string[] | undefined> {
  if (!isLoopback(hostname)) return undefined;
  const kept = await readFile(join(dataFolder(), SELF_SIGNED_CERT_FILE), 'utf8').catch(() => undefined);
  return kept ? [kept, ...(await import('node:tls')).rootCertificates] : undefined;
}

function unreachable(base: string, error: NodeJS.ErrnoException): HeadwayError {
  if (error.code === 'ERR_SSL_WRONG_VERSION_NUMBER') {
    return new HeadwayError('Invalid', `${base} does not speak TLS; begin its address with http://`);
  }
  if (/CERT|UNABLE_TO_VERIFY/.test(error.code ?? '')) {
    const advice = 'name its CA with --ca-file, or pass --insecure-skip-verify';
    return new HeadwayError('Invalid', `the certificate of ${base} is not trusted (${messageOf(error)}); ${advice}`);
  }
  const advice = 'start `headway serve`, or set HEADWAY_SERVER';
  return new HeadwayError('Unavailable', `cannot reach ${base} (${messageOf(error)}); ${advice}`);
}

function dataFolder(): string {
  return process.env.HEADWAY_DATA_DIR ?? DEFAULT_DATA_DIR;
}

/** The token in the data folder is for the server on this machine, and is sent to no other. */
async function tokenFor({ hostname }: URL): Promise<string | undefined> {
  const given = process.env.HEADWAY_TOKEN?.trim().replace(/^Bearer +/i, '');
  if (given || !isLoopback(hostname)) return given;
  return readKeptToken(dataFolder(), TOKEN_FILE);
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
