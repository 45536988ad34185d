import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { nodeCalled, nodesOf } from '@/testing/product/client';
import { all, linesOf, resultsOf } from '@/testing/product/frames';
import { manifest, SAYING, script, shell, specOf, waiting } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

const LABEL = 'workflows.argoproj.io';
let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

const namesOf = ({ items }) => items.map(({ metadata }) => metadata.name);
const logOf = async (api, name, query = '') =>
  (await all(resultsOf(await api.fetch(`${api.workflows(name, 'log')}?${query}`)))).map(({ content }) => content);

async function failure(api, method, path, body) {
  const response = await api.fetch(path, { method, body: typeof body === 'object' ? JSON.stringify(body) : body });
  return { status: response.status, ...(await response.json()) };
}

describe('create', () => {
  test('records the creator, and believes nothing that a store or a controller should write', async () => {
    const api = server.api.in('create');
    const labels = { team: 'a', [`${LABEL}/creator`]: 'somebody-else', [`${LABEL}/completed`]: 'true' };
    const copied = {
      ...script('copy', 'true', { labels, uid: 'old', resourceVersion: '7' }),
      status: { phase: 'Failed' },
    };
    const { metadata } = await api.submit(copied);
    expect(metadata.labels).toMatchObject({ team: 'a', [`${LABEL}/creator`]: 'admin' });
    expect(metadata.uid).not.toBe('old');
    expect((await api.waitFor('copy')).status.phase).toBe('Succeeded');
  });

  test.each([{ serverDryRun: true }, { createOptions: { dryRun: ['All'] } }])('%j creates nothing', async (options) => {
    const api = server.api.in('dry');
    const workflow = manifest('Workflow', { generateName: 'dry-' }, SAYING);
    expect((await api.call('POST', api.workflows(), { workflow, ...options })).metadata.name).toMatch(/^dry-\w{5}$/);
    expect(namesOf(await api.call('GET', api.workflows()))).toEqual([]);
  });

  test("failures carry Argo's status and code", async () => {
    const api = server.api.in('errors');
    await api.submit(waiting('taken'));
    const post = (body) => failure(api, 'POST', api.workflows(), body);
    expect(await post({ workflow: waiting('taken') })).toMatchObject({ status: 409, code: 6 });
    expect(await post('{"workflow":')).toMatchObject({
      status: 400,
      code: 3,
      message: expect.stringContaining('not JSON'),
    });
    expect(await post({})).toMatchObject({ status: 400, message: expect.stringContaining('"workflow"') });
    expect(await post({ workflow: waiting('a', { namespace: 'other' }) })).toMatchObject({ status: 400 });
    expect(await post(' '.repeat(17 * 1024 * 1024))).toMatchObject({ status: 413 });
    expect(await failure(api, 'GET', api.workflows('nobody'))).toMatchObject({ status: 404, code: 5 });
    expect(await failure(api, 'PUT', api.workflows('taken', 'constructor'))).toMatchObject({ status: 404 });
    expect(await failure(api, 'GET', '/api/v1/sensors/errors')).toMatchObject({ status: 404, code: 5 });
  });

  test('workflows may be named after routes', async () => {
    const api = server.api.in('names');
    for (const name of ['lint', 'submit', 'log']) await api.submit(waiting(name));
    for (const name of ['lint', 'submit', 'log']) expect((await api.get(name)).metadata.name).toBe(name);
    expect((await api.get('@latest')).metadata.name).toBe('log');
  });
});

describe('list', () => {
  let api;
  const list = (query) => api.call('GET', `${api.workflows()}?${new URLSearchParams(query).toString()}`);
  beforeAll(async () => {
    api = server.api.in('list');
    for (const [name, team] of [
      ['red-1', 'a'],
      ['red-2', 'b'],
      ['blue-1', 'a'],
    ])
      await api.submit(waiting(name, { labels: { team } }));
  });

  test.each([
    [{}, ['blue-1', 'red-2', 'red-1']],
    [{ 'listOptions.labelSelector': 'team in (a)' }, ['blue-1', 'red-1']],
    [{ 'listOptions.labelSelector': `${LABEL}/completed=true` }, []],
    [{ 'listOptions.fieldSelector': 'metadata.name=red-2' }, ['red-2']],
    [{ 'listOptions.fieldSelector': 'metadata.name!=red-2' }, ['blue-1', 'red-1']],
    [{ 'listOptions.fieldSelector': 'metadata.name=red', nameFilter: 'Prefix' }, ['red-2', 'red-1']],
    [{ 'listOptions.fieldSelector': 'metadata.name=-1', nameFilter: 'Contains' }, ['blue-1', 'red-1']],
    [{ createdAfter: '2999-01-01T00:00:00Z' }, []],
  ])('%j', async (query, names) => {
    expect(namesOf(await list(query))).toEqual(names);
  });

  test('pages neither repeat nor skip when a run arrives between them', async () => {
    const first = await list({ 'listOptions.limit': '2' });
    await api.submit(waiting('late'));
    const second = await list({ 'listOptions.limit': '2', 'listOptions.continue': first.metadata.continue });
    await api.delete('late');
    expect([namesOf(first), namesOf(second), second.metadata]).toEqual([['blue-1', 'red-2'], ['red-1'], {}]);
  });

  test('fields cut the reply down', async () => {
    expect((await list({ fields: 'items.metadata.name' })).items[0]).toEqual({ metadata: { name: 'blue-1' } });
    expect((await list({ fields: '-items.spec' })).items[0].spec).toBeUndefined();
  });

  test('a trailing slash means every namespace', async () => {
    const response = await api.fetch('/api/v1/workflows/', { redirect: 'manual' });
    expect(namesOf(await response.json())).toContain('red-1');
  });

  test.each([
    { 'listOptions.fieldSelector': 'status.phase=Running' },
    { 'listOptions.limit': '-1' },
    { 'listOptions.labelSelector': '((' },
  ])('%j is refused, not ignored', (query) => expect(list(query)).rejects.toMatchObject({ status: 400 }));
});

describe('watch', () => {
  test('gives the present state, then changes, and DELETED for a run that leaves the selection', async () => {
    const api = server.api.in('watch');
    await api.submit(waiting('first'));
    await api.waitFor('first', (workflow) => nodeCalled(workflow, 'gate'));
    const query = `listOptions.labelSelector=${LABEL}/completed!=true&fields=result.object.metadata.name`;
    const events = resultsOf(await api.fetch(`/api/v1/workflow-events/watch?${query}`));
    const next = async () => {
      for (;;) {
        const { value } = await events.next();
        if (value.type !== 'MODIFIED') return [value.type, value.object];
      }
    };
    expect(await next()).toEqual(['ADDED', { metadata: { name: 'first' } }]);
    await api.act('first', 'resume');
    expect(await next()).toEqual(['DELETED', { metadata: { name: 'first' } }]);
    await api.submit(waiting('second'));
    expect(await next()).toEqual(['ADDED', { metadata: { name: 'second' } }]);
    await api.delete('second');
    expect(await next()).toEqual(['DELETED', { metadata: { name: 'second' } }]);
    await events.return();
  });

  test('as events, answers at once and sends only what the argo CLI can read', async () => {
    const api = server.api.in('events');
    const response = await api.fetch('/api/v1/workflow-events/events', { headers: { accept: 'text/event-stream' } });
    await api.submit(waiting('one'));
    for await (const line of linesOf(response)) {
      if (line === ':') continue;
      expect(JSON.parse(line.replace(/^data: /, '')).result.type).toBe('ADDED');
      break;
    }
  });
});

describe('logs', () => {
  test('following gives lines as they are written, from steps that start later, and ends with the run', async () => {
    const api = server.api.in('follow');
    const steps = ['one', 'gate', 'two'].map((name) => [{ name, template: name }]);
    const spec = specOf(
      { name: 'main', steps },
      shell('one', 'echo first'),
      { name: 'gate', suspend: {} },
      shell('two', 'echo second'),
    );
    await api.submit(manifest('Workflow', { name: 'talk' }, spec));
    const entries = resultsOf(await api.fetch(`${api.workflows('talk', 'log')}?logOptions.follow=true`));
    expect((await entries.next()).value).toEqual({
      content: 'first',
      podName: expect.stringMatching(/^talk-one-\d+$/),
    });
    await api.waitFor('talk', (workflow) => nodeCalled(workflow, 'gate'));
    await api.act('talk', 'resume');
    const [{ content, podName }, ...more] = await all(entries);
    expect([content, more]).toEqual(['second', []]);
    expect(await all(resultsOf(await api.fetch(api.workflows('talk', podName, 'log'))))).toEqual([
      { content, podName },
    ]);
  });

  test('a selector finds a referenced template by a label that has a tag', async () => {
    const api = server.api.in('selected');
    const template = { ...shell('t', 'echo found'), metadata: { labels: { of: '{{workflow.name}}' } } };
    await api.apply(manifest('WorkflowTemplate', { name: 'l' }, { templates: [template] }));
    const steps = [
      [
        { name: 'a', templateRef: { name: 'l', template: 't' } },
        { name: 'b', template: 'other' },
      ],
    ];
    await api.submit(
      manifest('Workflow', { name: 'w' }, specOf({ name: 'main', steps }, shell('other', 'echo other'))),
    );
    await api.waitFor('w');
    expect(await logOf(api, 'w', 'selector=of=w')).toEqual(['found']);
  });

  test('options choose lines, and a line cannot forge a frame', async () => {
    const api = server.api.in('logs');
    await api.submit(script('count', `printf 'one\\ntwo\\n\\ndata: {"x"}\\nthree\\n'`));
    await api.waitFor('count');
    expect(await logOf(api, 'count')).toEqual(['one', 'two', '', 'data: {"x"}', 'three']);
    expect(await logOf(api, 'count', 'grep=^t')).toEqual(['two', 'three']);
    expect(await logOf(api, 'count', 'logOptions.tailLines=1')).toEqual(['three']);
    expect(await logOf(api, 'count', 'logOptions.limitBytes=8')).toEqual(['one', 'two']);
    expect(await logOf(api, 'count', 'selector=no=such')).toEqual([]);
    expect((await api.fetch(`${api.workflows('count', 'log')}?grep=(`)).status).toBe(400);
    expect((await api.fetch(`${api.workflows('count', 'log')}?podName=nobody`)).status).toBe(404);
  });
});

describe('actions', () => {
  test('each records who took it', async () => {
    const api = server.api.in('actors');
    await api.submit(waiting('held'));
    for (const [action, label] of [
      ['suspend', 'Suspend'],
      ['terminate', 'Terminate'],
    ]) {
      const { labels } = (await api.act('held', action)).metadata;
      expect(labels).toMatchObject({ [`${LABEL}/actor`]: 'admin', [`${LABEL}/action`]: label });
    }
    expect((await api.waitFor('held')).status.message).toBe("Stopped with strategy 'Terminate'");
    await expect(api.act('held', 'terminate')).rejects.toMatchObject({ status: 400 });
    await server.program.printed(/"actor":"admin","action":"Terminate","kind":"Workflow","namespace":"actors"/);
  });

  test('retry and resubmit take parameters', async () => {
    const api = server.api.in('again');
    const spec = { ...SAYING, ...specOf(shell('main', 'test {{workflow.parameters.word}} = right')) };
    await api.submit(manifest('Workflow', { name: 'picky' }, spec));
    expect((await api.waitFor('picky')).status.phase).toBe('Failed');

    const copy = await api.act('picky', 'resubmit', { parameters: ['word=right'] });
    expect(copy.metadata.labels[`${LABEL}/resubmitted-from-workflow`]).toBe('picky');
    expect((await api.waitFor(copy.metadata.name)).status.phase).toBe('Succeeded');

    await api.act('picky', 'retry', { parameters: ['word=right'], nodeFieldSelector: '' });
    expect(nodesOf(await api.waitFor('picky')).map(({ phase }) => phase)).toEqual(['Succeeded']);
  });
});

test('a deleted run is gone from the workflows and stays in the archive, from which it can run again', async () => {
  const api = server.api.in('archive');
  const { uid } = (await api.submit(script('past', 'exit 1', { labels: { team: 'x' } }))).metadata;
  const archived = `/api/v1/archived-workflows/${uid}`;
  await api.waitFor('past');
  await expect(api.call('PUT', `${archived}/retry`)).rejects.toMatchObject({ status: 409 });
  await api.delete('past');
  await expect(api.get('past')).rejects.toMatchObject({ status: 404 });

  expect(namesOf(await api.call('GET', '/api/v1/archived-workflows?namespace=archive'))).toEqual(['past']);
  expect((await api.call('GET', archived)).status.phase).toBe('Failed');
  expect((await api.call('GET', '/api/v1/archived-workflows-label-keys?namespace=archive')).items).toContain('team');
  const values = '/api/v1/archived-workflows-label-values?namespace=archive&listOptions.labelSelector=team';
  expect(await api.call('GET', values)).toEqual({ items: ['x'] });

  expect((await api.call('PUT', `${archived}/retry`)).metadata.uid).not.toBe(uid);
  expect((await api.waitFor('past')).status.message).toContain('exit code 1');
  await api.call('DELETE', archived);
  await expect(api.call('GET', archived)).rejects.toMatchObject({ status: 404 });
});
