import { evaluateCondition } from '@/lib/language/expr';
import { scopeOf } from '@/lib/language/scope';
import type { JsonObject } from '@/lib/model/json';
import type { HttpTemplate } from '@/lib/model/template';

interface ResponseHead {
  readonly statusCode: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
}

/** Why an `http` step fails on this response; nothing if it succeeds. */
export function responseFault(http: HttpTemplate, response: ResponseHead, body: string): string | undefined {
  if (http.successCondition) return conditionFault(http.successCondition, http, response, body);
  const { statusCode } = response;
  return statusCode >= 200 && statusCode < 300 ? undefined : `received non-2xx response code: ${statusCode}`;
}

/** Headers as Go gives them to an expression: `Content-Type`, with a list of values. */
function asGoHeaders(headers: readonly (readonly [string, string])[]): JsonObject {
  const grouped = new Map<string, string[]>();
  for (const [name, value] of headers) {
    const canonical = name.toLowerCase().replace(/(^|-)[a-z]/g, (start) => start.toUpperCase());
    grouped.set(canonical, [...(grouped.get(canonical) ?? []), value]);
  }
  return Object.fromEntries(grouped);
}

/** The condition does not see the values of headers that come from Secrets: an error in it could quote them. */
function conditionFault(
  condition: string,
  http: HttpTemplate,
  response: ResponseHead,
  body: string,
): string | undefined {
  const received = Object.entries(response.headers).flatMap(([name, values = []]) =>
    [values].flat().map((value) => [name, value] as const),
  );
  const scope = scopeOf({
    'request.method': http.method ?? '',
    'request.url': http.url,
    'request.body': http.body ?? '',
    'request.headers': asGoHeaders((http.headers ?? []).map(({ name, value = '' }) => [name, value])),
    'response.statusCode': response.statusCode,
    'response.body': body,
    'response.headers': asGoHeaders(received),
  });
  return evaluateCondition(condition, scope) ? undefined : `successCondition '${condition}' evaluated false`;
}
