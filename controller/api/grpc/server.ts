// Argo's gRPC services. Each call is answered by its route in the router, so the two protocols cannot differ.

import { once } from 'node:events';
import type { ReadableStream } from 'node:stream/web';
import { Metadata, Server, ServerCredentials, type ServerDuplexStream } from '@grpc/grpc-js';
import { type FailureBody, failureOf } from '@/lib/api/failure';
import { getOrInsert } from '@/lib/base/maps';
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import { bearerToken, unauthenticated } from '../auth/credentials';
import type { MiddlewareOptions } from '../http/middleware';
import { checkHost } from '../http/origin';
import { type GrpcServer, KEEP_ALIVE_MS } from '../http/protocols';
import { BODY_LIMIT_BYTES } from '../routes/body';
import type { Router } from '../routes/router';
import type { Encoder } from '../service/lazy-reply';
import { decode } from './decode';
import { encoding } from './encode';
import type { Fields } from './json-forms';
import { restRequest } from './rest-request';
import { METHODS, type Method } from './schema';

/** An error's message travels percent-encoded in a header, and clients refuse headers of more than 8 KiB. */
const MAX_MESSAGE_BYTES = 2500;
const SERVER_OPTIONS = {
  'grpc.enable_channelz': 0,
  'grpc.max_receive_message_length': BODY_LIMIT_BYTES,
  'grpc.max_concurrent_streams': 1000,
  'grpc.max_connection_idle_ms': KEEP_ALIVE_MS,
  // Ends the watches of a client that has vanished, and keeps proxies from closing a quiet one.
  'grpc.keepalive_time_ms': 30_000,
};

type Call = ServerDuplexStream<Buffer, Buffer>;
type Rules = Pick<MiddlewareOptions, 'access' | 'limiter' | 'host' | 'allowedHosts' | 'log'>;

const encoders = new Map<string, Encoder>();

/** One for each type, since replies remember their encodings by it. Its single chunk is the message. */
function encoderOf({ replyType }: Method): Encoder {
  return getOrInsert(
    encoders,
    replyType,
    () =>
      function* (data) {
        return [yield* encoding(replyType, data)];
      },
  );
}

export function openGrpc(router: Router, rules: Rules): GrpcServer {
  const server = new Server(SERVER_OPTIONS);
  const asIs = (bytes: Buffer): Buffer => bytes;
  for (const method of METHODS) {
    // All kinds of call look alike on the wire. This kind alone lets us check the token before the request is read.
    server.register(method.name, (call: Call) => void handle(call, method, router, rules), asIs, asIs, 'bidi');
  }
  // TLS has ended before a connection gets here.
  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  return { accept: (socket) => injector.injectConnection(socket), close: () => injector.destroy() };
}

async function handle(call: Call, method: Method, router: Router, rules: Rules): Promise<void> {
  const ended = new AbortController();
  const { signal } = ended;
  call.once('cancelled', () => ended.abort());
  let release: (() => void) | undefined;
  try {
    const headers = headersOf(call);
    release = await admit(call, headers, rules);
    const message = decode(method.requestType, await requestOf(call, signal)) as Fields;
    const response = await router.fetch(restRequest(method, message, { headers, signal }), {
      encoder: encoderOf(method),
    });
    const failure = await sendReply(call, method, response, signal);
    if (failure) fail(call, failure);
    else call.end();
  } catch (error) {
    if (signal.aborted) return;
    if (!isHeadwayError(error)) rules.log.error({ err: error }, 'a request failed');
    fail(call, failureOf(error).body);
  } finally {
    ended.abort();
    release?.();
  }
}

/** The token, and what a webhook's bindings may read. */
function headersOf({ metadata }: Call): Record<string, string> {
  const wanted = ([name, value]: [string, unknown]): boolean =>
    typeof value === 'string' && (name === 'authorization' || name.startsWith('x-'));
  return Object.fromEntries(Object.entries(metadata.getMap()).filter(wanted)) as Record<string, string>;
}

/** The checks of the security middleware that are not about browsers. Gives the function that releases the slot. */
async function admit(call: Call, headers: Record<string, string>, rules: Rules): Promise<() => void> {
  const address = call.getPeer().replace(/:\d+$/, '');
  rules.limiter.count(address);
  checkHost({ host: call.getHost() }, rules);
  const token = bearerToken(headers);
  const caller = await rules.access.identify(token);
  if (!caller) throw unauthenticated(token);
  return rules.limiter.acquire(`${caller.name} ${address}`);
}

async function requestOf(call: Call, signal: AbortSignal): Promise<Buffer> {
  signal.throwIfAborted();
  for await (const bytes of call.iterator({ destroyOnReturn: false })) return bytes;
  throw new HeadwayError('Invalid', 'the call has no request');
}

/** Gives the failure that the response ends with, if any. A stream is read only as fast as the client reads. */
async function sendReply(
  call: Call,
  { streams }: Method,
  response: Response,
  signal: AbortSignal,
): Promise<FailureBody | undefined> {
  if (!response.ok) return response.json();
  // A client may wait for these to know that its watch has begun.
  if (streams) call.sendMetadata(new Metadata());
  let isOpening = streams;
  for await (const chunk of response.body as ReadableStream<Uint8Array>) {
    const message = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    if (!isOpening && !call.write(message) && streams) await once(call, 'drain', { signal });
    isOpening = false;
  }
  return undefined;
}

function fail(call: Call, { code, message }: FailureBody): void {
  const bytes = Buffer.from(message);
  const details = bytes.toString('utf8', 0, MAX_MESSAGE_BYTES) + (bytes.length > MAX_MESSAGE_BYTES ? '…' : '');
  call.emit('error', { code, details });
}
