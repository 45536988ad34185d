// OpenID Connect's authorization code flow, with PKCE. The token that it gives is the caller, encrypted.
import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { parseDurationMs } from '@/lib/language/duration';
import { ignoreCodes } from '@/lib/model/errors';
import type { Access, Caller, Right } from './access';
import { callerOf } from './oidc-caller';
import type { AuthorizationRequest, OidcClient, OidcSettings } from './oidc-client';
import { ATTEMPT_SECONDS, CALLBACK_PATH, type SingleSignOn, signInError } from './single-sign-on';
import { TokenCipher } from './token-cipher';

const DEFAULT_SESSION_SECONDS = 10 * 3600;

/** Where the rights of signed-in users come from. */
export interface UserRights extends Pick<Access, 'allows'> {
  /** Asked at sign-in and at each request. Rejects with Unauthenticated if the user is not let in. */
  admit?(caller: Caller): Promise<Caller>;
}

export class Oidc implements SingleSignOn, Access {
  readonly callbackPath: string;
  private readonly attempts: TokenCipher<AuthorizationRequest & { readonly next: string }>;
  private readonly sessions: TokenCipher<Caller>;
  private discovered?: OidcClient;

  constructor(
    private readonly settings: OidcSettings,
    private readonly rights: UserRights,
    clock: Clock,
    private readonly log: Log,
  ) {
    const registered = settings.redirectUrl && new URL(settings.redirectUrl).pathname;
    this.callbackPath = registered?.endsWith(CALLBACK_PATH) ? registered : CALLBACK_PATH;
    this.attempts = new TokenCipher(settings.clientSecret, 'sign-in', clock);
    // Under rules a caller's groups have no prefix, so such a session must not outlive the setting.
    this.sessions = new TokenCipher(settings.clientSecret, settings.rbac?.enabled ? 'rbac session' : 'session', clock);
  }

  async identify(token: string | undefined): Promise<Caller | undefined> {
    const caller = await this.sessions.decrypt(token);
    return caller && this.admit(caller).catch(ignoreCodes('Unauthenticated'));
  }

  allows(caller: Caller, right: Right): Promise<boolean> {
    return this.rights.allows(caller, right);
  }

  async begin(next: string, ownUrl: string): ReturnType<SingleSignOn['begin']> {
    const provider = await this.provider();
    const { url, request } = await provider.authorize(this.settings.redirectUrl ?? ownUrl + CALLBACK_PATH);
    return { url, attempt: await this.attempts.encrypt({ ...request, next }, ATTEMPT_SECONDS) };
  }

  async finish(query: string, encrypted: string | undefined): ReturnType<SingleSignOn['finish']> {
    const attempt = await this.attempts.decrypt(encrypted);
    if (!attempt) throw signInError('That sign-in has expired, or began in another browser. Try again.');
    const provider = await this.provider();
    const caller = callerOf(await provider.confirm(query, attempt), this.settings);
    const { serviceAccount } = await this.admit(caller);
    const seconds = Math.ceil(parseDurationMs(this.settings.sessionExpiry ?? 0) / 1000);
    const ttlSeconds = seconds > 0 ? seconds : DEFAULT_SESSION_SECONDS;
    const token = await this.sessions.encrypt(caller, ttlSeconds);
    this.log.info({ actor: caller.name, action: 'SignIn', serviceAccount }, 'audit');
    return { token, ttlSeconds, next: attempt.next };
  }

  private async admit(caller: Caller): Promise<Caller> {
    return (await this.rights.admit?.(caller)) ?? caller;
  }

  /** At the first sign-in rather than at start: a provider that is down must not stop workflows. */
  private async provider(): Promise<OidcClient> {
    this.discovered ??= await (await import('./oidc-client')).OidcClient.discover(this.settings, this.log);
    return this.discovered;
  }
}
