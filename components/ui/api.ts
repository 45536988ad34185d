import { withBasePath } from '@/lib/api/base-path';
import { SESSION_KEY_HEADER, SESSION_KEY_ITEM, SESSION_KEY_PARAMETER } from '@/lib/api/session';
import { isRecord } from '@/lib/model/json';
import { parseJson, stringifyJson } from '@/lib/model/json-text';

export interface ApiRequest {
  /** GET, or POST when there is a body. */
  readonly method?: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Sent as JSON. */
  readonly body?: unknown;
  /** Sent as it is, in place of a body. */
  readonly text?: string;

  readonly signal?: AbortSignal;
}

/** A request to change something got no answer, so the change may have been made all the same. */
export class NoReplyError extends Error {
  static readonly title = 'No answer came from the server';

  constructor() {
    super('It may or may not have happened. Check before you try again.');
  }
}

/** A path of the server as the browser must ask for it, under the base path. */
export function serverUrl(path: string, query: ApiRequest['query'] = {}): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  const search = given.length > 0 ? `${path.includes('?') ? '&' : '?'}${new URLSearchParams(given).toString()}` : '';
  return withBasePath(path + search);
}

function sessionKey(): string | undefined {
  return localStorage.getItem(SESSION_KEY_ITEM) ?? undefined;
}

/** For a link, an image or an EventSource, which cannot send a header. */
export function fileUrl(path: string, query: ApiRequest['query'] = {}): string {
  return serverUrl(path, { ...query, [SESSION_KEY_PARAMETER]: sessionKey() });
}

export function sessionHeaders(): Record<string, string> {
  return { [SESSION_KEY_HEADER]: sessionKey() ?? '' };
}

export async function api<Answer>(path: string, request: ApiRequest = {}): Promise<Answer> {
  const body = request.text ?? stringifyJson(request.body);
  const { signal, query, method = body === undefined ? 'GET' : 'POST' } = request;
  const response = await fetch(serverUrl(path, query), {
    method,
    signal,
    headers: { ...sessionHeaders(), ...(request.body !== undefined && { 'content-type': 'application/json' }) },
    body,
  }).catch((error: unknown) => {
    if (signal?.aborted) throw error;
    // The pages' own reads have a signal, so a request without one is an action.
    throw method === 'GET' || signal ? new Error('The server could not be reached.') : new NoReplyError();
  });
  if (response.ok) return parseJson<Answer>(await response.text());
  // A proxy gives these when it has lost the server's answer.
  if (method !== 'GET' && [502, 504].includes(response.status)) throw new NoReplyError();
  const errorBody: unknown = await response.json().catch(() => undefined);
  const message = isRecord(errorBody) && typeof errorBody.message === 'string' ? errorBody.message : undefined;
  const { status, statusText } = response;
  throw Object.assign(new Error(message ?? `The server answered ${status} ${statusText}.`), { status });
}
