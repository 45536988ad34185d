// Every request passes here first, so no page, route or file can forget a check.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Log } from '@/controller/base/log';
import { BASE_PATH } from '@/lib/api/base-path';
import { failureOf } from '@/lib/api/failure';
import { PAGE_KEY_HEADER, SESSION_KEY_HEADER, SESSION_KEY_PARAMETER } from '@/lib/api/session';
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import { bearerToken, unauthenticated } from '../auth/credentials';
import type { Sessions } from '../auth/sessions';
import { ROUTER_PATH } from '../routes/router';
import { isHttps, setSecurityHeaders } from './headers';
import type { Limiter } from './limits';
import type { NodeHandler } from './mount';
import { checkHost, checkOrigin, type HostRules } from './origin';
import { redirect, reply, safeRedirectPath } from './replies';
import { acceptsHtml, type Exchange, SignIn, type SignInOptions } from './sign-in';

/** Each returns the problem, or `undefined` if healthy. */
export interface Health {
  alive(): Promise<string | undefined>;
  ready(): Promise<string | undefined>;
}

export interface MiddlewareOptions extends SignInOptions, HostRules {
  readonly limiter: Limiter;
  readonly health: Health;
  readonly development: boolean;
  readonly log: Log;
}

export function securityMiddleware(options: MiddlewareOptions, handler: NodeHandler): RequestListener {
  const signIn = new SignIn(options);
  const { limiter } = options;

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { headers, method = 'GET' } = request;
    const address = request.socket.remoteAddress ?? '';
    const exchange = { request, response, url: parseTarget(request.url) };
    const { pathname, search } = exchange.url;
    const path = pathname.startsWith(`${BASE_PATH}/`) ? pathname.slice(BASE_PATH.length) : pathname;
    setSecurityHeaders(request, response, { path, development: options.development });
    limiter.count(address);
    if (path === '/healthz') return answerProbe(response, await options.health.alive());
    if (path === '/readyz') return answerProbe(response, await options.health.ready());

    checkHost(headers, options);
    checkOrigin(method, headers, options, isHttps(request));
    if (BASE_PATH && pathname === '/') return redirect(response, BASE_PATH + search);
    if (await signIn.handle(exchange, path)) return;
    const isPage = !ROUTER_PATH.test(path);
    const key = isPage ? await attachPageKey(request, options.sessions) : keyOf(exchange);
    const token = await options.sessions.tokenOf(headers, key);
    const caller = await options.access.identify(token);
    if (!caller && method === 'GET' && acceptsHtml(request)) {
      const next = safeRedirectPath(request.url);
      const lacksKey = !isPage && key === undefined && (await options.sessions.find(headers));
      if (!lacksKey) return signIn.showPage(exchange, next);
      return redirect(response, `${BASE_PATH}/sign-in/continue?next=${encodeURIComponent(next)}`);
    }
    if (!caller) throw unauthenticated(token);

    if (response.closed) return;
    response.once('close', limiter.acquire(`${caller.name} ${address}`));
    await handler(request, response);
  }

  return (request, response) => {
    handle(request, response).catch((error) => sendError(response, error, options.log));
  };
}

function parseTarget(target = '/'): URL {
  if (!target.startsWith('/')) throw new HeadwayError('Invalid', 'the request does not name a path');
  return new URL(`http://headway.invalid${target}`);
}

function keyOf({ request, url }: Exchange): string | undefined {
  return request.headers[SESSION_KEY_HEADER]?.toString() ?? url.searchParams.get(SESSION_KEY_PARAMETER) ?? undefined;
}

/** A page needs only the cookie, since it holds no data. The router, however it is reached, still asks for the key. */
async function attachPageKey({ headers }: IncomingMessage, sessions: Sessions): Promise<string | undefined> {
  const key = bearerToken(headers) ? undefined : (await sessions.find(headers))?.key;
  headers[PAGE_KEY_HEADER] = key ?? '';
  return key;
}

function answerProbe(response: ServerResponse, problem: string | undefined): void {
  reply(response, problem ? 503 : 200, 'text/plain', `${problem ?? 'ok'}\n`);
}

function sendError(response: ServerResponse, error: unknown, log: Log): void {
  if (!isHeadwayError(error) && !response.closed) log.error({ err: error }, 'a request failed');
  if (response.headersSent) {
    response.destroy();
    return;
  }
  const { status, body } = failureOf(error);
  // Otherwise Node reads the rest of the body, however long, to use the connection again.
  response.setHeader('connection', 'close');
  if (status === 401) response.setHeader('www-authenticate', 'Bearer');
  if (status === 429) response.setHeader('retry-after', '1');
  reply(response, status, 'application/json', JSON.stringify(body));
}
