import { parse } from 'hono/utils/cookie';
import { HeadwayError } from '@/lib/model/errors';

export interface AuthHeaders {
  readonly authorization?: string;
  readonly cookie?: string;
  readonly host?: string;
}

/** Browsers share cookies between the ports of a host, so two servers on one machine need a name each. */
export function sessionCookieName(host: string | undefined): string {
  const port = /:(\d+)$/.exec(host ?? '')?.[1];
  return port ? `headway-${port}` : 'headway';
}

export function readCookie({ cookie = '' }: AuthHeaders, name: string): string | undefined {
  return parse(cookie, name)[name];
}

export function sessionSecret(credentials: AuthHeaders): string | undefined {
  return readCookie(credentials, sessionCookieName(credentials.host));
}

export function bearerToken({ authorization = '' }: AuthHeaders): string | undefined {
  return /^Bearer +(\S.*)$/i.exec(authorization)?.[1];
}

export function unauthenticated(token: string | undefined): HeadwayError {
  const reason = token ? 'the token is not valid' : 'a token is needed: send "Authorization: Bearer <token>"';
  return new HeadwayError('Unauthenticated', reason);
}
