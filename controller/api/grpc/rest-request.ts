import { BASE_PATH } from '@/lib/api/base-path';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { stringifyJson } from '@/lib/model/json-text';
import type { Fields } from './json-forms';
import type { Method } from './schema';

/** The request of the REST API that means the same as a call. */
export function restRequest(method: Method, message: Fields, init: Pick<RequestInit, 'headers' | 'signal'>): Request {
  const url = new URL(`http://headway.invalid${BASE_PATH}${pathOf(method, message)}`);
  if (method.body) {
    const body = stringifyJson((method.body === '*' ? message : message[method.body]) ?? {});
    return new Request(url, { ...init, method: method.httpMethod, body });
  }
  for (const [name, value] of Object.entries(message)) {
    if (!method.path.includes(`{${name}}`)) addToQuery(url.searchParams, name, value);
  }
  return new Request(url, { ...init, method: method.httpMethod });
}

/** A parameter that is empty, or only dots, would otherwise lead to another route. */
function pathOf(method: Method, message: Fields): string {
  return method.path.replace(/\/\{(\w+)\}/g, (_, name: string) => {
    const value = (message[name] ?? '') as string;
    if (value === '' && isOptional(method, name)) return '';
    // Argo's REST API has no form for this: the verb takes a dash to mean the latest run of that name.
    if (value === '' && name === 'uid' && method.httpMethod === 'GET' && message.name) return '/-';
    if (value === '') throw new HeadwayError('Invalid', `the request needs a ${name}`);
    if (/^\.\.?$/.test(value)) throw new HeadwayError('Invalid', `the ${name} cannot be "${value}"`);
    return `/${encodeURIComponent(value)}`;
  });
}

/** A list or watch may span namespaces, and an update takes the name from its object. */
function isOptional({ httpMethod, path }: Method, name: string): boolean {
  if (name === 'namespace') return httpMethod === 'GET' && path.endsWith('{namespace}');
  if (name === 'name') return httpMethod === 'PUT' && path.endsWith('{name}');
  return name === 'podName' || name === 'discriminator';
}

function addToQuery(query: URLSearchParams, name: string, value: unknown): void {
  if (Array.isArray(value)) for (const item of value) addToQuery(query, name, item);
  else if (isRecord(value))
    for (const [key, inner] of Object.entries(value)) addToQuery(query, `${name}.${key}`, inner);
  else query.append(name, String(value));
}
