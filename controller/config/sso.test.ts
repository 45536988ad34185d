import { expect, test } from 'vitest';
import { parseConfig } from './read';

const secret = { name: 'argo-server-sso', key: 'key' };
const REQUIRED = { issuer: 'https://accounts.example.com', clientId: secret, clientSecret: secret };
const parse = (sso) => parseConfig(JSON.stringify({ sso: { ...REQUIRED, ...sso } }), 'c.yaml', 'cluster');

test("the defaults of Argo's Helm chart load with no warning, and an empty string is an absent key", () => {
  const texts = ['redirectUrl', 'sessionExpiry', 'issuerAlias', 'customGroupClaimName', 'userInfoPath', 'rootCA'];
  const given = { rbac: { enabled: true }, insecureSkipVerify: false, filterGroupsRegex: [] };
  const { config, warnings } = parse({ ...given, ...Object.fromEntries(texts.map((key) => [key, ''])) });
  expect([config, warnings]).toEqual([parse(given).config, []]);
  expect(config.sso.customGroupClaimName).toBe('groups');
});

test.each([
  [{ rbac: { enabled: false } }, /sso\.rbac: .*only what is bound to "oidc:NAME"/],
  [{ insecureSkipVerify: true }, /sso\.insecureSkipVerify: .*rootCA/],
  [{ issuer: 'http://dex.dex.svc:5556' }, /sso\.issuer: without https/],
])('%j is warned of', (sso, warning) => {
  expect(parse(sso).warnings).toEqual([expect.stringMatching(warning)]);
});

test.each([
  [{ sessionExpiry: '1d' }, 'sso.sessionExpiry: expected a duration'],
  [{ rootCA: '/etc/ca.pem' }, 'sso.rootCA: expected certificates in PEM'],
  [{ filterGroupsRegex: ['('] }, 'is not a regular expression'],
  [{ redirectUrl: 'argo.example.com/oauth2/callback' }, 'sso.redirectUrl: expected an http or https URL'],
  [{ rbac: { enable: true } }, "did you mean 'enabled'"],
])('%j is refused', (sso, error) => {
  expect(() => parse(sso)).toThrow(error);
});
