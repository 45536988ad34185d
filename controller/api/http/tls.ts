import { createPrivateKey, X509Certificate } from 'node:crypto';
import { createServer as createHttp2Server } from 'node:http2';
import { createSecureContext, createServer } from 'node:tls';
import type { CancelTimer, Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf, sameData } from '@/lib/model/json';
import type { TlsAcceptor } from './protocols';

/** Polled, since a watch on a file misses the swap of a symlink above it, which is how Kubernetes renews a Secret. */
export const RELOAD_MS = 10_000;
const HANDSHAKE_LIMIT_MS = 30_000;
/** The server's order decides: a client that knows both stays on HTTP/1.1, and gRPC clients offer only h2. */
const PROTOCOLS = ['http/1.1', 'h2'];
const PLAIN_GRPC_REFUSAL = {
  'content-type': 'application/grpc',
  'grpc-status': '3',
  'grpc-message': 'this port speaks TLS; give the argo CLI ARGO_SECURE=true',
};

/** In PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface CertificateSource {
  /** For messages. */
  readonly name: string;
  read(): Promise<KeyPair>;
}

export interface Tls extends TlsAcceptor {
  close(): void;
}

/** New connections get the source's newest certificate. While it has none that can be used, the last one stays. */
export async function tlsFrom(source: CertificateSource, clock: Clock, log: Log): Promise<Tls> {
  const server = createServer({ ALPNProtocols: PROTOCOLS, handshakeTimeout: HANDSHAKE_LIMIT_MS });
  // Node only reports a handshake that timed out.
  server.on('tlsClientError', (_, socket) => socket.destroy());
  const plain = createHttp2Server().on('stream', (stream) =>
    stream.on('error', () => {}).respond(PLAIN_GRPC_REFUSAL, { endStream: true }),
  );
  let current: KeyPair | undefined;
  let lastProblem: unknown;
  let cancelReload: CancelTimer | undefined;

  async function load(): Promise<void> {
    const pair = await source.read();
    if (sameData(pair, current)) return;
    const { validTo, fingerprint256 } = checkKeyPair(pair);
    server.setSecureContext(pair);
    current = pair;
    const facts = { source: source.name, validTo, fingerprint: fingerprint256 };
    if (Date.parse(validTo) < clock.now()) log.warn(facts, 'the TLS certificate has expired');
    else log.info(facts, 'loaded the TLS certificate');
  }

  async function reload(): Promise<void> {
    const problem = await load().catch(messageOf);
    if (problem && problem !== lastProblem)
      log.warn({ source: source.name, problem }, 'keeping the last TLS certificate');
    lastProblem = problem;
    if (cancelReload) cancelReload = clock.after(RELOAD_MS, reload);
  }

  await load().catch((error) => {
    throw new HeadwayError('Invalid', `cannot serve TLS from ${source.name}: ${messageOf(error)}`);
  });
  cancelReload = clock.after(RELOAD_MS, reload);
  return {
    accept: (socket) => server.emit('connection', socket),
    onSecured: (listener) => server.on('secureConnection', listener),
    refuseGrpc: (socket) => plain.emit('connection', socket),
    close() {
      cancelReload?.();
      cancelReload = undefined;
    },
  };
}

/** OpenSSL accepts an empty pair, or a key of another type, and then fails every handshake. */
export function checkKeyPair({ cert, key }: KeyPair): X509Certificate {
  const certificate = parsed('the certificate is not in PEM', () => new X509Certificate(cert));
  const privateKey = parsed('the key is not a PEM private key without a passphrase', () => createPrivateKey(key));
  if (!certificate.checkPrivateKey(privateKey)) throw new Error('the key does not belong to the certificate');
  // A server whose new context fails would be left half changed.
  createSecureContext({ cert, key });
  return certificate;
}

function parsed<T>(problem: string, parse: () => T): T {
  try {
    return parse();
  } catch {
    throw new Error(problem);
  }
}
