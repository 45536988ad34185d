// All calls to the OpenID provider.
import * as client from 'openid-client';
import { proxiedFetch } from '@/controller/adapters/outbound/fetch';
import type { Log } from '@/controller/base/log';
import type { SsoSettings } from '@/controller/config/sso';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import { trustedAuthorities } from './authorities';
import { signInError } from './single-sign-on';

export interface OidcSettings extends Omit<SsoSettings, 'clientId' | 'clientSecret'> {
  readonly clientId: string;
  readonly clientSecret: string;
}

/** What ties the provider's answer to the request that this browser made. */
export interface AuthorizationRequest {
  readonly redirectUrl: string;
  readonly verifier: string;
  readonly state: string;
  readonly nonce: string;
}

export interface ProviderAnswer {
  readonly claims: Readonly<Record<string, unknown>>;
  readonly groups: unknown;
  /** A call for more claims failed, so the user may have some that are not here. */
  readonly isPartial: boolean;
}

type Tokens = Awaited<ReturnType<typeof client.authorizationCodeGrant>>;

export class OidcClient {
  private constructor(
    private readonly provider: client.Configuration,
    private readonly settings: OidcSettings,
    private readonly log: Log,
  ) {}

  static async discover(settings: OidcSettings, log: Log): Promise<OidcClient> {
    try {
      return new OidcClient(await configure(settings), settings, log);
    } catch (error) {
      log.warn({ issuer: settings.issuer, error: reasonOf(error) }, 'the sign-in provider cannot be reached');
      throw new HeadwayError('Unavailable', "the sign-in provider cannot be reached; the server's log says why");
    }
  }

  async authorize(redirectUrl: string): Promise<{ url: string; request: AuthorizationRequest }> {
    const [verifier, state, nonce] = [client.randomPKCECodeVerifier(), client.randomState(), client.randomNonce()];
    const url = client.buildAuthorizationUrl(this.provider, {
      redirect_uri: redirectUrl,
      scope: [...new Set(['openid', ...this.settings.scopes])].join(' '),
      state,
      nonce,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, request: { redirectUrl, verifier, state, nonce } };
  }

  async confirm(query: string, request: AuthorizationRequest): Promise<ProviderAnswer> {
    const { issuer, userInfoPath, usernameClaim, customGroupClaimName } = this.settings;
    const tokens = await this.redeem(query, request).catch((error: unknown) => {
      this.log.warn({ error: reasonOf(error) }, 'a sign-in failed');
    });
    const idToken = tokens?.claims();
    if (!tokens || !idToken) throw signInError('The provider did not confirm that sign-in.');
    let isPartial = false;
    const doWithout = (error: unknown): undefined => {
      isPartial = true;
      this.log.warn({ subject: idToken.sub, error: reasonOf(error) }, "the provider's userinfo call failed");
    };
    // Some providers put little but the subject into an ID token.
    const isComplete = usernameClaim in idToken && (userInfoPath || customGroupClaimName in idToken);
    const userInfo =
      isComplete || !this.provider.serverMetadata().userinfo_endpoint
        ? undefined
        : await client.fetchUserInfo(this.provider, tokens.access_token, idToken.sub).catch(doWithout);
    const claims = { ...userInfo, ...idToken };
    const groups = userInfoPath
      ? await this.groupsAt(issuer + userInfoPath, tokens, idToken.sub).catch(doWithout)
      : claims[customGroupClaimName];
    return { claims, groups, isPartial };
  }

  /** A provider that offers both ways to send the secret may still hold each client to one, and does not say which. */
  private async redeem(query: string, { redirectUrl, verifier, state, nonce }: AuthorizationRequest): Promise<Tokens> {
    const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce };
    const grant = (parameters?: Record<string, string>): Promise<Tokens> =>
      client.authorizationCodeGrant(this.provider, new URL(query, redirectUrl), checks, parameters);
    const byPost = (): Promise<Tokens> => grant({ client_secret: this.settings.clientSecret });
    const offered = this.provider.serverMetadata().token_endpoint_auth_methods_supported;
    const offers = (method: string): boolean => offered?.includes(`client_secret_${method}`) ?? true;
    if (offers('post') && !offers('basic')) return byPost();
    return grant().catch((error: unknown) => {
      if (offers('post') && refusesClient(error)) return byPost();
      throw error;
    });
  }

  private async groupsAt(url: string, tokens: Tokens, subject: string): Promise<unknown> {
    const response = await client.fetchProtectedResource(this.provider, tokens.access_token, new URL(url), 'GET');
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    // The parser's message would quote the answer.
    const answer: unknown = await response.json().catch(() => undefined);
    if (isRecord(answer) && (answer.sub ?? subject) === subject) return answer.groups;
    throw new Error(`${url} did not answer with this user's claims`);
  }
}

async function configure(settings: OidcSettings): Promise<client.Configuration> {
  const { issuer, issuerAlias, clientId, clientSecret } = settings;
  const fetch = await fetcherFor(settings);
  const execute = new URL(issuer).protocol === 'http:' ? [client.allowInsecureRequests] : [];
  const authenticate: client.ClientAuth = (server, own, body, headers) => {
    const method = body.has('client_secret') ? client.ClientSecretPost : client.ClientSecretBasic;
    method(clientSecret)(server, own, body, headers);
  };
  // Given the document's own address, the library does not compare the issuer that it names.
  const address = issuerAlias ? `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration` : issuer;
  const options = { execute, [client.customFetch]: fetch };
  const found = await client.discovery(new URL(address), clientId, {}, authenticate, options);
  if (!issuerAlias) return found;

  // Its helper functions are not enumerable, so a copy leaves them out.
  const metadata: client.ServerMetadata = found.serverMetadata();
  const aliased = new client.Configuration({ ...metadata, issuer: issuerAlias }, clientId, {}, authenticate);
  aliased[client.customFetch] = fetch;
  for (const extend of execute) extend(aliased);
  return aliased;
}

async function fetcherFor({ rootCA, insecureSkipVerify, redirectUrl }: OidcSettings): Promise<client.CustomFetch> {
  const ca = await trustedAuthorities(rootCA);
  return (url, init) => {
    const { body } = init;
    // The library normalises it, and providers compare it letter by letter.
    if (redirectUrl && body instanceof URLSearchParams) body.set('redirect_uri', redirectUrl);
    return proxiedFetch(url, init as RequestInit, { tls: { ca }, insecureSkipVerify });
  };
}

function refusesClient(error: unknown): boolean {
  if (error instanceof client.ResponseBodyError) return error.error !== 'invalid_grant';
  return error instanceof client.WWWAuthenticateChallengeError;
}

/** The library's own messages are general, and the detail is in the cause. */
function reasonOf(error: unknown): string {
  const { cause, error: code } = error as { cause?: unknown; error?: string };
  const isQuoteFree = cause instanceof Error && !(cause instanceof SyntaxError);
  const detail = cause instanceof Response ? cause.status : isQuoteFree ? cause.message : code;
  return detail ? `${messageOf(error)}: ${detail}` : messageOf(error);
}
