import type { ObjectKey } from '@/lib/model/objects';

/** The authenticated identity of a request. */
export interface Caller {
  readonly name: string;
  readonly groups: readonly string[];
  /** How the caller was authenticated. */
  readonly source: 'token' | 'read-only-token' | 'open' | 'kubernetes' | 'oidc';
  readonly email?: string;
  /** Only under `sso.rbac`, as is the service account whose rule let the caller in. */
  readonly profile?: Profile;
  readonly serviceAccount?: ObjectKey;
}

/** What the sign-in provider said of a user. */
export interface Profile {
  /** Under the names that Argo's rules read. */
  readonly claims: {
    readonly iss: string;
    readonly sub: string;
    readonly groups?: string[];
    readonly email?: string;
    readonly name?: string;
    readonly preferred_username?: string;
  };
  readonly emailVerified: boolean;
  /** The user may have more claims: a call for them failed, or an unverified address was left out. */
  readonly isPartial: boolean;
}

/** A permission, in the terms of Kubernetes RBAC. */
export interface Right {
  readonly verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'delete';
  /** A kind's plural, such as `workflows`, or `pods/log`. */
  readonly resource: string;
  /** Empty for every namespace at once, and for kinds that have none. */
  readonly namespace: string;
  readonly name?: string;
}

export interface Access {
  /** `undefined` if the token is not valid. */
  identify(token: string | undefined): Promise<Caller | undefined>;
  allows(caller: Caller, right: Right): Promise<boolean>;
}

/** The first provider that authenticates a token also authorises its caller. */
export function chainAccess(providers: readonly Access[]): Access {
  const providerOf = new WeakMap<Caller, Access>();
  return {
    async identify(token) {
      for (const provider of providers) {
        const caller = await provider.identify(token);
        if (!caller) continue;
        providerOf.set(caller, provider);
        return caller;
      }
      return undefined;
    },
    allows: async (caller, right) => (await providerOf.get(caller)?.allows(caller, right)) ?? false,
  };
}
