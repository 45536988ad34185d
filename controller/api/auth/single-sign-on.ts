export const ATTEMPT_SECONDS = 600;

/** A redirect-based identity provider. */
export interface SingleSignOn {
  /** `attempt` is kept by the browser meanwhile. */
  begin(next: string): Promise<{ url: string; attempt: string }>;
  finish(query: string, attempt: string | undefined): Promise<SignedIn>;
}

export interface SignedIn {
  readonly token: string;
  readonly ttlSeconds: number;
  /** The page to go on to. */
  readonly next: string;
}
