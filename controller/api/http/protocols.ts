// HTTP/1.1 and gRPC share one port, with or without TLS. A connection's first bytes say which it is.
import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';

/**
 * Longer than a proxy's or a client's own, so that they never write to a connection that we are closing. It holds
 * before the first request too, since pools open connections ahead of need.
 */
export const KEEP_ALIVE_MS = 75_000;
const TLS_HANDSHAKE = 0x16;
/** HTTP/2's preface begins with a method that is reserved for it. */
const HTTP2_START = 'PRI ';

export type Accept = (socket: Socket) => void;

export interface TlsAcceptor {
  accept: Accept;
  onSecured(listener: (socket: TLSSocket) => void): void;
  /** Tells a gRPC client that came without TLS what is wrong. */
  refuseGrpc: Accept;
}

export interface GrpcServer {
  accept: Accept;
  /** Takes no further calls. */
  close(): void;
}

export interface ProtocolServers {
  readonly tls?: TlsAcceptor;
  readonly http: Accept;
  /** Called for the first gRPC connection. */
  readonly openGrpc: () => Promise<GrpcServer>;
}

export class Protocols {
  private grpc?: Promise<GrpcServer>;
  private hasWarned = false;

  constructor(
    private readonly servers: ProtocolServers,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    servers.tls?.onSecured((socket) => (socket.alpnProtocol === 'h2' ? this.toGrpc(socket) : servers.http(socket)));
  }

  accept(socket: Socket): void {
    const { tls, http } = this.servers;
    const cancelLimit = this.clock.after(KEEP_ALIVE_MS, () => socket.destroy());
    socket.once('close', cancelLimit);
    // Only Node's HTTP parser closes a connection that the client has half closed.
    socket.allowHalfOpen = false;
    peek(socket, HTTP2_START.length, (start) => {
      const isHttp2 = start.toString('latin1').startsWith(HTTP2_START);
      if (tls && isHttp2) return tls.refuseGrpc(socket);
      cancelLimit();
      if (isHttp2) return this.toGrpc(socket);
      if (start[0] === TLS_HANDSHAKE && tls) return tls.accept(socket);
      if (start[0] === TLS_HANDSHAKE) this.warnOfTls();
      socket.allowHalfOpen = true;
      http(socket);
      socket.resume();
    });
  }

  async close(): Promise<void> {
    (await this.grpc?.catch(() => undefined))?.close();
  }

  private toGrpc(socket: Socket): void {
    this.grpc ??= this.servers.openGrpc();
    this.grpc
      .then((grpc) => socket.destroyed || grpc.accept(socket))
      .catch((error) => {
        this.log.error({ err: error }, 'a gRPC connection failed');
        socket.destroy();
      });
  }

  /** A TLS client can be told nothing that it would show. */
  private warnOfTls(): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    const advice = 'give the argo CLI ARGO_SECURE=false, or start the server with --tls-cert or --tls-self-signed';
    this.log.warn({}, `a client tried TLS, which is off; ${advice}`);
  }
}

/** Leaves the socket paused, with all that was read put back. */
function peek(socket: Socket, length: number, then: (start: Buffer) => void): void {
  let start = Buffer.alloc(0);
  const collect = (chunk: Buffer): void => {
    start = Buffer.concat([start, chunk]);
    if (start.length < length) return;
    socket.off('data', collect).pause().unshift(start);
    then(start.subarray(0, length));
  };
  socket.on('data', collect);
}
