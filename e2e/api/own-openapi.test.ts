import Ajv from 'ajv/dist/2020';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { HEADWAY_ROUTES } from '@/controller/api/routes/headway';
import { DASHBOARD_ROUTES, OPERATIONS } from '@/controller/api/routes/operations';
import { nodeCalled } from '@/testing/product/client';
import { manifest, SAYING, script } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';
import { until } from '@/testing/product/until';

let server;
beforeAll(async () => {
  // Nothing listens there, so deliveries stay listed.
  server = await startServer({ config: { notifications: [{ name: 'me', webhook: { url: 'http://127.0.0.1:1' } }] } });
});
afterAll(() => server.stop());

test('each route is either described or left to the dashboard, and nothing else is', () => {
  const routes = HEADWAY_ROUTES.map(({ method, path }) => `${method} ${path}`);
  expect(new Set([...Object.keys(OPERATIONS), ...DASHBOARD_ROUTES])).toEqual(new Set(routes));
});

test('the routes take and answer what the served document says', async () => {
  const { api } = server;
  const { paths } = await api.call('GET', '/api/headway/openapi.json');
  const ajv = new Ajv({ validateFormats: false });
  const uncalled = new Set(
    Object.entries(paths).flatMap(([path, own]) => Object.keys(own).map((each) => `${each} ${path}`)),
  );
  const check = (content, value, path) => {
    const schema = content['application/json']?.schema;
    if (schema) expect(ajv.validate(schema, value) || ajv.errors, path).toBe(true);
  };
  async function call(method, path, { name = 'thing', query = {}, body } = {}) {
    const { parameters = [], requestBody, responses } = paths[path][method];
    expect(parameters.map((each) => each.name)).toEqual(expect.arrayContaining(Object.keys(query)));
    expect(Object.keys(query)).toEqual(
      expect.arrayContaining(
        parameters.filter((each) => each.in === 'query' && each.required).map((each) => each.name),
      ),
    );
    for (const { name: key, schema } of parameters.filter((each) => each.name in query))
      expect(ajv.validate(schema, query[key]) || ajv.errors, `${path}: ${key}`).toBe(true);
    if (body) check(requestBody.content, body, path);
    const target = `${path.replace('{namespace}', 'default').replace('{name}', name)}?${new URLSearchParams(query).toString()}`;
    const response = await api.fetch(target, { method: method.toUpperCase(), body: JSON.stringify(body) });
    const text = await response.text();
    expect(response.status, `${path}: ${text}`).toBe(200);
    const { content = {} } = responses[200];
    for (const type of Object.keys(content)) expect(response.headers.get('content-type')).toContain(type);
    const reply = content['application/json'] && JSON.parse(text);
    check(content, reply, path);
    uncalled.delete(`${method} ${path}`);
    return reply;
  }

  const run = '/api/headway/runs/{namespace}/{name}';
  await call('post', '/api/headway/apply', {
    query: { namespace: 'default' },
    body: script('thing', 'echo said; exit 1'),
  });
  const nodeId = nodeCalled(await api.waitFor('thing'), 'thing').id;
  const [id] = await until('the failure to be raised', async () => {
    const ids = Object.keys((await call('get', '/api/headway/attention')).episodes);
    return ids.length > 0 && ids;
  });
  await call('post', '/api/headway/attention/seen', { body: { ids: [id] } });
  expect((await call('get', `${run}/why`)).failures).toHaveLength(1);
  expect((await call('get', `${run}/logs`, { query: { nodeId, from: 1 } })).lines).toHaveLength(1);
  expect((await call('get', `${run}/logs/search`, { query: { q: 'sa.d', regex: true } })).matches).toHaveLength(1);
  expect(paths[`${run}/logs`].get.parameters).toContainEqual(
    expect.objectContaining({ name: 'nodeId', required: true }),
  );
  await call('get', `${run}/logs/download`);
  const plan = await call('post', `${run}/retry-preview`, { body: { currentTemplates: true } });
  await call('post', `${run}/retry`, { body: { currentTemplates: true, expect: plan.id } });
  await call('post', '/api/headway/notifications/{name}/trial', { name: 'me' });
  expect((await call('get', '/api/headway/notifications')).deliveries).not.toEqual([]);

  const cron = '/api/headway/cron-workflows/{namespace}/{name}';
  const workflowSpec = { ...SAYING, suspend: true };
  await api.apply(
    manifest('CronWorkflow', { name: 'thing' }, { schedules: ['0 0 1 1 *'], timezone: 'UTC', workflowSpec }),
  );
  await call('post', `${cron}/run-slot`, { body: { slotMs: Date.UTC(2020, 0, 1) } });
  await call('post', `${cron}/backfills`, { body: { from: '2020-01-01', to: '2022-01-01' } });
  expect((await call('get', `${cron}/backfills`)).items).toHaveLength(1);
  await call('delete', `${cron}/backfills`);
  for (const path of ['/metrics', '/healthz', '/readyz', '/api/headway/openapi.json']) await call('get', path);

  // flyte.test.ts calls those two.
  expect([...uncalled].filter((each) => !each.includes('task-actions'))).toEqual([]);
});

test('the manual has pages, and serves no other file', async () => {
  const page = (name) => server.api.fetch(`/api/headway/manual?${new URLSearchParams({ page: name }).toString()}`);
  expect(await (await page('tutorial')).json()).toMatchObject({ title: 'Tutorial' });
  for (const name of ['no-such-page', '../package', 'images']) expect((await page(name)).status, name).toBe(404);
});
