// Transfers that hold no more than a few chunks in memory, and that outlast a broken connection.
import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { type Clock, sleep, systemClock } from '@/controller/base/clock';
import { IDLE_MS, type Upload } from '@/controller/ports/artifact-store';
import { type Backoff, backoffMs } from '@/lib/base/backoff';
import { isHeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';

const TRIES = 5;
const BACKOFF: Backoff = { firstMs: 100, maxMs: 5000 };
const PASSING_CODES =
  /^(ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_SOCKET|UND_ERR_BODY_TIMEOUT|UND_ERR_RES_CONTENT_LENGTH_MISMATCH|ERR_STREAM_PREMATURE_CLOSE)$/;
const PART_BYTES = 64 * 1024 * 1024;
const MAX_PARTS = 10_000;

export function partsOf(upload: Upload, partBytes = PART_BYTES): Upload[] {
  const step = Math.max(partBytes, Math.ceil(upload.size / MAX_PARTS));
  return Array.from({ length: Math.max(1, Math.ceil(upload.size / step)) }, (_, index) => {
    const [start, end] = [index * step, Math.min(upload.size, (index + 1) * step)];
    return { size: end - start, open: () => upload.open({ start, end }) };
  });
}

export async function md5Of(upload: Upload): Promise<Buffer> {
  const hash = createHash('md5');
  for await (const chunk of upload.open()) hash.update(chunk);
  return hash.digest();
}

/** The HTTP status of a client library's error. */
export function statusOf(error: unknown): number | undefined {
  if (!isRecord(error)) return undefined;
  const status = isRecord(error.$metadata) ? error.$metadata.httpStatusCode : (error.statusCode ?? error.status);
  return [status, error.code].find((each): each is number => typeof each === 'number' && each > 0);
}

export function isPassing(error: unknown): boolean {
  if (isHeadwayError(error) || !isRecord(error)) return false;
  const status = statusOf(error);
  return status ? [408, 429, 500, 502, 503, 504].includes(status) : PASSING_CODES.test(String(error.code));
}

/** The libraries do not repeat a request whose body is a stream. */
export async function retrying<T>(signal: AbortSignal | undefined, request: () => Promise<T>): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await request();
    } catch (error) {
      if (retries + 1 >= TRIES || !isPassing(error)) throw error;
      await sleep(systemClock, backoffMs(BACKOFF, retries), signal);
    }
  }
}

/** Not every library times a body out. The time that the reader takes does not count. */
async function* untilSilent(source: Readable, clock: Clock): AsyncGenerator<Buffer> {
  const watch = (): (() => void) =>
    clock.after(IDLE_MS, () => source.destroy(new Error('the store has stopped sending')));
  let cancel = watch();
  try {
    for await (const chunk of source) {
      cancel();
      yield chunk;
      cancel = watch();
    }
  } finally {
    cancel();
  }
}

/** `reopen` gives the rest of the very same object, or fails. Only breaks that brought nothing count as tries. */
export function resuming(
  first: Readable,
  reopen: (offset: number) => Promise<Readable>,
  signal: AbortSignal | undefined,
  clock: Clock = systemClock,
): Readable {
  let source = first.on('error', () => undefined);
  async function* chunks(): AsyncGenerator<Buffer> {
    for (let offset = 0, retries = 0; ; retries++) {
      try {
        for await (const chunk of untilSilent(source, clock)) {
          offset += chunk.length;
          retries = 0;
          yield chunk;
        }
        return;
      } catch (error) {
        if (retries + 1 >= TRIES || signal?.aborted || !isPassing(error)) throw error;
        await sleep(clock, backoffMs(BACKOFF, retries), signal);
        source = await retrying(signal, () => reopen(offset));
      }
    }
  }
  // A generator that was never started would not close its source.
  return Readable.from(chunks(), { objectMode: false }).on('close', () => source.destroy());
}

/** A server that ignores `Range` sends the whole object again. */
export function requireRest(contentRange: unknown, offset: number): void {
  if (!String(contentRange).startsWith(`bytes ${offset}-`)) {
    throw new Error('the download broke off, and the server cannot send the rest');
  }
}
