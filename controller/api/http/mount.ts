import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline, Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import { getRequestListener } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { failureReply, type Router } from '../routes/router';

export type NodeHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

type Middleware = (...args: [...Parameters<NodeHandler>, () => void]) => void;

/** Typed for Express, though it needs only Node's own objects. It leaves a reply marked `no-transform` alone. */
async function loadCompression(): Promise<Middleware> {
  return (await import('compression')).default({ threshold: '8kb' }) as Middleware;
}

/** The adapter would keep a promise for each chunk until the stream ends, and a watch may stay open for months. */
function sendIfStream(reply: Response, response: ServerResponse): Response {
  if (!reply.body || !reply.headers.has('x-accel-buffering')) return reply;
  response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
  const chunks = Readable.fromWeb(reply.body as ReadableStream, { objectMode: true, highWaterMark: 1 });
  // The pipeline's `close` listeners and ours are just over the ten at which Node warns of a leak.
  response.setMaxListeners(20);
  // A stream reports its own failure, and a reader may leave.
  pipeline(chunks, response, () => {});
  return RESPONSE_ALREADY_SENT;
}

/** The router, as a handler for Node's server. */
export function mount(router: Router): NodeHandler {
  const answer: Parameters<typeof getRequestListener>[0] = async (request, env) =>
    sendIfStream(await router.fetch(request, env), env.outgoing as ServerResponse);
  const listener = getRequestListener(answer, {
    hostname: 'localhost',
    // Next.js and `fetch` share this process, and need the real Request and Response.
    overrideGlobalObjects: false,
    errorHandler: (error) => failureReply(new HeadwayError('Invalid', messageOf(error))),
  });
  let compress: Middleware | undefined;
  return async (request, response) => {
    // Its table of media types takes a megabyte, which a server that nobody calls need not hold.
    if (request.headers['accept-encoding']) (compress ??= await loadCompression())(request, response, () => {});
    return listener(request, response);
  };
}
