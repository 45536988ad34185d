import { createTransport } from 'nodemailer';
import { isLoopback } from '@/controller/base/loopback';
import { type Notice, noticeText } from '@/lib/attention/notice';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { undelivered } from './faults';

const IMPLICIT_TLS_PORT = 465;
const TIMEOUT_MS = 10_000;

export interface Mailbox {
  readonly host: string;
  readonly port: number;
  readonly from: string;
  readonly to: string | string[];
  readonly user?: string;
  readonly pass?: string;
}

export async function sendEmail(
  { host, port, from, to, user, pass }: Mailbox,
  notice: Notice,
  signal: AbortSignal,
): Promise<void> {
  const isLocal = isLoopback(host);
  const transport = createTransport({
    host,
    port,
    secure: port === IMPLICIT_TLS_PORT,
    // A password never crosses a network in the clear. A relay on this machine seldom has a certificate that is valid.
    requireTLS: user !== undefined && !isLocal,
    ignoreTLS: isLocal,
    auth: user === undefined ? undefined : { user, pass },
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  });
  const [subject, messageId] = [`[Headway] ${notice.title}`, `<${notice.id}@headway>`];
  const opening = notice.event === 'cleared' ? `<${notice.episode}@headway>` : undefined;
  try {
    const headers = { 'Auto-Submitted': 'auto-generated' };
    await transport.sendMail({ from, to, subject, text: noticeText(notice), messageId, inReplyTo: opening, headers });
  } catch (error) {
    const fault = undelivered(error, signal);
    const isRefused = isRecord(error) && error.code === 'EMESSAGE' && Number(error.responseCode) >= 500;
    throw isRefused ? new HeadwayError('Invalid', fault.message) : fault;
  }
}
