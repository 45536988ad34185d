/** Who is asking. */
export interface Caller {
  readonly name: string;
  readonly groups: readonly string[];
  /** What vouches for them. */
  readonly source: 'token' | 'read-only-token' | 'open' | 'kubernetes' | 'oidc';
  readonly email?: string;
}

/** One thing that a caller may or may not do, in the words of Kubernetes' RBAC. */
export interface Right {
  readonly verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'delete';
  /** A kind's plural, such as `workflows`, or `pods/log`. */
  readonly resource: string;
  /** Empty for every namespace at once, and for kinds that have none. */
  readonly namespace: string;
  readonly name?: string;
}

export interface Access {
  /** Whose token this is; nobody's if it is not valid. */
  identify(token: string | undefined): Promise<Caller | undefined>;
  allows(caller: Caller, right: Right): Promise<boolean>;
}

/** The first that knows a token decides for its caller. */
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
