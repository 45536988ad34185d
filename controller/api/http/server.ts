import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { systemClock } from '@/controller/base/clock';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';

/** Longer than a proxy's or a client's own, so that they never write to a connection that we are closing. */
const KEEP_ALIVE_MS = 75_000;
/** How long requests under way get to finish. Streams never do, and are then cut; their clients reconnect. */
const DRAIN_MS = 500;

export interface WebServer {
  readonly port: number;
  readonly url: string;
  /** Requests that come before this wait for it. */
  setListener(listener: RequestListener): void;
  close(): Promise<void>;
}

/** Takes the port first, so that a second server fails before it has touched anything. */
export async function listen(host: string, wantedPort: number): Promise<WebServer> {
  const queued: [IncomingMessage, ServerResponse][] = [];
  let current: RequestListener = (request, response) => queued.push([request, response]);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => current(request, response));
  await once(server.listen(wantedPort, host), 'listening').catch((error) => {
    throw new HeadwayError('Unavailable', describeListenError(error, host, wantedPort));
  });
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `http://${reachableName(host)}:${port}`,
    setListener(listener) {
      current = listener;
      for (const [request, response] of queued.splice(0)) listener(request, response);
    },
    async close() {
      const cancelForceClose = systemClock.after(DRAIN_MS, () => server.closeAllConnections());
      await once(server.close(), 'close');
      cancelForceClose();
    },
  };
}

function reachableName(host: string): string {
  if (host === '0.0.0.0' || host === '::') return 'localhost';
  return isIPv6(host) ? `[${host}]` : host;
}

function describeListenError(error: NodeJS.ErrnoException, host: string, port: number): string {
  if (error.code === 'EADDRINUSE') return `port ${port} on ${host} is in use; choose another with --port`;
  if (error.code === 'EACCES') return `this user may not listen on port ${port}; choose another with --port`;
  return `cannot listen on ${host}:${port} (${messageOf(error)}); check --host`;
}
