import http from 'node:http';
import https from 'node:https';
import type { Readable } from 'node:stream';
import { systemClock } from '@/controller/base/clock';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { parseJson, stringifyJson } from '@/lib/model/json-text';
import type { Credentials } from './credentials';
import { toKubeError } from './errors';
import { Throttle } from './throttle';

const DEFAULT_SILENCE_MS = 30_000;
const THROTTLED_TRIES = 3;

export interface KubeRequest {
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** A string is taken to be JSON already. */
  readonly body?: object | string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Idle timeout. Zero disables it, as for a followed log. */
  readonly silenceMs?: number;
  readonly signal?: AbortSignal;
}

export interface TransportOptions {
  /** Sent in place of the credentials' own. */
  readonly bearerToken?: string;
  /** Once this is aborted, no request is sent. */
  readonly until?: AbortSignal;
  /** The default idle timeout. */
  readonly silenceMs?: number;
}

/** HTTP to the API server. A request is retried only if it certainly had no effect. */
export class Transport {
  constructor(
    readonly credentials: Credentials,
    private readonly options: TransportOptions = {},
    private readonly throttle = new Throttle(systemClock),
  ) {}

  with(options: TransportOptions): Transport {
    return new Transport(this.credentials, { ...this.options, ...options }, this.throttle);
  }

  /** Resolves with a successful answer whose body is yet to be read. */
  async open(request: KubeRequest): Promise<http.IncomingMessage> {
    for (let tries = 1; ; tries++) {
      if (this.throttle.isActive) await this.throttle.admit(request);
      const response = await this.send(request);
      const status = response.statusCode ?? 0;
      if (status >= 200 && status < 300) return response;
      const body = await bodyOf(response);
      this.throttle.note(request, status, response.headers['retry-after']);
      if (status === 401 && tries === 1 && this.options.bearerToken === undefined) this.credentials.renew();
      else if (status !== 429 || tries >= THROTTLED_TRIES) throw toKubeError(status, parseOrKeep(body));
    }
  }

  async json<T>(request: KubeRequest): Promise<T> {
    const answer = parseOrKeep(await bodyOf(await this.open(request)));
    if (typeof answer === 'string') throw new HeadwayError('Unavailable', 'the Kubernetes API did not answer in JSON');
    return answer as T;
  }

  /** Whether it will never send a request again. */
  get isSpent(): boolean {
    return this.options.until?.aborted === true;
  }

  close(): void {
    this.credentials.close();
  }

  private async send(request: KubeRequest): Promise<http.IncomingMessage> {
    const { server, agent, headers } = await this.credentials.access();
    const { bearerToken, until } = this.options;
    if (until?.aborted)
      throw new HeadwayError('Unavailable', 'the request was not sent: this replica is no longer the leader');
    const { method = 'GET', body, signal, silenceMs = this.options.silenceMs ?? DEFAULT_SILENCE_MS } = request;
    // The API server rounds any other number to a double.
    const payload = typeof body === 'object' ? stringifyJson(body, { quotes: ({ isInt64 }) => !isInt64 }) : body;
    const outgoing = (server.protocol === 'http:' ? http : https).request(urlOf(server, request), {
      method,
      agent,
      signal,
      headers: {
        'User-Agent': 'headway',
        Accept: 'application/json, */*',
        ...(payload === undefined
          ? {}
          : { 'Content-Type': 'application/json', 'Content-Length': Buffer.byteLength(payload) }),
        ...headers,
        ...(bearerToken === undefined ? {} : { Authorization: `Bearer ${bearerToken}` }),
        ...request.headers,
      },
    });
    return new Promise((resolve, reject) => {
      let incoming: http.IncomingMessage | undefined;
      outgoing.setTimeout(silenceMs, () =>
        (incoming ?? outgoing).destroy(new Error(`no data received for ${silenceMs} ms`)),
      );
      outgoing.on('response', (response) => {
        incoming = response;
        resolve(response);
      });
      outgoing.on('error', (error: NodeJS.ErrnoException) => {
        // The server may close a keep-alive connection just as it is reused.
        const wasStale = !incoming && outgoing.reusedSocket && error.code === 'ECONNRESET' && method === 'GET';
        if (wasStale) resolve(this.send(request));
        else reject(unreachable(error));
      });
      outgoing.end(payload);
    });
  }
}

function urlOf(server: URL, { path, query = {} }: KubeRequest): URL {
  // A server behind a gateway has a path of its own.
  const url = new URL(server.pathname.replace(/\/$/, '') + path, server);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== '') url.searchParams.append(name, String(value));
  }
  return url;
}

function unreachable(cause: unknown): HeadwayError {
  return new HeadwayError('Unavailable', `the Kubernetes API cannot be reached: ${messageOf(cause)}`, { cause });
}

/** Uses events, because async iteration costs more than parsing a small response. */
function bodyOf(response: http.IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    response
      .on('data', (chunk: Buffer) => chunks.push(chunk))
      .on('end', () => resolve(Buffer.concat(chunks).toString()))
      .on('error', (error) => reject(unreachable(error)));
    if (response.destroyed) reject(unreachable(response.errored ?? 'the answer was cut off'));
  });
}

function parseOrKeep(body: string): unknown {
  try {
    return parseJson(body);
  } catch {
    return body;
  }
}

/** The whole lines of a stream, in the batches in which they arrive. */
export async function* linesOf(stream: Readable): AsyncGenerator<string[]> {
  let partial = '';
  try {
    for await (const chunk of stream.setEncoding('utf8') as AsyncIterable<string>) {
      const end = chunk.lastIndexOf('\n');
      if (end >= 0) yield (partial + chunk.slice(0, end)).split('\n');
      partial = end >= 0 ? chunk.slice(end + 1) : partial + chunk;
    }
  } catch (error) {
    throw unreachable(error);
  }
  if (partial) yield [partial];
}
