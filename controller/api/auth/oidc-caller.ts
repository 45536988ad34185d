// Who a user is, from what the provider says of them.
import { compileRegex } from '@/lib/language/regex';
import type { Caller } from './access';
import type { OidcSettings, ProviderAnswer } from './oidc-client';
import { signInError } from './single-sign-on';

/** The issuer that Argo shows to its rules and in its API, whoever the provider is. */
const ARGO_ISSUER = 'argo-server';

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined;
}

export function callerOf(answer: ProviderAnswer, settings: OidcSettings): Caller {
  const { usernameClaim, filterGroupsRegex, prefix, rbac } = settings;
  const { claims, isPartial } = answer;
  const email = String(claims.email_verified) === 'false' ? undefined : textOf(claims.email);
  const name = usernameClaim === 'email' ? email : textOf(claims[usernameClaim]);
  const wanted = (group: string): boolean =>
    filterGroupsRegex.length === 0 || filterGroupsRegex.some((pattern) => compileRegex(pattern).matcher(group).find());
  const groups = [answer.groups]
    .flat()
    .filter((group) => typeof group === 'string')
    .filter(wanted);

  if (!rbac?.enabled) {
    if (name) return { source: 'oidc', name: prefix + name, email, groups: groups.map((group) => prefix + group) };
    if (textOf(claims[usernameClaim])) throw signInError('The provider has not verified your email address.');
    throw signInError(`The provider gave no "${usernameClaim}" for you.`);
  }
  const profile = {
    claims: {
      iss: ARGO_ISSUER,
      sub: String(claims.sub),
      groups: groups.length > 0 ? groups : undefined,
      email,
      name: textOf(claims.name),
      preferred_username: textOf(claims.preferred_username),
    },
    emailVerified: String(claims.email_verified) === 'true',
    isPartial: isPartial || email !== textOf(claims.email),
  };
  return { source: 'oidc', name: prefix + (name ?? profile.claims.sub), email, groups, profile };
}
