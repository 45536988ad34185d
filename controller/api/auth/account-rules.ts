// Argo's `sso.rbac`: a user has the rights of the service account whose rule they match.
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { SERVICE_ACCOUNT } from '@/controller/adapters/kubernetes/pod-kinds';
import { identityOfAccount } from '@/controller/adapters/kubernetes/service-account';
import type { Clock } from '@/controller/base/clock';
import { evaluateCondition, expressionReferences } from '@/lib/language/expr';
import { scopeOf } from '@/lib/language/scope';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { ObjectKey } from '@/lib/model/objects';
import type { Access, Caller, Profile, Right } from './access';
import { type AuthCache, createAuthCache } from './cache';
import type { UserRights } from './oidc';
import { rbacDecisions } from './reviews';
import { signInError } from './single-sign-on';

const RULE = 'workflows.argoproj.io/rbac-rule';
const PRECEDENCE = 'workflows.argoproj.io/rbac-rule-precedence';

interface Rule {
  readonly account: ObjectKey;
  readonly expression: string;
  readonly precedence: number;
}

export interface RuleSettings {
  /** Where the service accounts are that let users in. */
  readonly namespace: string;
  /** Within its own namespace, a service account with a higher precedence takes the place of that one. */
  readonly delegates: boolean;
}

export class AccountRules implements UserRights {
  private readonly rules: AuthCache<Rule[]>;
  private readonly review: Access['allows'];

  constructor(
    private readonly kube: Pick<KubeClient, 'list' | 'request'>,
    private readonly settings: RuleSettings,
    private readonly clock: Clock,
  ) {
    this.rules = createAuthCache(clock);
    this.review = rbacDecisions(kube, clock);
  }

  async admit(caller: Caller): Promise<Caller> {
    const { namespace } = this.settings;
    const rule = caller.profile && (await this.match(caller.profile, namespace));
    if (rule) return { ...caller, serviceAccount: rule.account };
    throw signInError(
      `No service account in the namespace "${namespace}" has a rule (${RULE}) that matches ${caller.name}. Ask an administrator for access.`,
    );
  }

  async allows({ profile }: Caller, right: Right): Promise<boolean> {
    const rule = profile && (await this.ruleFor(profile, right.namespace));
    if (!rule) return false;
    const { user, groups } = identityOfAccount(rule.account);
    return this.review({ source: 'oidc', name: user, groups }, right);
  }

  private async ruleFor(profile: Profile, namespace: string): Promise<Rule | undefined> {
    let general: Rule | undefined;
    try {
      general = await this.match(profile, this.settings.namespace);
      if (!general || !namespace || !this.settings.delegates) return general;
      const local = await this.match(profile, namespace);
      return local && local.precedence > general.precedence ? local : general;
    } catch (error) {
      if (!hasCode(error, 'Unauthenticated')) throw error;
      // Argo passes over a namespace whose rule fails. With claims missing, it may be the rule that holds this user back.
      return profile.isPartial ? undefined : general;
    }
  }

  /** A rule that fails ends the search, since it may be there to keep the user from the rules after it. */
  private async match(profile: Profile, namespace: string): Promise<Rule | undefined> {
    const rules = await this.rules.get(namespace, () => this.load(namespace));
    return rules.find(({ account, expression }) => {
      try {
        return holds(expression, profile, this.clock.now());
      } catch (error) {
        const owner = `${account.namespace}/${account.name}`;
        throw signInError(`The rule of the service account ${owner} cannot be decided: ${messageOf(error)}.`);
      }
    });
  }

  private async load(namespace: string): Promise<Rule[]> {
    const { items } = await this.kube.list(SERVICE_ACCOUNT, { namespace }).catch((cause: unknown) => {
      throw new HeadwayError('Unavailable', `the rules of sso.rbac cannot be read: ${messageOf(cause)}`, { cause });
    });
    const rules = items.flatMap(({ metadata: { name, annotations = {} } }): Rule[] => {
      const { [RULE]: expression, [PRECEDENCE]: given = '' } = annotations;
      const precedence = /^[+-]?\d+$/.test(given) ? Number(given) : 0;
      return expression === undefined ? [] : [{ account: { namespace, name }, expression, precedence }];
    });
    // A list comes in the order of names, which so decides between equals.
    return rules.sort((a, b) => b.precedence - a.precedence);
  }
}

/** As in Argo, a claim that the user lacks is an error. Were it nil, `'banned' not in groups` would let them in. */
function holds(expression: string, { claims, isPartial }: Profile, nowMs: number): boolean {
  const scope = scopeOf({ ...claims });
  const names = expressionReferences(expression).map((path) => path.replace(/\..*/s, ''));
  const missing = names.find((name) => scope.value(name) === undefined);
  if (missing === undefined) return evaluateCondition(expression, scope, { nowMs });
  throw new Error(`it reads "${missing}", which the provider did not ${isPartial ? 'confirm' : 'give'} for you`);
}
