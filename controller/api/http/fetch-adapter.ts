// Between Node's server and a function from Request to Response.
import type { IncomingMessage, ServerResponse } from 'node:http';
import compression from 'compression';
import type { BoundRoute } from './route-table';

type Middleware = (incoming: IncomingMessage, outgoing: ServerResponse, next: () => void) => void;

/** Typed for Express, though it needs only Node's own objects. It leaves a reply marked `no-transform` alone. */
const compress = compression({ threshold: '8kb' }) as Middleware;

/** Rejects if the body breaks off, so that the connection is cut and a part is not taken for the whole. */
export async function answerWith(
  route: BoundRoute,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const client = new AbortController();
  outgoing.once('close', () => outgoing.writableFinished || client.abort());
  const request = requestOf(incoming, client.signal);
  const { status, headers, body } = await route(request);
  outgoing.statusCode = status;
  for (const [name, value] of headers) outgoing.setHeader(name, value);
  // Nothing will read the rest, so the connection cannot take another request.
  if (incoming.readableDidRead && !incoming.complete) outgoing.setHeader('connection', 'close');
  compress(incoming, outgoing, () => {});
  if (body) await send(body.getReader(), outgoing, request);
  outgoing.end();
}

function requestOf(incoming: IncomingMessage, signal: AbortSignal): Request {
  const { method, url } = incoming;
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  // Not destroyed when a route stops reading, since its refusal has yet to be sent.
  const body = method === 'GET' ? undefined : incoming.iterator({ destroyOnReturn: false });
  return new Request(`http://headway.invalid${url}`, { method, headers, signal, body, duplex: 'half' } as RequestInit);
}

/** Takes the request, not only its signal, which stops following the client once the request has been collected. */
async function send(reader: ReadableStreamDefaultReader, outgoing: ServerResponse, request: Request): Promise<void> {
  let resume = (): void => {};
  const cancel = (): void => {
    resume();
    reader.cancel().catch(() => {});
  };
  if (request.signal.aborted) return cancel();
  request.signal.addEventListener('abort', cancel);
  outgoing.on('drain', () => resume());
  for (let next = await reader.read(); !next.done && !request.signal.aborted; next = await reader.read()) {
    if (outgoing.write(next.value)) continue;
    await new Promise<void>((resolve) => {
      resume = resolve;
    });
  }
}
