import { type CancelTimer, type Clock, every } from '@/controller/base/clock';
import { jsonChunks } from '@/controller/base/large-json';
import { ownTurn } from '@/controller/base/slices';
import { failureOf } from '@/lib/api/failure';
import { stringifyJson } from '@/lib/model/json-text';
import { type Chunks, type Encoder, encodeReply, LazyReply } from '../service/lazy-reply';

/** Proxies close a connection that is silent for a minute. */
const KEEP_ALIVE_MS = 15_000;
/** Answers about rights are cached for a further 10 s. */
const REAUTHORISE_MS = 30_000;
/** An empty SSE comment: the `argo` CLI treats any longer line as data. */
const EVENT_STREAM_PING = ':\n\n';
/** Up to this, an item's pieces are copied together. Beyond it they are shared with the other readers. */
const SMALL_ITEM_BYTES = 64 * 1024;
const encoder = new TextEncoder();

/** What a stream needs from the request that it answers. */
export interface StreamHost {
  readonly request: Request;
  /** Fires when the client disconnects. */
  readonly signal: AbortSignal;
  readonly clock: Clock;
  /** Rejects if the caller may no longer read what the stream carries. */
  readonly reauthorise: () => Promise<unknown>;
  /** Logs an error that is our bug rather than the caller's. */
  readonly report: (error: unknown) => void;
  /** The Node adapter ends a reply normally if its body fails early, so there we close the socket ourselves. */
  readonly disconnect?: () => void;
  /** For gRPC. Each chunk of the body but the first is then one message, and a failure breaks the body. */
  readonly encoder?: Encoder;
}

/** Starts a stream, which must end when the signal fires. If it rejects, the caller gets an ordinary error reply. */
type OpenStream<T> = (signal: AbortSignal) => Promise<AsyncIterable<T>>;

interface Framing<T> {
  readonly headers: Readonly<Record<string, string>>;
  readonly item: (item: T) => string | Uint8Array | Promise<Chunks>;
  /**
   * The last frame of a stream that failed. Without one the connection is cut, so that a truncated body does not look
   * complete.
   */
  readonly failure?: (error: unknown) => string;
  /** Sent at once, and whenever the stream is quiet. */
  readonly ping?: string;
}

/** Batches in Argo's framing: `{"result": ...}` as events for a client that asks for them, and otherwise as lines. */
export function argoStream<T>(host: StreamHost, open: OpenStream<readonly T[]>): Promise<Response> {
  const { encoder: toMessage } = host;
  if (toMessage) {
    const item = async (batch: readonly T[]): Promise<Chunks> => {
      const messages: Uint8Array[] = [];
      for (const result of batch) messages.push(...(await encodeReply(result, toMessage)));
      if (!areSmall(messages)) await ownTurn();
      return messages;
    };
    return streamReply(host, open, { headers: {}, item });
  }
  const asEvents = host.request.headers.get('accept')?.includes('text/event-stream');
  const [start, end] = asEvents ? ['data: ', '\n\n'] : ['', '\n'];
  const [before, after] = [Buffer.from(`${start}{"result":`), Buffer.from(`}${end}`)];
  const frame = (data: object): string => start + stringifyJson(data) + end;
  const lazyFrames = async (batch: readonly T[]): Promise<Chunks> => {
    const pieces: Uint8Array[] = [];
    for (const result of batch) pieces.push(before, ...(await encodeReply(result, jsonChunks)), after);
    return toSend(pieces);
  };
  return streamReply(host, open, {
    headers: { 'content-type': asEvents ? 'text/event-stream' : 'application/json' },
    item: (batch) =>
      batch[0] instanceof LazyReply ? lazyFrames(batch) : batch.map((result) => frame({ result })).join(''),
    failure: (error) => frame({ error: failureOf(error).body }),
    ping: asEvents ? EVENT_STREAM_PING : undefined,
  });
}

function areSmall(pieces: Chunks): boolean {
  return pieces.reduce((sum, { length }) => sum + length, 0) <= SMALL_ITEM_BYTES;
}

/** The readers of a large item get it one after the other. */
export async function toSend(pieces: Chunks): Promise<Chunks> {
  if (areSmall(pieces)) return [Buffer.concat(pieces)];
  await ownTurn();
  return pieces;
}

/** Pulls an item only when the client has read the last (backpressure), so a slow reader costs no memory. */
export async function streamReply<T>(host: StreamHost, open: OpenStream<T>, framing: Framing<T>): Promise<Response> {
  const reader = new AbortController();
  const end = (): void => reader.abort();
  host.signal.addEventListener('abort', end, { once: true });
  if (host.signal.aborted) end();
  try {
    const body = framedBody(host, (await open(reader.signal))[Symbol.asyncIterator](), framing, reader);
    // `no-transform` keeps compression, and the last header nginx, from holding frames back.
    const headers = { 'cache-control': 'no-store, no-transform', 'x-accel-buffering': 'no', ...framing.headers };
    return new Response(body, { headers });
  } catch (error) {
    end();
    throw error;
  }
}

function framedBody<T>(
  host: StreamHost,
  items: AsyncIterator<T>,
  framing: Framing<T>,
  reader: AbortController,
): ReadableStream {
  const bytes = (frame: string | Uint8Array): Uint8Array => (typeof frame === 'string' ? encoder.encode(frame) : frame);
  const timers: CancelTimer[] = [];
  let finished = false;
  const finish = (): void => {
    finished = true;
    reader.abort();
    items.return?.().catch((error) => host.report(error));
  };
  const fail = (out: ReadableStreamDefaultController<Uint8Array>, error: unknown): void => {
    if (!reader.signal.aborted) host.report(error);
    if (finished) return;
    if (framing.failure) {
      out.enqueue(bytes(framing.failure(error)));
      out.close();
    } else if (host.disconnect) host.disconnect();
    else out.error(error);
    finish();
  };
  // The adapter does not cancel the body for a client that left before the reply began.
  reader.signal.addEventListener('abort', () => {
    for (const cancel of timers) cancel();
  });
  return new ReadableStream<Uint8Array>({
    start(out) {
      const { ping } = framing;
      // Next.js holds the headers back until the first chunk, even an empty one.
      out.enqueue(bytes(ping ?? ''));
      if (reader.signal.aborted) return;
      timers.push(every(host.clock, REAUTHORISE_MS, () => void host.reauthorise().catch((error) => fail(out, error))));
      if (ping)
        timers.push(every(host.clock, KEEP_ALIVE_MS, () => (out.desiredSize ?? 0) > 0 && out.enqueue(bytes(ping))));
    },
    async pull(out) {
      if (finished) return;
      try {
        const next = await items.next();
        if (finished) return;
        if (next.done) {
          out.close();
          return finish();
        }
        const framed = await framing.item(next.value);
        if (finished) return;
        const chunks = typeof framed === 'string' || framed instanceof Uint8Array ? [bytes(framed)] : framed;
        for (const chunk of chunks) out.enqueue(chunk);
        // A pull that gives nothing is not repeated.
        if (chunks.length === 0) return this.pull?.(out);
      } catch (error) {
        fail(out, error);
      }
    },
    cancel: finish,
  });
}
