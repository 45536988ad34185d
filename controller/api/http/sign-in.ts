import type { IncomingMessage, ServerResponse } from 'node:http';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import type { Access } from '../auth/access';
import { readCookie, sessionCookieName } from '../auth/credentials';
import { setCookie } from './cookies';
import { ownPage, redirect, reply } from './replies';
import { signInPage } from './sign-in-page';

/** Room for a Kubernetes token, and all that is ever read from a stranger. */
const FORM_LIMIT_BYTES = 16 * 1024;
const TOKEN_COOKIE_SECONDS = 30 * 24 * 3600;
const ATTEMPT_COOKIE = 'headway-sign-in';
export const ATTEMPT_SECONDS = 600;

/** A provider that the browser is sent to, and comes back from. */
export interface SingleSignOn {
  /** `attempt` is kept by the browser meanwhile. */
  begin(next: string): Promise<{ url: string; attempt: string }>;
  finish(query: string, attempt: string | undefined): Promise<{ token: string; lifeSeconds: number; next: string }>;
}

export interface SignInOptions {
  readonly access: Access;
  readonly tokenHint?: string;
  readonly singleSignOn?: SingleSignOn;
}

export interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly url: URL;
}

/** The ways in which a browser gets, and gives up, its cookie. */
export class SignIn {
  constructor(private readonly options: SignInOptions) {}

  /** False if the request is not about signing in or out. */
  async handle(exchange: Exchange, path: string): Promise<boolean> {
    const { request, url } = exchange;
    const { singleSignOn } = this.options;
    const asked = `${request.method} ${path}`;
    const linkToken = request.method === 'GET' && !path.startsWith('/api/') ? url.searchParams.get('token') : null;
    if (asked === 'POST /sign-in') {
      const form = await readForm(request);
      await this.withToken(exchange, form.get('token') ?? '', ownPage(form.get('next')));
    } else if (asked === 'GET /sign-in') this.showPage(exchange, ownPage(undefined));
    else if (asked === 'POST /sign-out') this.keep(exchange, { token: '', lifeSeconds: 0, next: ownPage(undefined) });
    else if (asked === 'GET /oauth2/redirect' && singleSignOn) await this.toProvider(exchange, singleSignOn);
    else if (asked === 'GET /oauth2/callback' && singleSignOn) await this.fromProvider(exchange, singleSignOn);
    else if (linkToken !== null) await this.withToken(exchange, linkToken, ownPage(request.url));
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
      this.keep(exchange, { token, lifeSeconds: TOKEN_COOKIE_SECONDS, next });
    } else this.showPage(exchange, next, 'That token is not valid.');
  }

  private async toProvider({ request, response, url }: Exchange, provider: SingleSignOn): Promise<void> {
    const begun = await provider.begin(ownPage(url.searchParams.get('redirect')));
    setCookie(request, response, { name: ATTEMPT_COOKIE, value: begun.attempt, lifeSeconds: ATTEMPT_SECONDS });
    redirect(response, begun.url);
  }

  private async fromProvider(exchange: Exchange, provider: SingleSignOn): Promise<void> {
    const { request, response, url } = exchange;
    setCookie(request, response, { name: ATTEMPT_COOKIE, value: '', lifeSeconds: 0 });
    try {
      this.keep(exchange, await provider.finish(url.search, readCookie(request.headers.cookie, ATTEMPT_COOKIE)));
    } catch (error) {
      if (!hasCode(error, 'Unauthenticated')) throw error;
      this.showPage(exchange, ownPage(undefined), error.message);
    }
  }

  private keep({ request, response }: Exchange, session: { token: string; lifeSeconds: number; next: string }): void {
    const name = sessionCookieName(request.headers.host);
    setCookie(request, response, { name, value: session.token, lifeSeconds: session.lifeSeconds });
    redirect(response, session.next);
  }
}

async function readForm(request: IncomingMessage): Promise<URLSearchParams> {
  let text = '';
  for await (const chunk of request.setEncoding('latin1').iterator({ destroyOnReturn: false })) {
    text += chunk;
    if (text.length > FORM_LIMIT_BYTES) throw new HeadwayError('TooLarge', 'the sign-in form is too large');
  }
  return new URLSearchParams(text);
}
