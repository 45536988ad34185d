import { randomBytes } from 'node:crypto';
import type { Clock } from '@/controller/base/clock';
import { sha256 } from '@/controller/base/digest';
import type { SessionStore } from '@/controller/ports/sessions';
import { type AuthCache, createAuthCache } from './cache';
import { type AuthHeaders, bearerToken, sessionSecret } from './credentials';
import { TokenCipher } from './token-cipher';
import { sameSecret } from './tokens';

export interface Session {
  /** What the caller signed in with. It is checked at each request, so a session ends with its token. */
  readonly token: string;
  /** See lib/api/session.ts. Non-browser clients have none, since they send the cookie to no other port. */
  readonly key?: string;
}

export function randomSecret(): string {
  return randomBytes(24).toString('base64url');
}

function idOf(secret: string): string {
  return sha256(secret);
}

/** The cookie holds a random secret. The store holds its digest, and the session encrypted with it. */
export class Sessions {
  private readonly cache: AuthCache<string | undefined>;

  constructor(
    private readonly store: SessionStore,
    private readonly clock: Clock,
  ) {
    // Signed-in users stay signed in during a database outage.
    this.cache = createAuthCache(clock, { staleOnFailure: true });
  }

  /** Gives the cookie's value. */
  async begin(session: Session, ttlSeconds: number): Promise<string> {
    const secret = randomSecret();
    const nowMs = this.clock.now();
    await this.store.deleteExpired(nowMs);
    const encrypted = await this.cipher(secret).encrypt(session, ttlSeconds);
    await this.store.put(idOf(secret), encrypted, nowMs + ttlSeconds * 1000);
    return secret;
  }

  async end(credentials: AuthHeaders): Promise<void> {
    const secret = sessionSecret(credentials);
    if (!secret) return;
    await this.store.delete(idOf(secret));
    this.cache.invalidate(idOf(secret));
  }

  /** By the cookie alone. */
  async find(credentials: AuthHeaders): Promise<Session | undefined> {
    const secret = sessionSecret(credentials);
    if (!secret) return undefined;
    const id = idOf(secret);
    return this.cipher(secret).decrypt(await this.cache.get(id, () => this.store.get(id)));
  }

  /** The bearer token, or else the token of the session whose cookie and key these are. */
  async tokenOf(credentials: AuthHeaders, key: string | undefined): Promise<string | undefined> {
    const bearer = bearerToken(credentials);
    if (bearer) return bearer;
    const session = await this.find(credentials);
    return session?.key && !sameSecret(key ?? '', session.key) ? undefined : session?.token;
  }

  private cipher(secret: string): TokenCipher<Session> {
    return new TokenCipher(secret, 'browser session', this.clock);
  }
}
