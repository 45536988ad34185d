import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { all, resultsOf } from '@/testing/product/frames';
import { manifest, SAYING } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

async function saidBy(api, name) {
  await api.waitFor(name);
  return (await all(resultsOf(await api.fetch(api.workflows(name, 'log'))))).map(({ content }) => content);
}

describe.each([
  { kind: 'WorkflowTemplate', path: '/api/v1/workflow-templates/default', field: 'template', spec: SAYING },
  { kind: 'ClusterWorkflowTemplate', path: '/api/v1/cluster-workflow-templates', field: 'template', spec: SAYING },
  {
    kind: 'CronWorkflow',
    path: '/api/v1/cron-workflows/default',
    field: 'cronWorkflow',
    spec: { schedules: ['0 0 29 2 *'], suspend: true, workflowSpec: SAYING },
  },
])('a $kind', ({ kind, path, field, spec }) => {
  const body = (name, metadata = {}) => ({ [field]: manifest(kind, { name, ...metadata }, spec) });

  test('is linted, created, listed in pages, replaced and deleted', async () => {
    const { api } = server;
    const names = async (query) =>
      (await api.call('GET', `${path}?${query}`)).items.map(({ metadata }) => metadata.name);
    await api.call('POST', `${path}/lint`, body('a'));
    await api.call('POST', path, { ...body('a'), createOptions: { dryRun: ['All'] } });
    expect(await names('')).toEqual([]);

    const { resourceVersion } = (await api.call('POST', path, body('a'))).metadata;
    await api.call('POST', path, body('b'));
    const { metadata } = await api.call('GET', `${path}?listOptions.limit=1`);
    expect(await names(`listOptions.continue=${metadata.continue}`)).toEqual(['b']);

    await api.call('PUT', `${path}/a`, body('a', { labels: { edited: 'yes' } }));
    expect(await names('listOptions.labelSelector=edited,workflows.argoproj.io/creator=admin')).toEqual(['a']);
    await expect(api.call('PUT', `${path}/a`, body('a', { resourceVersion }))).rejects.toMatchObject({ status: 409 });
    await expect(api.call('PUT', `${path}/a`, body('b'))).rejects.toMatchObject({ status: 400 });

    expect(await api.call('DELETE', `${path}/a`)).toEqual({});
    await expect(api.call('GET', `${path}/a`)).rejects.toMatchObject({ status: 404 });
  });

  test('starts a workflow, with the options of the submit', async () => {
    const { api } = server;
    await api.call('POST', path, body('source'));
    const submitOptions = { parameters: ['word=a=b'], labels: 'x=1,y=2' };
    const { metadata } = await api.call('POST', api.workflows('submit'), {
      resourceKind: kind,
      resourceName: 'source',
      submitOptions,
    });
    expect(metadata).toMatchObject({ name: expect.stringMatching(/^source-/), labels: { x: '1', y: '2' } });
    expect(await saidBy(api, metadata.name)).toEqual(['said a=b']);
  });
});

test('a cron workflow is suspended and resumed', async () => {
  const api = server.api.in('cron');
  await api.apply(manifest('CronWorkflow', { name: 'leap' }, { schedules: ['0 0 29 2 *'], workflowSpec: SAYING }));
  expect((await api.call('PUT', '/api/v1/cron-workflows/cron/leap/suspend')).spec.suspend).toBe(true);
  expect((await api.call('PUT', '/api/v1/cron-workflows/cron/leap/resume')).spec.suspend).toBe(false);
});

test("a semaphore's limit is created, read, changed and deleted", async () => {
  const { api } = server;
  const limit = '/api/v1/sync/default/slots?cmName=limits';
  await api.call('POST', '/api/v1/sync/default', { cmName: 'limits', key: 'slots', limit: 2 });
  await api.call('PUT', limit, { cmName: 'limits', limit: 3 });
  expect(await api.call('GET', limit)).toMatchObject({ key: 'slots', limit: 3 });
  await expect(api.call('GET', `${limit}&type=DATABASE`)).rejects.toThrow('synchronization.enableAPI');
  await api.call('DELETE', limit);
  await expect(api.call('GET', limit)).rejects.toMatchObject({ status: 404 });
});

describe('a webhook', () => {
  let api;
  const binding = (name, selector, submit) =>
    manifest(
      'WorkflowEventBinding',
      { name },
      { event: { selector }, submit: { workflowTemplateRef: { name: 'say' }, ...submit } },
    );
  const post = (path, payload, headers) =>
    api.fetch(`/api/v1/events/hooks/${path}`, { method: 'POST', body: JSON.stringify(payload), headers });
  const started = async (name) =>
    (
      await api.call(
        'GET',
        `${api.workflows()}?listOptions.labelSelector=workflows.argoproj.io/workflow-event-binding=${name}`,
      )
    ).items;

  beforeAll(async () => {
    api = server.api.in('hooks');
    await api.apply(manifest('WorkflowTemplate', { name: 'say' }, SAYING));
    await api.apply(
      binding('push', 'metadata["x-event"] == ["push"] && discriminator == ""', {
        metadata: { name: '"push-" + payload.id' },
        arguments: { parameters: [{ name: 'word', valueFrom: { event: 'payload.message' } }] },
      }),
    );
    await api.apply(binding('broken', 'discriminator == "both"', { metadata: { name: 'payload.no.such' } }));
    await api.apply(binding('sound', 'discriminator == "both"'));
  });

  test('starts what its bindings select, once for a name, and its text is never evaluated', async () => {
    const payload = { id: 'one', message: '{{workflow.name}} {{{=1+1}}' };
    await post('', payload, { 'x-event': 'comment' });
    expect(await started('push')).toEqual([]);
    for (const delivery of [1, 2])
      expect([delivery, (await post('', payload, { 'x-event': 'push' })).status]).toEqual([delivery, 200]);
    expect(await started('push')).toHaveLength(1);
    expect(await saidBy(api, 'push-one')).toEqual([`said ${payload.message}`]);
  });

  test('with a broken binding starts the others, and says which is broken', async () => {
    const response = await post('both', {});
    expect([response.status, (await response.json()).message]).toEqual([400, expect.stringContaining('"broken"')]);
    expect(await started('sound')).toHaveLength(1);
  });
});
