export const ATTEMPT_SECONDS = 600;

/** A provider that the browser is sent to, and comes back from. */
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
