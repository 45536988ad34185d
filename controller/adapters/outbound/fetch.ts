import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { type OutboundRequest, send } from './request';

/** `fetch` through the proxy, for addresses that come from an operator and so need no guard. It reads the whole reply. */
export async function proxiedFetch(
  url: string,
  init: RequestInit = {},
  options: Pick<OutboundRequest, 'tls' | 'insecureSkipVerify'> = {},
): Promise<Response> {
  const request = new Request(url, init);
  const bytes = Buffer.from(await request.arrayBuffer());
  const response = await send(
    {
      ...options,
      url,
      method: request.method,
      headers: [...request.headers].map(([name, value]) => ({ name, value })),
      body: request.body ? { size: bytes.length, open: () => Readable.from([bytes]) } : undefined,
      keepsRedirects: init.redirect === 'manual',
      signal: init.signal ?? undefined,
    },
    { allowPrivateNetworks: true },
  );
  const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const body = await buffer(response.body);
  return new Response(body.length > 0 ? body : null, { status: response.statusCode, headers });
}
