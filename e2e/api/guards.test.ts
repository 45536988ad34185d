import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Client } from '@/testing/product/client';
import { manifest, SAYING, waiting } from '@/testing/product/manifests';
import { everyPath } from '@/testing/product/paths';
import { startServer } from '@/testing/product/server';
import { until } from '@/testing/product/until';

const READ_ONLY_TOKEN = 'only-for-reading';
const SECRET_VALUE = 'never-to-be-shown';
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];
let server;

beforeAll(async () => {
  server = await startServer({
    env: { HEADWAY_READ_ONLY_TOKEN: READ_ONLY_TOKEN },
    config: { server: { openRequests: 20, requestsPerSecond: 100_000 } },
  });
});
afterAll(() => server?.stop());

/** Unlike `fetch`, this sends whatever headers it is given. */
async function send(path, { method = 'GET', headers = {}, body } = {}) {
  const [response] = await once(request(server.url + path, { method, headers, agent: false }).end(body), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

const bearer = () => ({ authorization: `Bearer ${server.token}` });

describe('every page and route', () => {
  const paths = everyPath({ namespace: 'walk' });

  test('refuses a stranger, by every method', async () => {
    expect(paths).toContain('/api/v1/workflows/walk/thing/terminate');
    const [chunk] = readdirSync('.next/static/chunks').filter((file) => file.endsWith('.js'));
    const answered = [];
    for (const path of [...paths, `/_next/static/chunks/${chunk}`, '/healthz/../api/v1/workflows', '/no-such-page']) {
      for (const method of METHODS) {
        const headers = method === 'GET' ? { accept: 'text/html' } : { authorization: 'Bearer wrong' };
        const { status } = await send(path, { method, headers });
        if (status !== 401) answered.push(`${method} ${path}: ${status}`);
      }
    }
    expect(answered).toEqual([]);
  });

  test('changes nothing for the read-only token, and shows it no secret', async () => {
    const api = server.api.in('walk');
    const template = manifest('WorkflowTemplate', { name: 'thing' }, SAYING);
    const cronWorkflow = manifest(
      'CronWorkflow',
      { name: 'thing' },
      { schedules: ['0 0 29 2 *'], workflowSpec: SAYING },
    );
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'thing' }, stringData: { key: SECRET_VALUE } };
    for (const each of [
      template,
      { ...template, kind: 'ClusterWorkflowTemplate' },
      cronWorkflow,
      secret,
      waiting('thing'),
    ]) {
      await api.apply(each);
    }
    await api.waitFor('thing', ({ status }) => Object.keys(status.nodes ?? {}).length === 3);
    const auditOf = () => server.program.stderr.split('\n').filter((line) => line.includes('"audit"'));
    const state = () =>
      Promise.all(
        ['workflows', 'workflow-templates', 'cron-workflows', 'cluster-workflow-templates'].map((list) =>
          api.call('GET', `/api/v1/${list}`),
        ),
      );
    const before = await state();

    const reader = new Client(server.url, READ_ONLY_TOKEN);
    const fields = { resourceKind: 'WorkflowTemplate', resourceName: 'thing', cmName: 'limits', key: 'k', limit: 1 };
    const body = JSON.stringify({ ...waiting('new'), ...fields, workflow: waiting('new'), template, cronWorkflow });
    for (const path of paths) {
      for (const method of ['GET', 'POST', 'PUT', 'DELETE']) {
        const signal = AbortSignal.timeout(30_000);
        const response = await reader.fetch(`${path}?namespace=walk`, {
          method,
          body: method === 'GET' ? undefined : body,
          signal,
        });
        const isStream = response.headers.has('x-accel-buffering');
        const answer = isStream ? await response.body.cancel() : await response.text();
        expect([method, path, response.status]).not.toEqual([method, path, 500]);
        for (const hidden of [SECRET_VALUE, btoa(SECRET_VALUE), server.token])
          expect(answer ?? '').not.toContain(hidden);
      }
    }
    expect(await state()).toEqual(before);
    expect(auditOf().filter((line) => line.includes('viewer'))).toEqual([]);
    for (const hidden of [SECRET_VALUE, server.token, READ_ONLY_TOKEN])
      expect(server.program.stderr).not.toContain(hidden);
  });
});

describe('signing in', () => {
  test('a link sets a cookie that scripts cannot read, and leaves the token out of the address', async () => {
    const { status, headers } = await send(`/workflows/a/b?view=tree&token=${server.token}`);
    expect([status, headers.location]).toEqual([303, '/workflows/a/b?view=tree']);
    const [cookie] = headers['set-cookie'];
    expect(cookie).toMatch(/; HttpOnly; SameSite=Lax$/);
    expect((await send('/api/v1/userinfo', { headers: { cookie: cookie.split(';')[0] } })).status).toBe(200);
  });

  test('behind HTTPS the cookie is Secure, and HSTS is set', async () => {
    const { headers } = await send(`/?token=${server.token}`, { headers: { 'x-forwarded-proto': 'https' } });
    expect(headers['set-cookie'][0]).toContain('Secure');
    expect(headers['strict-transport-security']).toContain('max-age');
  });

  test('the form takes a token, refuses a wrong one, and shows no markup of the asker', async () => {
    const post = (fields) => send('/sign-in', { method: 'POST', body: new URLSearchParams(fields).toString() });
    expect((await post({ token: `Bearer ${server.token}`, next: '/x' })).headers.location).toBe('/x');
    const refused = await post({ token: 'wrong', next: '/?a="><img src=x>' });
    expect([refused.status, refused.headers['set-cookie']]).toEqual([401, undefined]);
    expect(refused.body).toContain('not valid');
    expect(refused.body).not.toContain('<img');
    expect((await post({ token: 'x'.repeat(20_000) })).status).toBe(413);
  });

  async function signInAsBrowser() {
    const { headers } = await send(`/?token=${server.token}`, { headers: { accept: 'text/html' } });
    return { cookie: headers['set-cookie'][0].split(';')[0], key: headers.location.split('#session-key=')[1] };
  }

  test("a browser's cookie, which other ports receive too, opens no route without the key", async () => {
    const { cookie, key } = await signInAsBrowser();
    const secret = cookie.split('=')[1];
    const statusOf = async (path, headers) => (await send(path, { headers: { cookie, ...headers } })).status;
    expect(secret + Buffer.from(secret, 'base64url').toString()).not.toContain(server.token);
    expect(await statusOf('/api/v1/userinfo', { 'x-headway-session-key': key })).toBe(200);
    expect(await statusOf(`/api/v1/userinfo?sessionKey=${key}`)).toBe(200);
    expect(await statusOf('/api/v1/userinfo', { authorization: `Bearer ${secret}` })).toBe(401);
    expect(await statusOf('/api/v1/userinfo?sessionKey=wrong')).toBe(401);
    for (const path of [
      '/api/v1/userinfo',
      '/metrics',
      '/%61pi/v1/userinfo',
      '/x/../api/v1/userinfo',
      '/API/v1/userinfo',
    ]) {
      expect([path, await statusOf(path)]).not.toEqual([path, 200]);
    }
    const page = await send('/workflows', { headers: { cookie } });
    expect([page.status, page.body.includes(key), page.body.includes(server.token)]).toEqual([200, false, false]);
  });

  test('a session outlives a restart, and signing out ends it for whoever has a copy', async () => {
    const { cookie, key } = await signInAsBrowser();
    const headers = { cookie, 'x-headway-session-key': key };
    await server.restart();
    expect((await send('/api/v1/userinfo', { headers })).status).toBe(200);
    const signedOut = await send('/sign-out', { method: 'POST', headers: { cookie } });
    expect(signedOut.headers['set-cookie'][0]).toMatch(/^headway-\d+=;.*Max-Age=0/);
    expect((await send('/api/v1/userinfo', { headers })).status).toBe(401);
  });

  test('a request to upgrade the connection, as Java clients send, is an ordinary one', async () => {
    const headers = { connection: 'Upgrade', upgrade: 'h2c' };
    expect((await send('/api/v1/info', { headers })).status).toBe(401);
    expect((await send('/api/v1/info', { headers: { ...headers, ...bearer() } })).status).toBe(200);
  });

  test('a token in the query does not open the API', async () => {
    expect((await send(`/api/v1/userinfo?token=${server.token}`)).status).toBe(401);
  });

  test('a stranger is refused before the body is read', async () => {
    const upload = request(`${server.url}/api/v1/events/default/x`, {
      method: 'POST',
      headers: { 'content-length': 1e9 },
    });
    upload.on('error', () => {}).write('{');
    const [response] = await once(upload, 'response');
    upload.destroy();
    expect([response.statusCode, response.headers.connection]).toEqual([401, 'close']);
  });
});

describe('a browser cannot be turned against the server', () => {
  test.each([
    ['a rebound name', { host: 'rebound.example' }],
    ['another origin', { origin: 'http://localhost:1' }],
    ['another site', { 'sec-fetch-site': 'cross-site' }],
  ])('by %s, even with the token', async (_, headers) => {
    const body = JSON.stringify({ workflow: waiting('forged') });
    expect(
      (await send('/api/v1/workflows/forged', { method: 'POST', headers: { ...bearer(), ...headers }, body })).status,
    ).toBe(403);
    expect((await server.api.call('GET', '/api/v1/workflows/forged')).items).toEqual([]);
  });

  test('a page runs only scripts that carry its nonce, and is never framed', async () => {
    const { headers, body } = await send('/no-such-page', { headers: bearer() });
    const policy = headers['content-security-policy'];
    const [, nonce] = /script-src 'nonce-([^']+)' 'strict-dynamic';/.exec(policy);
    const scripts = body.match(/<script[^>]*>/g);
    expect(scripts.filter((tag) => !tag.includes(`nonce="${nonce}"`))).toEqual([]);
    expect(policy).toContain("frame-ancestors 'none'");
    expect(headers['x-content-type-options']).toBe('nosniff');
  });

  test('data, shown as a page, runs nothing', async () => {
    expect((await send('/api/v1/info', { headers: bearer() })).headers['content-security-policy']).toMatch(
      /^sandbox allow-downloads;/,
    );
  });
});

test('streams are limited for each caller, and a closed one frees its place', async () => {
  const reader = new Client(server.url, READ_ONLY_TOKEN);
  const open = () => reader.fetch('/api/v1/workflow-events/quiet');
  const streams = [];
  while (streams.at(-1)?.status !== 429 && streams.length <= 20) streams.push(await open());
  expect(streams.at(-1).status).toBe(429);
  expect((await server.api.fetch('/api/v1/info')).status).toBe(200);
  await Promise.all(streams.map(({ body }) => body.cancel()));
  await until('a free place', async () => (await reader.fetch('/api/v1/info')).ok);
});

test('the probes need no token, under any host name', async () => {
  for (const path of ['/healthz', '/readyz']) {
    expect(await send(path, { headers: { host: '10.0.0.1' } })).toMatchObject({ status: 200, body: 'ok\n' });
  }
});
