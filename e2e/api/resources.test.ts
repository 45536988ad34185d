import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { nodeCalled } from '@/testing/product/client';
import { manifest, shell, specOf, waiting } from '@/testing/product/manifests';
import { scratch } from '@/testing/product/scratch';
import { startServer } from '@/testing/product/server';
import { until } from '@/testing/product/until';
import { HAS_SANDBOX } from '@/testing/runners/local';

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

const acting = (name, action, object, more = {}, outputs) => ({
  name,
  resource: { action, manifest: object && JSON.stringify(object), ...more },
  outputs: outputs && { parameters: Object.entries(outputs).map(([key, valueFrom]) => ({ name: key, valueFrom })) },
});
const inTurn = (name, templates, more = {}) =>
  manifest(
    'Workflow',
    { name },
    {
      ...specOf(
        { name: 'main', steps: templates.map((each) => [{ name: each.name, template: each.name }]) },
        ...templates,
      ),
      ...more,
    },
  );
const run = async (workflow, api = server.api) => api.waitFor((await api.submit(workflow)).metadata.name);
const outputsOf = (workflow, step) => nodeCalled(workflow, step).outputs.parameters.map(({ value }) => value);
const configMap = (metadata, data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data });
const children = async (api) =>
  (await api.call('GET', api.workflows())).items.filter(({ metadata }) => metadata.name !== 'parent');

test('every action works on a ConfigMap, with outputs', async () => {
  const data = { data: { jqFilter: '.data' } };
  const ended = await run(
    inTurn('verbs', [
      acting(
        'create',
        'create',
        configMap({ name: 'c', labels: { app: 'x' } }, { a: '1', b: '2' }),
        {},
        { name: { jsonPath: '{.metadata.name}' } },
      ),
      acting('merge', 'patch', configMap({ name: 'c' }, { a: null, c: '3' }), { mergeStrategy: 'merge' }, data),
      acting('json', 'patch', [{ op: 'remove', path: '/data/b' }], { mergeStrategy: 'json', flags: ['cm', 'c'] }, data),
      acting('apply', 'apply', configMap({ name: 'c' }, { d: '4' }), {}, data),
      acting('get', 'get', undefined, { flags: ['configmaps', '-l', 'app=x'] }, data),
      acting('delete', 'delete', configMap({ name: 'c' })),
      acting('gone', 'get', configMap({ name: 'c' })),
    ]),
  );
  expect(['create', 'merge', 'json', 'apply', 'get'].flatMap((step) => outputsOf(ended, step))).toEqual([
    'c',
    '{"b":"2","c":"3"}',
    '{"c":"3"}',
    '{"d":"4"}',
    '{"d":"4"}',
  ]);
  expect(nodeCalled(ended, 'gone')).toMatchObject({ phase: 'Failed', message: 'ConfigMap "c" not found' });
});

test('a jq filter that never ends holds up no other run, and ends with its own', async () => {
  const api = server.api.in('endless');
  const asking = (name, jqFilter) =>
    inTurn(name, [acting('ask', 'apply', configMap({ name }), {}, { out: { jqFilter } })]);
  await api.submit(asking('endless', 'last(repeat(1))'));
  await until(
    'its ConfigMap',
    async () =>
      (await run(inTurn(`look-${Date.now()}`, [acting('get', 'get', configMap({ name: 'endless' }))]), api)).status
        .phase === 'Succeeded',
  );
  expect(outputsOf(await run(asking('other', '.kind'), api), 'ask')).toEqual(['ConfigMap']);
  expect(nodeCalled(await run(asking('broken', '.['), api), 'ask').message).toMatch(
    /output parameter "out": .*syntax error/s,
  );
  await api.act('endless', 'terminate');
  expect((await api.waitFor('endless')).status.phase).toBe('Failed');
});

test('a parent says what it waits for, starts one child across a restart, and takes it along when it is deleted', async () => {
  const api = server.api.in('family');
  const child = { ...waiting('unused'), metadata: { generateName: 'child-' } };
  const conditions = { successCondition: 'status.phase == Succeeded', setOwnerReference: true };
  await api.submit(inTurn('parent', [acting('start', 'create', child, conditions)]));
  await until('the wait to be named', async () =>
    (await server.cli(['why', 'family/parent'])).stdout.includes('has status.phase == Succeeded'),
  );
  await server.restart('SIGKILL');
  const [{ metadata }] = await children(api);
  await api.waitFor(metadata.name, (workflow) => nodeCalled(workflow, 'gate'));
  await api.act(metadata.name, 'resume');
  expect((await api.waitFor('parent')).status.phase).toBe('Succeeded');
  expect(await children(api)).toHaveLength(1);
  await api.delete('parent');
  await until('the child to go', async () => (await children(api)).length === 0);
});

test('a child that fails meets the failure condition, and a step can label its own workflow', async () => {
  const own = manifest('Workflow', { name: '{{workflow.name}}', labels: { stage: 'one' } }, undefined);
  const child = manifest('Workflow', { name: 'broken' }, { entrypoint: 'missing' });
  const conditions = {
    successCondition: 'status.phase == Succeeded',
    failureCondition: 'status.phase in (Failed, Error)',
  };
  const ended = await run(
    inTurn('failing', [
      acting('label', 'patch', own, { mergeStrategy: 'merge' }),
      acting('start', 'create', child, conditions),
    ]),
  );
  expect(ended.metadata.labels.stage).toBe('one');
  expect(nodeCalled(ended, 'start')).toMatchObject({
    phase: 'Failed',
    message: expect.stringContaining('meets the failure condition'),
  });
});

test('a manifest may come from an artifact', async () => {
  const artifacts = [
    { name: 'm', path: '/tmp/m.yaml', raw: { data: JSON.stringify(configMap({ name: 'from-artifact' })) } },
  ];
  const template = {
    ...acting(
      'create',
      'create',
      undefined,
      { manifestFrom: { artifact: { name: 'm' } } },
      { name: { jsonPath: '{.metadata.name}' } },
    ),
    inputs: { artifacts },
  };
  expect(outputsOf(await run(inTurn('artifact', [template])), 'create')).toEqual(['from-artifact']);
});

test.each([
  [
    'job',
    'create',
    { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'j' } },
    'the kind Job in batch/v1 needs a cluster',
  ],
  [
    'elsewhere',
    'get',
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's', namespace: 'other' } },
    'only in its own namespace',
  ],
  ['everywhere', 'create', manifest('ClusterWorkflowTemplate', { name: 't' }, {}), 'only in its own namespace'],
  ['misshapen', 'create', manifest('Workflow', { name: 'w' }, { templates: 'none' }), 'spec.templates'],
])('%s is refused by name', async (name, action, object, message) => {
  expect(nodeCalled(await run(inTurn(name, [acting('act', action, object)])), 'act')).toMatchObject({
    phase: 'Failed',
    message: expect.stringContaining(message),
  });
});

const mounting = (name, script) => {
  const { container } = shell(name, script);
  return { name, container: { ...container, volumeMounts: [{ name: 'v', mountPath: '/v' }] } };
};

test.skipIf(!HAS_SANDBOX)(
  "a claim is a folder, which goes with the claim's owner unless it was there before",
  async () => {
    const claim = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'work' }, spec: {} };
    const create = acting('claim', 'create', claim, {
      setOwnerReference: true,
      successCondition: 'status.phase == Bound',
    });
    await run(
      inTurn('claiming', [create, mounting('write', 'echo hi > /v/f')], {
        volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'work' } }],
      }),
    );
    const file = join(server.dataDir, 'volumes/default/work/f');
    expect(readFileSync(file, 'utf8')).toBe('hi\n');
    await server.api.delete('claiming');
    await until('the folder to go', () => !existsSync(dirname(file)));

    mkdirSync(dirname(file));
    writeFileSync(file, 'older');
    await run(
      inTurn('adopting', [create, acting('delete', 'delete', claim), mounting('read', 'sleep 0.2; grep older /v/f')], {
        volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'work' } }],
      }),
    );
    expect(readFileSync(file, 'utf8')).toBe('older');
  },
);

test.skipIf(!HAS_SANDBOX)('a hostPath works under an allowed folder, and a link does not lead out of it', async () => {
  const [allowed, outside] = [scratch({ in: 'one\n' }), scratch()];
  const own = await startServer({ config: { local: { hostPaths: [allowed] } } });
  try {
    const using = (name, path, script) =>
      run(inTurn(name, [mounting('use', script)], { volumes: [{ name: 'v', hostPath: { path } }] }), own.api);
    await using('inside', allowed, `cp /v/in /v/out; ln -s ${outside} /v/link`);
    expect(readFileSync(join(allowed, 'out'), 'utf8')).toBe('one\n');
    const refused = await using('linked', join(allowed, 'link/new'), 'true');
    expect(nodeCalled(refused, 'use')).toMatchObject({
      phase: 'Error',
      message: expect.stringContaining('local.hostPaths'),
    });
    expect(existsSync(join(outside, 'new'))).toBe(false);
  } finally {
    await own.stop();
  }
});

test('a debug pause names the file that ends it, before and after the command', async () => {
  const env = ['BEFORE', 'AFTER'].map((moment) => ({ name: `ARGO_DEBUG_PAUSE_${moment}`, value: 'true' }));
  const { container } = shell('main', 'sleep 1');
  await server.api.submit(
    manifest('Workflow', { name: 'paused' }, specOf({ name: 'main', container: { ...container, env } })),
  );
  for (const moment of ['before', 'after']) {
    const asked = new RegExp(`create the file (\\S+/${moment})`);
    writeFileSync(
      (await until(`the pause ${moment}`, async () => asked.exec((await server.cli(['why', 'paused'])).stdout)))[1],
      '',
    );
  }
  const { status } = await server.api.waitFor('paused');
  expect(status.phase).toBe('Succeeded');
  expect(status.resourcesDuration.memory).toBeGreaterThan(0);
});
