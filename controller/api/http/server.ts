import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { type AddressInfo, isIPv6, type Socket } from 'node:net';
import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { failureOf } from '@/lib/api/failure';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { isEncrypted } from './headers';
import { type Accept, KEEP_ALIVE_MS, type ProtocolServers, Protocols } from './protocols';
import { reply } from './replies';

/** How long requests under way get to finish. Streams never do, and are then cut; their clients reconnect. */
const DRAIN_MS = 500;

export interface WebServer {
  readonly port: number;
  readonly url: string;
  /** Connections that come before this wait for it. */
  start(servers: Omit<ProtocolServers, 'http'> & { readonly http: RequestListener }): void;
  close(): Promise<void>;
}

interface ListenOptions {
  readonly secure: boolean;
  readonly clock: Clock;
  readonly log: Log;
}

/** Takes the port first, so that a second server fails before it has touched anything. */
export async function listen(host: string, wantedPort: number, options: ListenOptions): Promise<WebServer> {
  const { secure, clock, log } = options;
  // After a TLS handshake, the time for the headers is also how long an unused connection is kept.
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, headersTimeout: KEEP_ALIVE_MS });
  // Node's HTTP server enforces its timeouts only if it listens itself, so it does, and we stand before its parser.
  const [parseHttp] = server.listeners('connection') as [Accept];
  const sockets = new Set<Socket>();
  let protocols: Protocols | undefined;
  server.removeAllListeners('connection').on('connection', (socket: Socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket));
    protocols?.accept(socket);
  });
  await once(server.listen(wantedPort, host), 'listening').catch((error) => {
    throw new HeadwayError('Unavailable', describeListenError(error, host, wantedPort));
  });
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `${secure ? 'https' : 'http'}://${reachableName(host)}:${port}`,
    start({ http, ...others }) {
      server.on('request', (request, response) =>
        (secure && !isEncrypted(request) ? refusePlain : http)(request, response),
      );
      protocols = new Protocols({ ...others, http: parseHttp.bind(server) }, clock, log);
      for (const socket of sockets) protocols.accept(socket);
    },
    async close() {
      const cancelForceClose = clock.after(DRAIN_MS, () => {
        for (const socket of sockets) socket.destroy();
      });
      await Promise.all([once(server.close(), 'close'), protocols?.close()]);
      cancelForceClose();
    },
  };
}

const refusePlain: RequestListener = (_, response) => {
  const { status, body } = failureOf(
    new HeadwayError('Invalid', 'this port speaks TLS; begin its address with https://'),
  );
  reply(response, status, 'application/json', JSON.stringify(body));
};

function reachableName(host: string): string {
  if (host === '0.0.0.0' || host === '::') return 'localhost';
  return isIPv6(host) ? `[${host}]` : host;
}

function describeListenError(error: NodeJS.ErrnoException, host: string, port: number): string {
  if (error.code === 'EADDRINUSE') return `port ${port} on ${host} is in use; choose another with --port`;
  if (error.code === 'EACCES') return `this user may not listen on port ${port}; choose another with --port`;
  return `cannot listen on ${host}:${port} (${messageOf(error)}); check --host`;
}
