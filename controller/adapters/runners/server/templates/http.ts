import { withTimeout } from '@/controller/base/clock';
import type { Step } from '@/controller/ports/runner';
import type { HttpTemplate } from '@/lib/model/template';
import { PARAMETER_LIMIT_BYTES } from '../../../executor/parameters';
import { readText, send } from '../../../outbound/request';
import { redactUrl } from '../../../outbound/url';
import { responseFault } from '../http-verdict';
import type { ServerStepContext, ServerStepOutcome } from '../step';

/** As Argo documents it. */
const DEFAULT_TIMEOUT_SECONDS = 30;

const REPEATABLE_METHODS = ['GET', 'HEAD', 'OPTIONS', 'PUT', 'DELETE'];

/** Makes an `http` template's request and checks the response. After a restart it is sent again only if that is harmless. */
export async function run({ template, mustExist }: Step, context: ServerStepContext): Promise<ServerStepOutcome> {
  const http = template.http as HttpTemplate;
  if (mustExist && !REPEATABLE_METHODS.includes(http.method?.toUpperCase() || 'GET')) {
    throw new Error(`the server restarted during the ${http.method} request, which may or may not have taken effect`);
  }
  const { references, outbound, clock, signal } = context;
  const { url, insecureSkipVerify } = http;
  const method = http.method || 'GET';
  const timeoutSeconds = Number(http.timeoutSeconds) || DEFAULT_TIMEOUT_SECONDS;
  const headers = await Promise.all(
    (http.headers ?? []).map(async ({ name, value = '', valueFrom }) => {
      const secret = valueFrom?.secretKeyRef && (await references.text('Secret', valueFrom.secretKeyRef));
      return { name, value: secret?.trimEnd() ?? value };
    }),
  );
  const bytes = http.bodyFrom?.bytes ? Buffer.from(http.bodyFrom.bytes, 'base64') : Buffer.from(http.body ?? '');
  const body = bytes.length > 0 ? { size: bytes.length, open: () => bytes } : undefined;
  return withTimeout(clock, timeoutSeconds * 1000, async (timeout) => {
    try {
      const request = { url, method, headers, body, insecureSkipVerify, signal: AbortSignal.any([signal, timeout]) };
      const response = await send(request, outbound);
      const result = await readText(response, PARAMETER_LIMIT_BYTES);
      if (result === undefined)
        throw new Error(`the response is over ${PARAMETER_LIMIT_BYTES} bytes; use an http artifact`);
      const message = responseFault(http, response, result);
      return { phase: message ? 'Failed' : 'Succeeded', message, outputs: { result } };
    } catch (error) {
      throw timeout.aborted ? new Error(`${method} ${redactUrl(url)} did not finish in ${timeoutSeconds}s`) : error;
    }
  });
}
