// Which account a user gets. What a real API server makes of that account is in the cluster tests.
import { describe, expect, test } from 'vitest';
import { HeadwayError } from '@/lib/model/errors';
import { ManualClock } from '@/testing/manual-clock';
import { AccountRules } from './account-rules';
import { callerOf } from './oidc-caller';

const SETTINGS = { usernameClaim: 'email', prefix: 'oidc:', filterGroupsRegex: [], rbac: { enabled: true } };

function user({ groups, isPartial = false, ...claims } = {}) {
  return callerOf({ claims: { sub: 'u1', email: 'ada@example.com', ...claims }, groups, isPartial }, SETTINGS);
}

/** `accounts` gives, by namespace, each account's name, rule and precedence. */
function rulesOf(accounts, delegates = false) {
  let reviewed;
  const kube = {
    async list(_, { namespace }) {
      if (!accounts[namespace]) throw new HeadwayError('Forbidden', 'cannot list resource "serviceaccounts"');
      const items = accounts[namespace].map(([name, rule, precedence]) => ({
        metadata: {
          name,
          annotations: {
            'workflows.argoproj.io/rbac-rule': rule,
            'workflows.argoproj.io/rbac-rule-precedence': precedence,
          },
        },
      }));
      return { items };
    },
    async request({ body }) {
      reviewed = body.spec.user.replace('system:serviceaccount:', '');
      return { status: { allowed: true } };
    },
  };
  const clock = new ManualClock(1_000_000);
  const rules = new AccountRules(kube, { namespace: 'argo', delegates }, clock);
  const accountIn = async (namespace, caller) => {
    clock.jump(11_000);
    return (await rules.allows(caller, { verb: 'get', resource: 'workflows', namespace })) && reviewed;
  };
  return { rules, accountIn };
}

test.each([
  [{ groups: ['admin', 'dev'] }, 'argo:admin'],
  [{ groups: ['dev'] }, 'argo:dev'],
  [{ groups: ['dev'], sub: 'root' }, 'argo:root'],
  [{ groups: ['chess'] }, 'argo:all'],
])('the matching rule of the highest precedence wins: %j', async (claims, account) => {
  const { accountIn } = rulesOf({
    argo: [
      ['admin', "'admin' in groups", '9'],
      ['all', 'true', '-1'],
      ['default'],
      ['dev', "'dev' in groups && email endsWith '@example.com'", '99.5'],
      ['root', "sub == 'root' && iss == 'argo-server'", '10'],
    ],
  });
  expect(await accountIn('team', user(claims))).toBe(account);
});

test('a user who matches no rule is told so, and may do nothing', async () => {
  const { rules, accountIn } = rulesOf({ argo: [['admin', "'admin' in groups"]] });
  const caller = user({ groups: ['chess'] });
  await expect(rules.admit(caller)).rejects.toThrow(/No service account in the namespace "argo".*oidc:ada@example/);
  expect(await accountIn('team', caller)).toBe(false);
});

test('a user needs no address', async () => {
  const { rules } = rulesOf({ argo: [['all', 'true']] });
  const admitted = await rules.admit(user({ email: undefined, isPartial: true }));
  expect(admitted).toMatchObject({ name: 'oidc:u1', serviceAccount: { namespace: 'argo', name: 'all' } });
});

test.each([
  ["'banned' in groups", { isPartial: true }, 'reads "groups", which the provider did not confirm'],
  ["'banned' not in groups", { groups: [] }, 'reads "groups", which the provider did not give'],
  ["'banned' in (groups ?? [])", { isPartial: true }, 'reads "groups"'],
  ["'banned' in $env['groups']", { isPartial: true }, 'reads "'],
  ["email == 'ada@example.com'", { email_verified: false }, 'reads "email", which the provider did not confirm'],
  ['sub', {}, 'must give true or false'],
  ['sub ==', {}, 'invalid expression'],
])('the rule %s cannot be decided, and lets nobody through to the next', async (rule, claims, reason) => {
  const { rules, accountIn } = rulesOf({
    argo: [
      ['first', rule, '1'],
      ['all', 'true'],
    ],
  });
  await expect(rules.admit(user(claims))).rejects.toThrow(new RegExp(`argo/first.*${reason}`));
  expect(await accountIn('team', user(claims))).toBe(false);
});

test.each(["groups[0] == 'dev'", "any(groups, {# matches '^d'})", "let g = groups; len(g) > 0 and 'dev' in g"])(
  'the rule %s holds',
  async (rule) => {
    expect(await rulesOf({ argo: [['dev', rule]] }).accountIn('team', user({ groups: ['dev'] }))).toBe('argo:dev');
  },
);

test('rules that cannot be read let nobody in, and the error says why', async () => {
  await expect(rulesOf({}).rules.admit(user())).rejects.toThrow(/sso\.rbac cannot be read.*serviceaccounts/);
});

describe("a namespace's own rule", () => {
  const accounts = {
    argo: [['login', "sub != 'stranger'", '1']],
    higher: [['own', "sub == 'stranger' || 'team' in groups", '2']],
    equal: [['own', 'true', '1']],
  };
  const member = user({ groups: ['team'] });

  test('counts only under delegation', async () => {
    expect(await rulesOf(accounts).accountIn('higher', member)).toBe('argo:login');
  });

  test.each([
    ['with a higher precedence', 'higher', member, 'higher:own'],
    ['not with the same', 'equal', member, 'argo:login'],
    ['not across namespaces', '', member, 'argo:login'],
    ['not for others', 'higher', user({ groups: ['chess'] }), 'argo:login'],
    ['not for a user with no groups', 'higher', user(), 'argo:login'],
    ['against a user whose groups are unknown', 'higher', user({ isPartial: true }), false],
    ['not for a user who is not let in', 'higher', user({ sub: 'stranger', groups: ['team'] }), false],
  ])('counts %s', async (_, namespace, caller, account) => {
    expect(await rulesOf(accounts, true).accountIn(namespace, caller)).toBe(account);
  });
});
