import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import type { StepReport } from '@/controller/ports/runner';
import { evaluateCondition } from '@/lib/language/expr';
import { scopeOf } from '@/lib/language/scope';
import type { JsonObject } from '@/lib/model/json';
import type { HttpTemplate } from '@/lib/model/template';
import { PARAMETER_LIMIT_BYTES } from '../../executor/parameters';
import type { References } from '../../executor/references';
import type { NetworkGuard } from '../../outbound/guard';
import { publicFormOf, send } from '../../outbound/request';

/** As Argo documents it. */
const DEFAULT_TIMEOUT_SECONDS = 30;

export type Answer = Pick<StepReport, 'phase' | 'message' | 'outputs'>;

interface Context {
  readonly references: References;
  readonly guard: NetworkGuard;
  readonly signal: AbortSignal;
}

/** Makes an `http` template's request and judges the response. Rejects if there is none to judge. */
export async function exchange(http: HttpTemplate, { references, guard, signal }: Context): Promise<Answer> {
  const { url, insecureSkipVerify, successCondition } = http;
  const method = http.method || 'GET';
  const timeoutSeconds = Number(http.timeoutSeconds) || DEFAULT_TIMEOUT_SECONDS;
  const headers = await Promise.all(
    (http.headers ?? []).map(async ({ name, value = '', valueFrom }) => {
      const secret = valueFrom?.secretKeyRef && (await references.text('Secret', valueFrom.secretKeyRef));
      return { name, value: secret?.trimEnd() ?? value };
    }),
  );
  const bytes = http.bodyFrom?.bytes ? Buffer.from(http.bodyFrom.bytes, 'base64') : Buffer.from(http.body ?? '');
  const body = bytes.length > 0 ? { size: bytes.length, open: () => Readable.from([bytes]) } : undefined;
  const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
  try {
    const response = await send(
      { url, method, headers, body, insecureSkipVerify, signal: AbortSignal.any([signal, timeout]) },
      guard,
    );
    const result = await textOf(response);
    const message = successCondition ? conditionFault(successCondition, http, response, result) : statusFault(response);
    return { phase: message ? 'Failed' : 'Succeeded', message, outputs: { result } };
  } catch (error) {
    throw timeout.aborted ? new Error(`${method} ${publicFormOf(url)} did not finish in ${timeoutSeconds}s`) : error;
  }
}

async function textOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > PARAMETER_LIMIT_BYTES)
      throw new Error(`the response is over ${PARAMETER_LIMIT_BYTES} bytes; use an http artifact`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function statusFault({ statusCode = 0 }: IncomingMessage): string | undefined {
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
  response: IncomingMessage,
  body: string,
): string | undefined {
  const received = Object.entries(response.headersDistinct).flatMap(([name, values = []]) =>
    values.map((value) => [name, value] as const),
  );
  const scope = scopeOf({
    'request.method': http.method ?? '',
    'request.url': http.url,
    'request.body': http.body ?? '',
    'request.headers': asGoHeaders((http.headers ?? []).map(({ name, value = '' }) => [name, value])),
    'response.statusCode': response.statusCode ?? 0,
    'response.body': body,
    'response.headers': asGoHeaders(received),
  });
  return evaluateCondition(condition, scope) ? undefined : `successCondition '${condition}' evaluated false`;
}
