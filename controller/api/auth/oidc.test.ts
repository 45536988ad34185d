import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { FolderSessions } from '@/controller/adapters/data-folder/sessions';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import { Browser, startProvider } from '@/testing/product/oidc-provider';
import { Limiter } from '../http/limits';
import { securityMiddleware } from '../http/middleware';
import { Oidc } from './oidc';
import { Sessions } from './sessions';

const clock = { ...systemClock, aheadMs: 0, now: () => Date.now() + clock.aheadMs };
const server = createServer();
const folder = mkdtempSync(join(tmpdir(), 'headway-test-'));
const sessions = new Sessions(new FolderSessions(folder), clock);
let provider;
let url;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${server.address().port}`;
  provider = await startProvider(`${url}/oauth2/callback`, {
    ada: { email: 'ada@example.com', email_verified: true, groups: ['data', 'system:masters', 'chess'] },
    joiner: { email: 'joiner@example.com', groups: Array.from({ length: 400 }, (_, index) => `system-group-${index}`) },
    mallory: { email: 'ada@example.com', email_verified: false },
  });
  const settings = {
    ...provider.settings,
    scopes: ['email', 'groups'],
    sessionSeconds: 3600,
    usernameClaim: 'email',
    groupsClaim: 'groups',
    groupPatterns: ['^data$', '^system'],
    prefix: 'oidc:',
  };
  const oidc = new Oidc(settings, async () => false, clock, silentLog);
  const whoAmI = async ({ url: path, headers }, response) =>
    response.end(JSON.stringify({ path, caller: await oidc.identify(await sessions.tokenOf(headers)) }));
  server.on(
    'request',
    securityMiddleware(
      {
        access: oidc,
        sessions,
        singleSignOn: oidc,
        host: '127.0.0.1',
        limiter: new Limiter({}, clock),
        log: silentLog,
      },
      whoAmI,
    ),
  );
});

afterAll(() => {
  rmSync(folder, { recursive: true });
  provider.close();
  server.close().closeAllConnections();
});

test("a user comes back to the page, with a name and groups that cannot be Kubernetes' own, until the session ends", async () => {
  const browser = new Browser();
  const arrived = await browser.signIn(`${url}/oauth2/redirect?redirect=/workflows/a/b`, 'ada');
  expect(await arrived.json()).toEqual({
    path: '/workflows/a/b',
    caller: {
      source: 'oidc',
      name: 'oidc:ada@example.com',
      email: 'ada@example.com',
      groups: ['oidc:data', 'oidc:system:masters'],
    },
  });

  clock.aheadMs = 3601_000;
  expect((await browser.open(url)).status).toBe(401);
  clock.aheadMs = 0;
});

test('an address that the provider has not verified names nobody', async () => {
  const refused = await new Browser().signIn(`${url}/oauth2/redirect`, 'mallory');
  expect([refused.status, await refused.text()]).toEqual([401, expect.stringContaining('not verified')]);
});

test('a callback that this browser did not ask for signs nobody in', async () => {
  const browser = new Browser();
  expect((await browser.open(`${url}/oauth2/callback?code=c&state=s`)).status).toBe(401);
  await browser.open(`${url}/oauth2/redirect`);
  expect((await browser.open(`${url}/oauth2/callback?code=c&state=s`)).status).toBe(401);
  expect((await browser.open(url)).status).toBe(401);
});

test('signing in never leads to another site', async () => {
  const arrived = await new Browser().signIn(`${url}/oauth2/redirect?redirect=${provider.settings.issuer}/jwks`, 'ada');
  expect(arrived.url).toBe(`${url}/`);
});

test('a user in hundreds of groups signs in', async () => {
  const arrived = await new Browser().signIn(`${url}/oauth2/redirect`, 'joiner');
  expect((await arrived.json()).caller.groups).toHaveLength(400);
});
