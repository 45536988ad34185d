// One call of `template.execute`, in the protocol of Argo's executor plugins.

import { readFile } from 'node:fs/promises';
import { type Clock, withTimeout } from '@/controller/base/clock';
import { formatBytes, formatDuration } from '@/lib/format/quantities';
import { messageOf } from '@/lib/model/json';
import { readText, send } from '../../outbound/request';
import { MAX_ANSWER_BYTES } from '../server/step';
import { type PluginReply, readReply } from './reply';
import type { PluginAddress } from './task';

/** As in Argo. */
const CALL_TIMEOUT_MS = 30_000;
const QUOTED_CHARACTERS = 500;

/** A plugin that is `silent` may answer later. One that `declined` leaves the template to another. */
export type CallOutcome =
  | { readonly kind: 'replied'; readonly reply: PluginReply }
  | { readonly kind: 'silent'; readonly reason: string }
  | { readonly kind: 'declined' };

async function post(url: string, token: string, body: Buffer, signal: AbortSignal): Promise<[number, string?]> {
  const headers = [
    { name: 'content-type', value: 'application/json' },
    ...(token ? [{ name: 'authorization', value: `Bearer ${token}` }] : []),
  ];
  const response = await send(
    {
      url: `${url.replace(/\/+$/, '')}/api/v1/template.execute`,
      method: 'POST',
      headers,
      body: { size: body.length, open: () => body },
      keepsRedirects: true,
      signal,
    },
    // The address is the pod's own or comes from the config, and never from a manifest.
    { allowPrivateNetworks: true },
  );
  return [response.statusCode, await readText(response, MAX_ANSWER_BYTES)];
}

function reasonOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code === 'ECONNREFUSED' ? 'connection refused' : messageOf(error);
}

/** Rejects for a fault that calling again would not mend. */
export async function callPlugin(
  { url, tokenFile }: PluginAddress,
  request: string,
  clock: Clock,
  signal?: AbortSignal,
): Promise<CallOutcome> {
  const token = tokenFile ? (await readFile(tokenFile, 'utf8')).trim() : '';
  const response = await withTimeout(clock, CALL_TIMEOUT_MS, (timeout) =>
    post(url, token, Buffer.from(request), AbortSignal.any(signal ? [signal, timeout] : [timeout])).catch((error) =>
      timeout.aborted ? `a call took over ${formatDuration(CALL_TIMEOUT_MS)}` : reasonOf(error),
    ),
  );
  signal?.throwIfAborted();
  if (typeof response === 'string') return { kind: 'silent', reason: response };
  const [status, text] = response;
  if (status === 404) return { kind: 'declined' };
  if (text === undefined) throw new Error(`its reply is over ${formatBytes(MAX_ANSWER_BYTES)}`);
  if (status === 200) {
    const reply = readReply(text);
    return reply ? { kind: 'replied', reply } : { kind: 'declined' };
  }
  const said = (token ? text.replaceAll(token, '***') : text).trim().slice(0, QUOTED_CHARACTERS);
  const reason = `status ${status}${said && `: ${said}`}`;
  if (status === 503) return { kind: 'silent', reason };
  throw new Error(reason);
}
