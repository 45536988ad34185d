import type { Api } from '@/controller/api/service/service';
import { failureOf } from '@/lib/api/failure';
import { HeadwayError } from '@/lib/model/errors';
import { readBytes, readJson } from './body';
import { service, signIn } from './service';

/** A request from a caller who has signed in. */
export interface Call<Params> {
  readonly api: Api;
  readonly request: Request;
  readonly params: Params;
  readonly query: URLSearchParams;
  /** The body, read up to a limit. */
  readonly json: () => Promise<unknown>;
  readonly bytes: () => Promise<Uint8Array>;
}

export type Route<Params> = (request: Request, segment: { params: Promise<Params> }) => Promise<Response>;

/** Signs the caller in, then answers with the handler's Response, or with its data as JSON, or with its error. */
export function route<Params = object>(handle: (call: Call<Params>) => Promise<unknown>): Route<Params> {
  return async (request, segment) => {
    try {
      const reply = await handle({
        api: await signIn(request.headers),
        request,
        params: (await segment.params) ?? {},
        query: new URL(request.url).searchParams,
        json: () => readJson(request),
        bytes: () => readBytes(request),
      } as Call<Params>);
      return reply instanceof Response ? reply : jsonReply(reply ?? {}, 200);
    } catch (error) {
      service().report(error);
      const { status, body } = failureOf(error);
      return jsonReply(body, status);
    }
  };
}

/** With its length, so that a short one is not compressed. */
function jsonReply(body: unknown, status: number): Response {
  const text = JSON.stringify(body);
  const length = String(Buffer.byteLength(text));
  const headers = { 'content-type': 'application/json', 'content-length': length, 'cache-control': 'no-store' };
  return new Response(text, { status, headers });
}

export function noSuchRoute({ method, url }: Request): HeadwayError {
  return new HeadwayError('NotFound', `there is no route ${method} ${new URL(url).pathname}`);
}
