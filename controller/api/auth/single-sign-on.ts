import { HeadwayError } from '@/lib/model/errors';

export const ATTEMPT_SECONDS = 600;
export const CALLBACK_PATH = '/oauth2/callback';

/** A redirect-based identity provider. */
export interface SingleSignOn {
  /** Where the provider sends users back to. It may have been registered under another base path than ours. */
  readonly callbackPath: string;
  /** `ownUrl` is the server's, as the browser knows it. `attempt` is kept by the browser meanwhile. */
  begin(next: string, ownUrl: string): Promise<{ url: string; attempt: string }>;
  finish(query: string, attempt: string | undefined): Promise<SignedIn>;
}

export interface SignedIn {
  readonly token: string;
  readonly ttlSeconds: number;
  /** The page to go on to. */
  readonly next: string;
}

/** The sign-in page shows its message. */
export function signInError(message: string): HeadwayError {
  return new HeadwayError('Unauthenticated', message);
}
