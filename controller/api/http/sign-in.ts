import type { IncomingMessage, ServerResponse } from 'node:http';
import { serialize } from 'hono/utils/cookie';
import { BASE_PATH } from '@/lib/api/base-path';
import { SESSION_KEY_FRAGMENT } from '@/lib/api/session';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import type { Access } from '../auth/access';
import { readCookie, sessionCookieName } from '../auth/credentials';
import { randomSecret, type Sessions } from '../auth/sessions';
import { ATTEMPT_SECONDS, CALLBACK_PATH, type SignedIn, type SingleSignOn } from '../auth/single-sign-on';
import { isHttps } from './headers';
import { redirect, reply, safeRedirectPath } from './replies';
import { addKeyPage, signInPage } from './sign-in-page';

/** Enough for a Kubernetes token. No other unauthenticated body is read. */
const FORM_LIMIT_BYTES = 16 * 1024;
const TOKEN_SESSION_SECONDS = 30 * 24 * 3600;
/** No browser keeps a cookie for longer. */
const MAX_COOKIE_SECONDS = 400 * 24 * 3600;
const ATTEMPT_COOKIE = 'headway-sign-in';

export interface SignInOptions {
  readonly access: Access;
  readonly sessions: Sessions;
  readonly tokenHint?: string;
  readonly singleSignOn?: SingleSignOn;
}

export interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly url: URL;
}

/** The sign-in and sign-out endpoints. */
export class SignIn {
  constructor(private readonly options: SignInOptions) {}

  /** False if the request is not about signing in or out. */
  async handle(exchange: Exchange, path: string): Promise<boolean> {
    const { request, url } = exchange;
    const { singleSignOn } = this.options;
    const asked = `${request.method} ${path}`;
    const linkToken = request.method === 'GET' && !path.startsWith('/api/') ? url.searchParams.get('token') : null;
    const isCallback =
      request.method === 'GET' && (path === CALLBACK_PATH || url.pathname === singleSignOn?.callbackPath);
    if (asked === 'POST /sign-in') {
      const form = await readForm(request);
      await this.withToken(exchange, form.get('token') ?? '', safeRedirectPath(form.get('next')));
    } else if (asked === 'GET /sign-in') this.showPage(exchange, safeRedirectPath(url.searchParams.get('next')));
    else if (asked === 'GET /sign-in/continue') addKey(exchange);
    else if (asked === 'POST /sign-out') await this.signOut(exchange);
    else if (asked === 'GET /oauth2/redirect' && singleSignOn) await this.toProvider(exchange, singleSignOn);
    else if (isCallback && singleSignOn) await this.fromProvider(exchange, singleSignOn);
    else if (linkToken !== null) await this.withToken(exchange, linkToken, safeRedirectPath(request.url));
    else return false;
    return true;
  }

  showPage({ response }: Exchange, next: string, problem?: string): void {
    const { tokenHint, singleSignOn } = this.options;
    reply(response, 401, 'text/html', signInPage({ next, problem, tokenHint, singleSignOn: Boolean(singleSignOn) }));
  }

  private async withToken(exchange: Exchange, typed: string, next: string): Promise<void> {
    const token = typed.trim().replace(/^Bearer +/i, '');
    if (await this.options.access.identify(token)) {
      await this.begin(exchange, { token, ttlSeconds: TOKEN_SESSION_SECONDS, next });
    } else this.showPage(exchange, next, 'That token is not valid.');
  }

  private async toProvider(exchange: Exchange, provider: SingleSignOn): Promise<void> {
    const { request, url } = exchange;
    const begun = await provider.begin(safeRedirectPath(url.searchParams.get('redirect')), ownUrlOf(request));
    // The callback may lie outside our base path.
    setCookie(exchange, ATTEMPT_COOKIE, begun.attempt, ATTEMPT_SECONDS, '/');
    redirect(exchange.response, begun.url);
  }

  private async fromProvider(exchange: Exchange, provider: SingleSignOn): Promise<void> {
    const { request, url } = exchange;
    setCookie(exchange, ATTEMPT_COOKIE, '', 0, '/');
    try {
      await this.begin(exchange, await provider.finish(url.search, readCookie(request.headers, ATTEMPT_COOKIE)));
    } catch (error) {
      if (!hasCode(error, 'Unauthenticated')) throw error;
      this.showPage(exchange, safeRedirectPath(undefined), error.message);
    }
  }

  private async begin(exchange: Exchange, { token, ttlSeconds, next }: SignedIn): Promise<void> {
    const { request, response } = exchange;
    const { sessions } = this.options;
    const key = acceptsHtml(request) ? randomSecret() : undefined;
    await sessions.end(request.headers);
    const secret = await sessions.begin({ token, key }, ttlSeconds);
    setCookie(exchange, sessionCookieName(request.headers.host), secret, ttlSeconds);
    redirect(response, key ? next + SESSION_KEY_FRAGMENT + key : next);
  }

  private async signOut(exchange: Exchange): Promise<void> {
    const { headers } = exchange.request;
    await this.options.sessions.end(headers);
    setCookie(exchange, sessionCookieName(headers.host), '', 0);
    redirect(exchange.response, safeRedirectPath(undefined));
  }
}

export function acceptsHtml({ headers }: IncomingMessage): boolean {
  return (headers.accept ?? '').includes('text/html');
}

/** The host has passed `checkHost`, and a provider sends users back only to an address that was registered with it. */
function ownUrlOf(request: IncomingMessage): string {
  const address = `${isHttps(request) ? 'https' : 'http'}://${request.headers.host ?? ''}`;
  if (!URL.canParse(address)) throw new HeadwayError('Invalid', 'the request does not name a host');
  return new URL(address).origin + BASE_PATH;
}

function addKey({ request, response, url }: Exchange): void {
  const nonce = String(request.headers['x-nonce']);
  reply(response, 200, 'text/html', addKeyPage(safeRedirectPath(url.searchParams.get('next')), nonce));
}

function setCookie(
  { request, response }: Exchange,
  name: string,
  value: string,
  maxAge: number,
  path = BASE_PATH || '/',
): void {
  // Lax, so that a link from a chat or a CI log opens the run.
  const options = {
    path,
    maxAge: Math.min(maxAge, MAX_COOKIE_SECONDS),
    httpOnly: true,
    sameSite: 'Lax',
    secure: isHttps(request),
  } as const;
  response.appendHeader('set-cookie', serialize(name, value, options));
}

async function readForm(request: IncomingMessage): Promise<URLSearchParams> {
  let text = '';
  for await (const chunk of request.setEncoding('latin1').iterator({ destroyOnReturn: false })) {
    text += chunk;
    if (text.length > FORM_LIMIT_BYTES) throw new HeadwayError('TooLarge', 'the sign-in form is too large');
  }
  return new URLSearchParams(text);
}
