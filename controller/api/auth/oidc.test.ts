import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { FolderSessions } from '@/controller/adapters/data-folder/sessions';
import { systemClock } from '@/controller/base/clock';
import { SSO_SCHEMA } from '@/controller/config/sso';
import { temporaryFolder } from '@/testing/folder';
import { Browser, startProvider } from '@/testing/product/oidc-provider';
import { startOutside } from '@/testing/product/outside';
import { Limiter } from '../http/limits';
import { securityMiddleware } from '../http/middleware';
import { Oidc } from './oidc';
import { Sessions } from './sessions';

const USERS = {
  ada: { email: 'ada@example.com', email_verified: true, groups: ['data', 'system:masters', 'chess'] },
  joiner: { email: 'joiner@example.com', groups: Array.from({ length: 400 }, (_, index) => `system-group-${index}`) },
  mallory: { email: 'ada@example.com', email_verified: false },
};
const CLAIMS_IN_ID_TOKEN = { conformIdTokenClaims: false };

/** A provider, and a server that signs users in there and tells each who they are. */
async function start({ sso = {}, callback = '/oauth2/callback', ...options } = {}) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const provider = await startProvider(url + callback, USERS, options);
  onTestFinished(() => {
    provider.close();
    server.close().closeAllConnections();
  });
  const { clientId, clientSecret } = provider.settings;
  const secret = { name: 'sso', key: 'key' };
  const given = { ...provider.settings, scopes: ['email', 'groups'], ...sso, clientId: secret, clientSecret: secret };
  const clock = { ...systemClock, aheadMs: 0, now: () => Date.now() + clock.aheadMs };
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const settings = { ...SSO_SCHEMA.parse(given), clientId, clientSecret };
  const oidc = new Oidc(settings, { allows: async () => false }, clock, log);
  const sessions = new Sessions(new FolderSessions(temporaryFolder()), clock);
  const whoAmI = async ({ url: path, headers }, response) =>
    response.end(JSON.stringify({ path, caller: await oidc.identify(await sessions.tokenOf(headers)) }));
  const rules = { access: oidc, sessions, singleSignOn: oidc, host: '127.0.0.1', allowedHosts: ['wf.example'] };
  server.on('request', securityMiddleware({ ...rules, limiter: new Limiter({}, clock), log }, whoAmI));
  const signIn = (login, query = '', browser = new Browser()) =>
    browser.signIn(`${url}/oauth2/redirect${query}`, login);
  const callerFor = async (login) => (await (await signIn(login)).json()).caller;
  const warnings = () => JSON.stringify(log.warn.mock.calls);
  return { url, clock, signIn, callerFor, warnings, ...provider.settings };
}

/** Answers one path in the provider's place. */
const answering =
  (path, status, body = {}) =>
  (request, response) =>
    request.url === path &&
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

test("a user comes back to the page, with a name and groups that cannot be Kubernetes' own", async () => {
  const { signIn } = await start({ sso: { filterGroupsRegex: ['^data$', '^system'] } });
  expect(await (await signIn('ada', '?redirect=/workflows/a/b')).json()).toEqual({
    path: '/workflows/a/b',
    caller: {
      source: 'oidc',
      name: 'oidc:ada@example.com',
      email: 'ada@example.com',
      groups: ['oidc:data', 'oidc:system:masters'],
    },
  });
});

test.each([
  ['1.5h', 90],
  ['0s', 600],
  ['', 600],
])('with a sessionExpiry of "%s" a session lasts %d minutes', async (sessionExpiry, minutes) => {
  const { url, clock, signIn } = await start({ sso: { sessionExpiry } });
  const browser = new Browser();
  await signIn('ada', '', browser);
  clock.aheadMs = (minutes - 10) * 60_000;
  expect((await browser.open(url)).status).toBe(200);
  clock.aheadMs = (minutes + 1) * 60_000;
  expect((await browser.open(url)).status).toBe(401);
});

test('an address that the provider has not verified names nobody', async () => {
  const refused = await (await start()).signIn('mallory');
  expect([refused.status, await refused.text()]).toEqual([401, expect.stringContaining('not verified')]);
});

test('a callback that this browser did not ask for signs nobody in', async () => {
  const { url } = await start();
  const browser = new Browser();
  expect((await browser.open(`${url}/oauth2/callback?code=c&state=s`)).status).toBe(401);
  await browser.open(`${url}/oauth2/redirect`);
  expect((await browser.open(`${url}/oauth2/callback?code=c&state=s`)).status).toBe(401);
  expect((await browser.open(url)).status).toBe(401);
});

test('signing in never leads to another site', async () => {
  const { url, issuer, signIn } = await start();
  expect((await signIn('ada', `?redirect=${issuer}/jwks`)).url).toBe(`${url}/`);
});

test('a user in hundreds of groups signs in', async () => {
  expect((await (await start()).callerFor('joiner')).groups).toHaveLength(400);
});

describe('the callback', () => {
  test('is at the host that was asked, if none is configured and the server answers to that host', async () => {
    const { url, signIn } = await start({ sso: { redirectUrl: '' } });
    expect((await signIn('ada')).status).toBe(200);
    const ask = async (host) => {
      const request = forward(`${url}/oauth2/redirect`, { headers: { host, 'x-forwarded-proto': 'https' } }).end();
      const [{ statusCode, headers }] = await once(request, 'response');
      return headers.location ? new URL(headers.location).searchParams.get('redirect_uri') : statusCode;
    };
    expect([await ask('wf.example'), await ask('other.example')]).toEqual(['https://wf.example/oauth2/callback', 403]);
  });

  test.each(['/argo/oauth2/callback', '/oauth2/callback?team=a'])('may be registered as %s', async (callback) => {
    expect((await (await start({ callback })).signIn('ada')).status).toBe(200);
  });
});

describe('groups', () => {
  const configuration = CLAIMS_IN_ID_TOKEN;

  test('are done without if the userinfo call fails', async () => {
    const options = { sso: { scopes: ['email'] }, configuration, intercept: answering('/me', 500) };
    const { callerFor, warnings } = await start(options);
    expect(await callerFor('ada')).toMatchObject({ name: 'oidc:ada@example.com', groups: [] });
    expect(warnings()).toMatch(/500.*userinfo call failed/);
  });

  test('come from userInfoPath, by the access token', async () => {
    const { callerFor } = await start({ sso: { userInfoPath: '/me', customGroupClaimName: 'roles' }, configuration });
    expect((await callerFor('ada')).groups).toContain('oidc:chess');
  });

  test.each([
    [200, { groups: ['okta'] }, ['oidc:okta']],
    [200, { sub: 'joiner', groups: ['okta'] }, []],
    [403, { groups: ['okta'] }, []],
  ])("at userInfoPath take the place of the ID token's: %d, %j", async (status, body, groups) => {
    const intercept = answering('/v1/userinfo', status, body);
    const { callerFor } = await start({ sso: { userInfoPath: '/v1/userinfo' }, configuration, intercept });
    expect((await callerFor('ada')).groups).toEqual(groups);
  });
});

describe("the client's secret", () => {
  async function waysTried(clientAuthMethods, refuses = () => false) {
    const ways = [];
    const intercept = (request, response) => {
      if (request.url !== '/token') return false;
      ways.push(request.headers.authorization ? 'basic' : 'post');
      return refuses(ways.at(-1)) && answering('/token', 401, { error: 'invalid_client' })(request, response);
    };
    const clientDefaults = { token_endpoint_auth_method: clientAuthMethods[0] };
    const server = await start({ configuration: { clientAuthMethods, clientDefaults }, intercept });
    const { status } = await server.signIn('ada');
    expect(server.warnings()).not.toContain(server.clientSecret);
    return [status, ...ways];
  }

  test('is sent in the way that the provider offers', async () => {
    expect(await waysTried(['client_secret_post'])).toEqual([200, 'post']);
    expect(await waysTried(['client_secret_basic'])).toEqual([200, 'basic']);
    expect(await waysTried(['client_secret_basic'], () => true)).toEqual([401, 'basic']);
  });

  test('is sent the other way if both are offered and one is refused', async () => {
    const both = ['client_secret_post', 'client_secret_basic'];
    expect(await waysTried(both, (way) => way === 'basic')).toEqual([200, 'basic', 'post']);
  });
});

describe('a provider that calls itself by another name', () => {
  const issuer = 'https://identity.example/';

  test('is trusted under issuerAlias', async () => {
    expect((await (await start({ issuer, sso: { issuerAlias: issuer } })).signIn('ada')).status).toBe(200);
  });

  test('is not under another alias, or none', async () => {
    const wrong = await start({ issuer, sso: { issuerAlias: 'https://other.example/' } });
    expect((await wrong.signIn('ada')).status).toBe(401);
    const { url, warnings } = await start({ issuer });
    expect((await new Browser().open(`${url}/oauth2/redirect`)).status).toBe(503);
    expect(warnings()).toContain('does not match the expected issuer');
  });
});

describe('a provider behind the proxy, with a certificate of its own authority', () => {
  const issuer = 'https://sso.example';

  async function startBehindProxy(trust) {
    let server;
    const outside = await startOutside(['sso.example'], (request, response) => {
      const relay = async (answer) => {
        const body = (await text(answer)).replaceAll('http://sso.example', issuer);
        response.writeHead(answer.statusCode, { 'content-type': answer.headers['content-type'] }).end(body);
      };
      request.pipe(forward(server.issuer + request.url, { method: request.method, headers: request.headers }, relay));
    });
    onTestFinished(() => {
      outside.close();
      vi.unstubAllEnvs();
    });
    vi.stubEnv('HTTPS_PROXY', outside.proxyUrl).stubEnv('NO_PROXY', 'none.example');
    server = await start({ issuer, sso: { issuer, ...trust(outside.certificate) } });
    return server;
  }

  function mounted(variable, name) {
    return (certificate) => {
      const folder = temporaryFolder();
      writeFileSync(join(folder, 'ca.pem'), certificate);
      vi.stubEnv(variable, join(folder, name));
    };
  }

  test.each([
    ['rootCA', (rootCA) => ({ rootCA })],
    ['SSL_CERT_FILE', mounted('SSL_CERT_FILE', 'ca.pem')],
    ['SSL_CERT_DIR', mounted('SSL_CERT_DIR', '')],
    ['insecureSkipVerify', () => ({ insecureSkipVerify: true })],
  ])('is trusted by %s', async (_, trust) => {
    const server = await startBehindProxy(trust);
    const arrived = await server.signIn('ada', '', new Browser((url) => url.replace(issuer, server.issuer)));
    expect((await arrived.json()).caller.groups).toContain('oidc:data');
  });

  test('is not otherwise', async () => {
    const { url, warnings } = await startBehindProxy(() => ({}));
    expect((await new Browser().open(`${url}/oauth2/redirect`)).status).toBe(503);
    expect(warnings()).toMatch(/self.signed certificate/);
  });
});
