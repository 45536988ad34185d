// Libraries quote hosts and addresses in their messages, so only the codes of their errors are passed on.
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';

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

export function undelivered(error: unknown, signal: AbortSignal): HeadwayError {
  const code = signal.aborted ? 'ETIMEDOUT' : isRecord(error) && !isHeadwayError(error) ? error.code : undefined;
  const known = typeof code === 'string' && /^\w+$/.test(code) ? code : 'no code';
  return new HeadwayError('Unavailable', `${WORDS[known] ?? 'it could not be reached'} (${known})`);
}
