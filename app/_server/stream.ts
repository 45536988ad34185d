import { failureOf } from '@/lib/api/failure';
import { service } from './service';

/** Proxies close a connection that is silent for a minute. */
const KEEP_ALIVE_MS = 15_000;
/** A comment with no words: the `argo` CLI takes any longer line for data. */
const EVENT_STREAM_PING = ':\n\n';
const encoder = new TextEncoder();

/** Starts a stream, which must end when the signal fires. If it rejects, the caller gets an ordinary error reply. */
export type Open<T> = (signal: AbortSignal) => Promise<AsyncIterable<T>>;

export interface Framing<T> {
  readonly headers: Readonly<Record<string, string>>;
  readonly item: (item: T) => string | Uint8Array;
  /** The last frame of a stream that broke. Without one the connection is cut, so that a part is not taken for all. */
  readonly failure?: (error: unknown) => string;
  /** Sent at once, and whenever the stream is quiet. */
  readonly ping?: string;
}

/** Batches in Argo's framing: `{"result": ...}` as events for a client that asks for them, and otherwise as lines. */
export function argoStream<T>(request: Request, open: Open<readonly T[]>): Promise<Response> {
  const asEvents = request.headers.get('accept')?.includes('text/event-stream');
  const frame = (data: object): string =>
    asEvents ? `data: ${JSON.stringify(data)}\n\n` : `${JSON.stringify(data)}\n`;
  return streamReply(request, open, {
    headers: { 'content-type': asEvents ? 'text/event-stream' : 'application/json' },
    item: (batch) => batch.map((result) => frame({ result })).join(''),
    failure: (error) => frame({ error: failureOf(error).body }),
    ping: asEvents ? EVENT_STREAM_PING : undefined,
  });
}

/** Takes the next item only when the client has taken the last, so a slow reader costs no memory here. */
export async function streamReply<T>(request: Request, open: Open<T>, framing: Framing<T>): Promise<Response> {
  const reader = new AbortController();
  const end = (): void => reader.abort();
  request.signal.addEventListener('abort', end, { once: true });
  if (request.signal.aborted) end();
  try {
    const body = framedBody((await open(reader.signal))[Symbol.asyncIterator](), framing, reader);
    // `no-transform` keeps compression, and the last header nginx, from holding frames back.
    const headers = { 'cache-control': 'no-store, no-transform', 'x-accel-buffering': 'no', ...framing.headers };
    return new Response(body, { headers });
  } catch (error) {
    end();
    throw error;
  }
}

function framedBody<T>(items: AsyncIterator<T>, framing: Framing<T>, reader: AbortController): ReadableStream {
  const bytes = (frame: string | Uint8Array): Uint8Array => (typeof frame === 'string' ? encoder.encode(frame) : frame);
  let keepAlive: NodeJS.Timeout | undefined;
  let cancelled = false;
  const finish = (): void => {
    clearInterval(keepAlive);
    reader.abort();
    items.return?.().catch((error) => service().report(error));
  };
  return new ReadableStream<Uint8Array>({
    start(out) {
      const { ping } = framing;
      // Next.js holds the headers back until the first chunk, even an empty one.
      out.enqueue(bytes(ping ?? ''));
      if (ping) keepAlive = setInterval(() => (out.desiredSize ?? 0) > 0 && out.enqueue(bytes(ping)), KEEP_ALIVE_MS);
    },
    async pull(out) {
      try {
        const next = await items.next();
        if (cancelled) return;
        if (!next.done) return out.enqueue(bytes(framing.item(next.value)));
        out.close();
      } catch (error) {
        if (!reader.signal.aborted) service().report(error);
        if (cancelled) return;
        if (framing.failure) {
          out.enqueue(bytes(framing.failure(error)));
          out.close();
        } else out.error(error);
      }
      finish();
    },
    cancel() {
      cancelled = true;
      finish();
    },
  });
}
