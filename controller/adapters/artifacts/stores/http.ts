import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import type { HttpLocation } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import { type OutboundRequest, publicFormOf, send } from '../../outbound/request';
import { type ArtifactAccess, type FileContent, IDLE_MS } from '../access';

async function headersOf(
  { headers = [], auth = {} }: HttpLocation,
  access: ArtifactAccess,
): Promise<OutboundRequest['headers']> {
  const { basicAuth: { usernameSecret, passwordSecret } = {}, ...others } = auth;
  // Argo writes every kind of `auth` out, the unused ones empty.
  const [unsupported] = Object.entries(others).find(([, settings]) => Object.keys(settings ?? {}).length > 0) ?? [];
  if (unsupported) throw new HeadwayError('Unsupported', `http.auth.${unsupported} is not supported`);
  if (!usernameSecret || !passwordSecret) return headers;
  const login = Buffer.from(`${await access.secret(usernameSecret)}:${await access.secret(passwordSecret)}`);
  return [...headers, { name: 'authorization', value: `Basic ${login.toString('base64')}` }];
}

async function exchange(
  location: HttpLocation,
  access: ArtifactAccess,
  request: Pick<OutboundRequest, 'method' | 'body'>,
): Promise<IncomingMessage | undefined> {
  const headers = await headersOf(location, access);
  const response = await send(
    { ...request, url: location.url, headers, idleMs: IDLE_MS, signal: access.signal },
    access.guard,
  );
  const { statusCode = 0 } = response;
  if (statusCode >= 200 && statusCode < 300) return response;
  response.destroy();
  if (statusCode === 404 && request.method === 'GET') return undefined;
  throw new Error(`${request.method} ${publicFormOf(location.url)} answered ${statusCode}`);
}

export async function getHttp(location: HttpLocation, access: ArtifactAccess): Promise<FileContent | undefined> {
  const stream = await exchange(location, access, { method: 'GET' });
  const length = stream?.headers['content-length'];
  return stream && { kind: 'file', stream, size: length === undefined ? undefined : Number(length) };
}

export async function putHttp(location: HttpLocation, file: string, access: ArtifactAccess): Promise<void> {
  const stats = await stat(file);
  if (stats.isDirectory()) throw new HeadwayError('Invalid', 'a folder must be archived to be sent to a URL');
  const body = { size: stats.size, open: () => createReadStream(file) };
  (await exchange(location, access, { method: 'PUT', body }))?.destroy();
}
