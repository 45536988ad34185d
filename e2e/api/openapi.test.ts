// Argo's OpenAPI description is not part of this project. ARGO_SWAGGER names a copy of its swagger.json.
import { existsSync, readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect, onTestFinished, test } from 'vitest';
import { nodeCalled } from '@/testing/product/client';
import { linesOf } from '@/testing/product/frames';
import { manifest, SAYING, shell, specOf } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

const SWAGGER = process.env.ARGO_SWAGGER ?? '../shared/argo-api/swagger.json';
/** Argo Events' routes, the tracking of Argo's own UI, and what needs a cluster or is not JSON. */
const ELSEWHERE = /event-sources|sensors|tracking|stream\/events|^\/(input-)?artifact/;

/** Go's clients drop a field that they do not know, so one of ours that slipped in would go unseen. */
function closed(definitions) {
  const close = (schema) => (schema.properties ? { ...schema, additionalProperties: false } : schema);
  const all = Object.fromEntries(Object.entries(definitions).map(([name, schema]) => [name, close(schema)]));
  // Argo's server writes a time that is not set as null, which its own description does not allow.
  return { ...all, 'io.k8s.apimachinery.pkg.apis.meta.v1.Time': { type: ['string', 'null'] } };
}

const RICH = specOf(
  {
    name: 'main',
    dag: {
      tasks: [
        { name: 'loop', template: 'work', withItems: [1, 2] },
        { name: 'skipped', template: 'work', when: 'false' },
        { name: 'gate', template: 'gate', depends: 'loop' },
      ],
    },
  },
  {
    ...shell('work', 'echo out | tee /tmp/out'),
    retryStrategy: { limit: '1' },
    synchronization: { mutexes: [{ name: 'one' }] },
    outputs: { parameters: [{ name: 'out', globalName: 'out', valueFrom: { path: '/tmp/out' } }] },
  },
  { name: 'gate', suspend: {} },
);

test('every operation answers as Argo describes it', async ({ skip }) => {
  skip(!existsSync(SWAGGER), `${SWAGGER} is not there`);
  const { paths, definitions } = JSON.parse(readFileSync(SWAGGER, 'utf8'));
  const ajv = new Ajv({ strict: false, validateFormats: false, allErrors: true }).addSchema(
    { definitions: closed(definitions) },
    'argo',
  );
  const { api, ...server } = await startServer();
  onTestFinished(() => server.stop());
  const values = { namespace: 'default', name: 'thing', discriminator: '', key: 'k' };
  const called = new Set();

  async function call(method, route, body, query = '') {
    const path = `/api/v1${route}`;
    const response = await api.fetch(`${path.replace(/\{(\w+)\}/g, (_, name) => values[name])}?${query}`, {
      method,
      body: JSON.stringify(body),
    });
    const { schema } = paths[path][method.toLowerCase()].responses[200];
    const lines = linesOf(response);
    const reply = JSON.parse((await lines.next()).value ?? '');
    await lines.return();
    expect([method, path, response.status, reply.message]).toEqual([method, path, 200, undefined]);
    const validate = ajv.getSchema(`argo${schema.$ref ?? schema.properties.result.$ref}`);
    const valid = validate(schema.$ref ? reply : reply.result);
    expect([method, path, valid, validate.errors]).toEqual([method, path, true, null]);
    called.add(`${method} ${path}`);
    return reply;
  }

  const cron = { schedules: ['0 0 29 2 *'], workflowSpec: SAYING };
  const kinds = Object.entries({
    '/workflow-templates/{namespace}': { template: manifest('WorkflowTemplate', { name: 'thing' }, RICH) },
    '/cluster-workflow-templates': { template: manifest('ClusterWorkflowTemplate', { name: 'thing' }, SAYING) },
    '/cron-workflows/{namespace}': { cronWorkflow: manifest('CronWorkflow', { name: 'thing' }, cron) },
  });
  for (const [route, body] of kinds) {
    for (const path of [`${route}/lint`, route]) await call('POST', path, body);
    for (const path of [route, `${route}/{name}`]) await call('GET', path);
    await call('PUT', `${route}/{name}`, body);
  }
  for (const action of ['suspend', 'resume']) await call('PUT', `/cron-workflows/{namespace}/{name}/${action}`);

  const one = '/workflows/{namespace}/{name}';
  const workflow = manifest('Workflow', { name: 'thing' }, { workflowTemplateRef: { name: 'thing' } });
  const atGate = () => api.waitFor('thing', (now) => nodeCalled(now, 'gate')?.phase === 'Running');
  await call('POST', '/workflows/{namespace}/lint', { workflow });
  values.uid = (await call('POST', '/workflows/{namespace}', { workflow })).metadata.uid;
  const { id } = nodeCalled(await atGate(), 'loop(0:1)(0)');
  values.podName = id.replace('thing', 'thing-work');
  for (const path of [
    one,
    `${one}/log`,
    `${one}/{podName}/log`,
    '/workflows/{namespace}',
    '/workflow-events/{namespace}',
  ])
    await call('GET', path);
  await call('PUT', `${one}/set`, { nodeFieldSelector: 'displayName=gate', message: 'soon' });
  for (const action of ['suspend', 'stop']) await call('PUT', `${one}/${action}`);
  await api.waitFor('thing');
  for (const action of ['retry', 'suspend', 'resubmit', 'terminate']) await call('PUT', `${one}/${action}`);
  await api.waitFor('thing');
  await call('DELETE', one);

  const label = 'listOptions.labelSelector=workflows.argoproj.io/creator';
  for (const path of ['', '/{uid}', '-label-keys', '-label-values'])
    await call('GET', `/archived-workflows${path}`, undefined, label);
  for (const action of ['resubmit', 'retry']) await call('PUT', `/archived-workflows/{uid}/${action}`);
  await call('PUT', `${one}/resume`);
  await call('DELETE', '/archived-workflows/{uid}');

  await call('POST', '/workflows/{namespace}/submit', { resourceKind: 'CronWorkflow', resourceName: 'thing' });
  await call('POST', '/events/{namespace}/{discriminator}', {});
  for (const path of ['/info', '/version', '/userinfo', '/workflow-event-bindings/{namespace}'])
    await call('GET', path);
  const limit = { cmName: 'c', key: 'k', limit: 1 };
  await call('POST', '/sync/{namespace}', limit);
  await call('PUT', '/sync/{namespace}/{key}', limit);
  for (const method of ['GET', 'DELETE']) await call(method, '/sync/{namespace}/{key}', undefined, 'cmName=c');
  for (const [route] of kinds) await call('DELETE', `${route}/{name}`);

  const described = Object.entries(paths)
    .filter(([path]) => !ELSEWHERE.test(path))
    .flatMap(([path, methods]) => Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`));
  expect(described.filter((operation) => !called.has(operation))).toEqual([]);
});
