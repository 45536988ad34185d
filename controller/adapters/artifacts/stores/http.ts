import type { HttpLocation } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import { type ArtifactAccess, IDLE_MS, type Remote } from '../../../ports/artifact-store';
import { isSuccess, type OutboundRequest, type OutboundResponse, send } from '../../outbound/request';
import { redactUrl } from '../../outbound/url';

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
): Promise<OutboundResponse | undefined> {
  const headers = await headersOf(location, access);
  const response = await send(
    { ...request, url: location.url, headers, idleMs: IDLE_MS, signal: access.signal },
    access.outbound,
  );
  const { statusCode } = response;
  if (isSuccess(response)) return response;
  response.body.destroy();
  if (statusCode === 404 && request.method === 'GET') return undefined;
  throw new Error(`${request.method} ${redactUrl(location.url)} answered ${statusCode}`);
}

export async function open(location: HttpLocation, access: ArtifactAccess): Promise<Remote> {
  return {
    async get() {
      const response = await exchange(location, access, { method: 'GET' });
      const length = response?.headers['content-length'];
      return response && { kind: 'file', stream: response.body, size: length ? Number(length) : undefined };
    },
    async put(body) {
      (await exchange(location, access, { method: 'PUT', body }))?.body.destroy();
    },
  };
}
