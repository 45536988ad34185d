import { HeadwayError } from '@/lib/model/errors';

/** The request headers that say who is asking. */
export interface Credentials {
  readonly authorization?: string;
  readonly cookie?: string;
  readonly host?: string;
}

/** Browsers share cookies between the ports of a host, so two servers on one machine need a name each. */
export function sessionCookieName(host: string | undefined): string {
  const port = /:(\d+)$/.exec(host ?? '')?.[1];
  return port ? `headway-${port}` : 'headway';
}

export function readCookie(header: string | undefined, name: string): string | undefined {
  const pair = header?.split(/;\s*/).find((each) => each.startsWith(`${name}=`));
  return pair && Buffer.from(pair.slice(name.length + 1), 'base64url').toString();
}

/** The value as `readCookie` reads it. A token may hold characters that a cookie may not. */
export function cookiePair(name: string, value: string): string {
  return `${name}=${Buffer.from(value).toString('base64url')}`;
}

export function tokenOf({ authorization, cookie, host }: Credentials): string | undefined {
  return /^Bearer +(\S.*)$/i.exec(authorization ?? '')?.[1] ?? readCookie(cookie, sessionCookieName(host));
}

export function unauthenticated(token: string | undefined): HeadwayError {
  const reason = token ? 'the token is not valid' : 'a token is needed: send "Authorization: Bearer <token>"';
  return new HeadwayError('Unauthenticated', reason);
}
