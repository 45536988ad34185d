import type { HttpBindings } from '@hono/node-server';
import { Hono, type Context as HonoContext } from 'hono';
import { jsonChunks } from '@/controller/base/large-json';
import { BASE_PATH } from '@/lib/api/base-path';
import { failureOf } from '@/lib/api/failure';
import { SESSION_KEY_HEADER, SESSION_KEY_PARAMETER } from '@/lib/api/session';
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import { stringifyJson } from '@/lib/model/json-text';
import { RequestAccess } from '../auth/request-access';
import type { Sessions } from '../auth/sessions';
import type { Services } from '../service/context';
import { type Chunks, type Encoder, encodeReply } from '../service/lazy-reply';
import { ARGO_ROUTES } from './argo';
import { ARTIFACT_ROUTES } from './artifacts';
import { readJson } from './body';
import { HEADWAY_ROUTES } from './headway';
import type { RouteCall } from './route';

/** The Node objects are absent when Next.js passes the request on. With an `encoder`, only failures are JSON. */
type RouterEnv = { Bindings: Partial<HttpBindings> & { encoder?: Encoder } };
export type Router = Hono<RouterEnv>;

/** The paths that are the router's, below the base path. All others are pages. */
export const ROUTER_PATH = /^\/((api|(input-)?artifacts(-by-uid)?|artifact-files)\/|metrics\/?$)/;

export function createRouter(context: Services, sessions: Pick<Sessions, 'tokenOf'>): Router {
  const report = (error: unknown): void => {
    if (!isHeadwayError(error)) context.log.error({ err: error }, 'a request failed');
  };

  async function callOf({ req, env }: HonoContext<RouterEnv>): Promise<RouteCall> {
    const signal = disconnection(req.raw, env);
    const url = new URL(req.url);
    const key = req.header(SESSION_KEY_HEADER) ?? req.query(SESSION_KEY_PARAMETER);
    url.searchParams.delete(SESSION_KEY_PARAMETER);
    const access = new RequestAccess(context.access, () => sessions.tokenOf(req.header(), key));
    const caller = await access.check();
    return {
      request: req.raw,
      url,
      params: req.param(),
      query: Object.fromEntries(url.searchParams),
      json: () => readJson(req.raw),
      call: (verb, ...input) => verb({ ...context, access, caller }, ...input),
      reauthorise: () => access.check(),
      signal,
      clock: context.clock,
      report,
      encoder: env.encoder,
      disconnect: env.outgoing && (() => env.outgoing?.destroy()),
    };
  }

  // Not strict, because Argo's clients end a path with a slash to mean "every namespace".
  const router: Router = new Hono({ strict: false });
  for (const { method, path, handle } of [...ARGO_ROUTES, ...ARTIFACT_ROUTES, ...HEADWAY_ROUTES]) {
    router.on(method, BASE_PATH + path, async (hono) => {
      const reply = await handle((await callOf(hono)) as RouteCall<never>);
      if (reply instanceof Response) return reply;
      return jsonReply(await encodeReply(reply ?? {}, hono.env.encoder ?? jsonChunks), 200);
    });
  }
  router.notFound(({ req }) =>
    failureReply(new HeadwayError('NotFound', `there is no route ${req.method} ${req.path}`)),
  );
  return router.onError((error, { env: { incoming, outgoing } }) => {
    report(error);
    // Nothing will read the rest of the body, so the connection cannot take another request.
    if (incoming?.readableDidRead && !incoming.complete) outgoing?.setHeader('connection', 'close');
    return failureReply(error);
  });
}

/** The adapter makes `request.signal` on first use, and so misses a client that left before then. */
function disconnection(request: Request, { outgoing }: RouterEnv['Bindings']): AbortSignal {
  if (!outgoing) return request.signal;
  if (outgoing.closed) return AbortSignal.abort();
  const client = new AbortController();
  outgoing.once('close', () => outgoing.writableFinished || client.abort());
  return client.signal;
}

export function failureReply(error: unknown): Response {
  const { status, body } = failureOf(error);
  return jsonReply([Buffer.from(stringifyJson(body))], status);
}

/** With its length, so that a short one is not compressed. */
function jsonReply(chunks: Chunks, status: number): Response {
  const length = String(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  const headers = { 'content-type': 'application/json', 'content-length': length, 'cache-control': 'no-store' };
  const body = new ReadableStream({
    start(out) {
      // They may be shared with other replies, so they are not copied.
      for (const chunk of chunks) out.enqueue(chunk);
      out.close();
    },
  });
  return new Response(body, { status, headers });
}
