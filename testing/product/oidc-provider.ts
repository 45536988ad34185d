// A certified OpenID provider on loopback, and as much of a browser as it takes to sign in there.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider, { type Configuration } from 'oidc-provider';

export interface TestProvider {
  readonly settings: Readonly<Record<'issuer' | 'clientId' | 'clientSecret' | 'redirectUrl', string>>;
  close(): void;
}

export interface ProviderOptions {
  /** What it calls itself, if not by its address. */
  readonly issuer?: string;
  readonly configuration?: Configuration;
  /** Sees each request first, and gives true if it has answered. */
  intercept?(request: IncomingMessage, response: ServerResponse): boolean;
}

/** `users` gives each login's claims. Any password will do. */
export async function startProvider(
  redirectUrl: string,
  users: Readonly<Record<string, object>>,
  options: ProviderOptions = {},
): Promise<TestProvider> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const settings = { issuer, clientId: 'headway', clientSecret: crypto.randomUUID(), redirectUrl };
  const provider = new Provider(options.issuer ?? issuer, {
    clients: [{ client_id: settings.clientId, client_secret: settings.clientSecret, redirect_uris: [redirectUrl] }],
    claims: { email: ['email', 'email_verified'], groups: ['groups'], profile: ['name', 'preferred_username'] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...users[sub] }) }),
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    ...options.configuration,
  });
  const serve = provider.callback();
  server.on('request', (request, response) => options.intercept?.(request, response) || serve(request, response));
  return { settings, close: () => server.close().closeAllConnections() };
}

export class Browser {
  private readonly cookies = new Map<string, string>();

  /** `resolve` gives the address on loopback that stands for one. */
  constructor(private readonly resolve = (url: string): string => url) {}

  /** Follows redirects, keeping cookies. */
  async open(
    url: string,
    init: Omit<RequestInit, 'headers'> & { headers?: Record<string, string> } = {},
  ): Promise<Response> {
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(this.resolve(url), {
      ...init,
      redirect: 'manual',
      headers: { cookie, ...init.headers },
    });
    for (const header of response.headers.getSetCookie()) {
      const [, name = '', value = ''] = /^([^=]+)=([^;]*)/.exec(header) ?? [];
      this.cookies.set(name, value);
    }
    const next = response.headers.get('location');
    return next ? this.open(new URL(next, response.url).href) : response;
  }

  /** Fills in the provider's two forms, and gives the page that it arrives at. */
  async signIn(url: string, login: string): Promise<Response> {
    const submit = (page: Response, fields: Record<string, string>): Promise<Response> =>
      this.open(page.url, { method: 'POST', body: new URLSearchParams(fields) });
    const consent = await submit(await this.open(url), { prompt: 'login', login, password: 'any' });
    return submit(consent, { prompt: 'consent' });
  }
}
