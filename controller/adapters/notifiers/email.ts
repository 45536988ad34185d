import { createTransport } from 'nodemailer';
import type SMTPTransport from 'nodemailer/lib/smtp-transport';
import { isLoopback } from '@/controller/base/loopback';
import type { MailTls } from '@/controller/config/notifications';
import { type Notice, noticeText } from '@/lib/attention/notice';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { undelivered } from './faults';

const IMPLICIT_TLS_PORT = 465;

export interface Mailbox {
  readonly host: string;
  readonly port: number;
  readonly tls?: MailTls;
  readonly from: string;
  readonly to: string | string[];
  readonly user?: string;
  readonly pass?: string;
}

function encryptionOf({ host, port, tls, user }: Mailbox): SMTPTransport.Options {
  if (tls) return { secure: tls === 'implicit', requireTLS: tls === 'starttls', ignoreTLS: tls === 'none' };
  const isLocal = isLoopback(host);
  return {
    secure: port === IMPLICIT_TLS_PORT,
    // A password never crosses a network in the clear.
    requireTLS: user !== undefined && !isLocal,
    // A relay on this machine may insist on STARTTLS, and seldom has a certificate that is valid.
    tls: isLocal ? { rejectUnauthorized: false } : undefined,
  };
}

/** The library counts a mail as sent if one recipient takes it. They are told by their place, since they may be secret. */
function refusalsOf({ envelope, rejectedErrors = [] }: SMTPTransport.SentMessageInfo): string | undefined {
  const refusals = rejectedErrors.map(
    ({ recipient = '', responseCode }) =>
      `recipient ${envelope.to.indexOf(recipient) + 1} of ${envelope.to.length} (${responseCode ?? 'no code'})`,
  );
  return refusals.length > 0 ? `it did not accept ${refusals.join(' or ')}` : undefined;
}

export async function sendEmail(mailbox: Mailbox, notice: Notice, signal: AbortSignal): Promise<string | undefined> {
  const { host, port, from, to, user, pass } = mailbox;
  const auth = user === undefined ? undefined : { user, pass };
  const transport = createTransport({ host, port, auth, ...encryptionOf(mailbox) });
  const mail = {
    from,
    to,
    subject: `[Headway] ${notice.title}`,
    text: noticeText(notice),
    messageId: `<${notice.id}@headway>`,
    inReplyTo: notice.event === 'cleared' ? `<${notice.episode}@headway>` : undefined,
    headers: { 'Auto-Submitted': 'auto-generated' },
    signal,
  };
  try {
    return refusalsOf(await transport.sendMail(mail));
  } catch (error) {
    const fault = undelivered(error, signal);
    const isRefused = isRecord(error) && error.code === 'EMESSAGE' && Number(error.responseCode) >= 500;
    throw isRefused ? new HeadwayError('Invalid', fault.message) : fault;
  }
}
