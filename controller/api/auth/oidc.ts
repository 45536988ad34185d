// OpenID Connect's authorization code flow, with PKCE. The token that it gives is the caller, encrypted.
import * as client from 'openid-client';
import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { isLoopback } from '@/controller/base/loopback';
import { compileRegex } from '@/lib/language/regex';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { Access, Caller } from './access';
import { ATTEMPT_SECONDS, type SingleSignOn } from './single-sign-on';
import { TokenCipher } from './token-cipher';

export interface OidcSettings {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly redirectUrl: string;
  readonly scopes: readonly string[];
  readonly sessionSeconds: number;
  readonly usernameClaim: string;
  readonly groupsClaim: string;
  /** If there are any, only the groups that match one are kept. */
  readonly groupPatterns: readonly string[];
  /** Put before every user and group, so that the provider cannot name one of Kubernetes' own. */
  readonly prefix: string;
}

interface PendingSignIn {
  readonly verifier: string;
  readonly state: string;
  readonly nonce: string;
  readonly next: string;
}

export class Oidc implements SingleSignOn, Access {
  private readonly attempts: TokenCipher<PendingSignIn>;
  private readonly sessions: TokenCipher<Caller>;
  private discovered?: client.Configuration;

  constructor(
    private readonly settings: OidcSettings,
    readonly allows: Access['allows'],
    clock: Clock,
    private readonly log: Log,
  ) {
    this.attempts = new TokenCipher(settings.clientSecret, 'sign-in', clock);
    this.sessions = new TokenCipher(settings.clientSecret, 'session', clock);
  }

  identify(token: string | undefined): Promise<Caller | undefined> {
    return this.sessions.decrypt(token);
  }

  async begin(next: string): Promise<{ url: string; attempt: string }> {
    const { redirectUrl, scopes } = this.settings;
    const attempt = {
      verifier: client.randomPKCECodeVerifier(),
      state: client.randomState(),
      nonce: client.randomNonce(),
      next,
    };
    const url = client.buildAuthorizationUrl(await this.provider(), {
      redirect_uri: redirectUrl,
      scope: [...new Set(['openid', ...scopes])].join(' '),
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, attempt: await this.attempts.encrypt(attempt, ATTEMPT_SECONDS) };
  }

  async finish(query: string, encrypted: string | undefined): ReturnType<SingleSignOn['finish']> {
    const attempt = await this.attempts.decrypt(encrypted);
    if (!attempt) throw signInError('That sign-in has expired, or began in another browser. Try again.');
    const caller = this.callerOf(await this.claimsFor(query, attempt));
    const ttlSeconds = this.settings.sessionSeconds;
    const token = await this.sessions.encrypt(caller, ttlSeconds);
    this.log.info({ actor: caller.name, action: 'SignIn' }, 'audit');
    return { token, ttlSeconds, next: attempt.next };
  }

  /** At the first sign-in rather than at start: a provider that is down must not stop workflows. */
  private async provider(): Promise<client.Configuration> {
    const { issuer, clientId, clientSecret } = this.settings;
    const url = new URL(issuer);
    const execute = isLoopback(url.hostname) ? [client.allowInsecureRequests] : [];
    try {
      this.discovered ??= await client.discovery(url, clientId, {}, client.ClientSecretBasic(clientSecret), {
        execute,
      });
      return this.discovered;
    } catch (error) {
      this.log.warn({ issuer, error: messageOf(error) }, 'the sign-in provider cannot be reached');
      throw new HeadwayError('Unavailable', "the sign-in provider cannot be reached; the server's log says why");
    }
  }

  private async claimsFor(query: string, { verifier, state, nonce }: PendingSignIn): Promise<Record<string, unknown>> {
    const provider = await this.provider();
    const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce };
    try {
      const tokens = await client.authorizationCodeGrant(provider, new URL(query, this.settings.redirectUrl), checks);
      const claims = tokens.claims();
      // Some providers put little but the subject into an ID token.
      const lacksClaims = claims && !(this.settings.usernameClaim in claims && this.settings.groupsClaim in claims);
      const needsUserInfo = lacksClaims && provider.serverMetadata().userinfo_endpoint;
      return {
        ...(needsUserInfo && (await client.fetchUserInfo(provider, tokens.access_token, claims.sub))),
        ...claims,
      };
    } catch (error) {
      this.log.warn({ error: messageOf(error) }, 'a sign-in failed');
      throw signInError('The provider did not confirm that sign-in.');
    }
  }

  private callerOf(claims: Record<string, unknown>): Caller {
    const { usernameClaim, groupsClaim, groupPatterns, prefix } = this.settings;
    const name = claims[usernameClaim];
    const email =
      typeof claims.email === 'string' && String(claims.email_verified) !== 'false' ? claims.email : undefined;
    if (typeof name !== 'string' || !name) throw signInError(`The provider gave no "${usernameClaim}" for you.`);
    if (usernameClaim === 'email' && !email) throw signInError('The provider has not verified your email address.');
    const wanted = (group: string): boolean =>
      groupPatterns.length === 0 || groupPatterns.some((pattern) => compileRegex(pattern).matcher(group).find());
    const groups = [claims[groupsClaim]].flat().filter((group) => typeof group === 'string');
    return { source: 'oidc', name: prefix + name, email, groups: groups.filter(wanted).map((group) => prefix + group) };
  }
}

function signInError(message: string): HeadwayError {
  return new HeadwayError('Unauthenticated', message);
}
