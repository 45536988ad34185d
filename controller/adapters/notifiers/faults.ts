// Libraries quote hosts and addresses in their messages, so only the codes of their errors are passed on.
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';

const WORDS: Partial<Record<string, string>> = {
  ECONNREFUSED: 'it refused the connection',
  ECONNRESET: 'it closed the connection',
  UND_ERR_SOCKET: 'it closed the connection',
  ESOCKET: 'the connection failed',
  ENOTFOUND: 'its host name is not known',
  EDNS: 'its host name is not known',
  ETIMEDOUT: 'it did not answer in time',
  ETLS: 'no encrypted connection could be made',
  EAUTH: 'it did not accept the user name and password',
  EENVELOPE: 'it did not accept the sender or a recipient',
  EMESSAGE: 'it did not accept the message',
};

/** The mail library gives every fault of a socket one code, so these are told by Node's and OpenSSL's words. */
const TLS_WORDS: readonly (readonly [RegExp, string])[] = [
  [/does not match certificate's altnames/, 'its certificate is for another name'],
  [/certificate has expired/, 'its certificate has expired'],
  [/self.signed certificate|unable to (verify|get local issuer)/, 'its certificate is not trusted'],
  [/wrong version number/, 'it does not begin with TLS on this port'],
];

export function undelivered(error: unknown, signal: AbortSignal): HeadwayError {
  const fields = isRecord(error) && !isHeadwayError(error) ? error : {};
  const code = signal.aborted ? 'ETIMEDOUT' : fields.code;
  const known = typeof code === 'string' && /^\w+$/.test(code) ? code : 'no code';
  const words = TLS_WORDS.find(([pattern]) => pattern.test(messageOf(error)))?.[1] ?? WORDS[known];
  const reply = typeof fields.responseCode === 'number' ? ` ${fields.responseCode}` : '';
  return new HeadwayError('Unavailable', `${words ?? 'it could not be reached'} (${known}${reply})`);
}
