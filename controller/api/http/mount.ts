import type { IncomingMessage, ServerResponse } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import compression from 'compression';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { failureReply, type Router } from '../routes/router';

export type NodeHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Typed for Express, though it needs only Node's own objects. It leaves a reply marked `no-transform` alone. */
const compress = compression({ threshold: '8kb' }) as (...args: [...Parameters<NodeHandler>, () => void]) => void;

/** The router, as a handler for Node's server. */
export function mount(router: Router): NodeHandler {
  const listener = getRequestListener(router.fetch, {
    hostname: 'localhost',
    // Next.js and `fetch` share this process, and need the real Request and Response.
    overrideGlobalObjects: false,
    errorHandler: (error) => failureReply(new HeadwayError('Invalid', messageOf(error))),
  });
  return (request, response) => {
    compress(request, response, () => {});
    return listener(request, response);
  };
}
