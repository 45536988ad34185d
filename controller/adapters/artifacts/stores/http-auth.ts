// The ways of signing in that an `http` artifact may name.
import { type ArtifactAccess, IDLE_MS } from '@/controller/ports/artifact-store';
import type { HttpAuth } from '@/lib/model/artifact';
import { isSuccess, type OutboundRequest, readText, send } from '../../outbound/request';
import { redactUrl } from '../../outbound/url';

const MAX_TOKEN_REPLY_BYTES = 1024 * 1024;

type Login = Pick<OutboundRequest, 'headers' | 'tls'>;

function basic(user: string, password: string): Login['headers'] {
  return [{ name: 'authorization', value: `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` }];
}

/** Argo writes every kind of `auth` out, the unused ones empty. */
export async function loginOf({ basicAuth, oauth2, clientCert }: HttpAuth, access: ArtifactAccess): Promise<Login> {
  const { usernameSecret, passwordSecret } = basicAuth ?? {};
  const { clientCertSecret, clientKeySecret } = clientCert ?? {};
  const tls = clientCertSecret &&
    clientKeySecret && { cert: await access.secret(clientCertSecret), key: await access.secret(clientKeySecret) };
  const token = await oauthToken(oauth2, tls, access);
  if (token) return { tls, headers: [{ name: 'authorization', value: `Bearer ${token}` }] };
  if (!usernameSecret || !passwordSecret) return { tls, headers: [] };
  return { tls, headers: basic(await access.secret(usernameSecret), await access.secret(passwordSecret)) };
}

/** The client credentials grant. Providers differ in where they want the client's secret, so both places are tried. */
async function oauthToken(
  {
    clientIDSecret,
    clientSecretSecret,
    tokenURLSecret,
    scopes = [],
    endpointParams = [],
  }: HttpAuth['oauth2'] & object = {},
  tls: Login['tls'],
  access: ArtifactAccess,
): Promise<string | undefined> {
  if (!clientIDSecret || !clientSecretSecret || !tokenURLSecret) return undefined;
  const [id = '', secret = '', url = ''] = await Promise.all(
    [clientIDSecret, clientSecretSecret, tokenURLSecret].map(async (each) => (await access.secret(each)).trim()),
  );
  const form = new URLSearchParams({
    grant_type: 'client_credentials',
    ...(scopes.length > 0 && { scope: scopes.join(' ') }),
  });
  for (const { key, value = '' } of endpointParams) form.append(key, value);
  const ways = [
    { headers: basic(encodeURIComponent(id), encodeURIComponent(secret)), text: String(form) },
    { headers: [], text: `${form}&${new URLSearchParams({ client_id: id, client_secret: secret })}` },
  ];
  const publicHeaders = { 'content-type': 'application/x-www-form-urlencoded', accept: 'application/json' };
  let status = 0;
  for (const { headers, text } of ways) {
    const body = { size: Buffer.byteLength(text), open: () => Buffer.from(text) };
    const request = { url, method: 'POST', headers, publicHeaders, body, tls, keepsRedirects: true };
    const response = await send({ ...request, idleMs: IDLE_MS, signal: access.signal }, access.outbound);
    const reply = await readText(response, MAX_TOKEN_REPLY_BYTES);
    const token = isSuccess(response) && (await new Response(reply).json().catch(() => undefined))?.access_token;
    if (typeof token === 'string') return token;
    status = response.statusCode;
  }
  throw new Error(`${redactUrl(url)} answered ${status}, and gave no token`);
}
