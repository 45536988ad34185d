import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { APPROVAL, workflow } from '@/testing/browser/manifests';
import { nodeCalled, nodesOf } from '@/testing/product/client';
import { startServer } from '@/testing/product/server';

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.stop());

describe.concurrent('the examples', () => {
  async function start(name) {
    const examples = await server.api.call('GET', '/api/headway/examples');
    const { text } = examples.find((example) => example.name === name);
    const draft = await server.api.call('POST', '/api/headway/draft', { text, namespace: 'default' });
    expect(draft.faults).toEqual([]);
    const response = await server.api.fetch('/api/headway/apply', { method: 'POST', body: text });
    return (await response.json()).objects[0].name;
  }
  const failedSteps = (run) =>
    nodesOf(run)
      .filter(({ type, phase }) => type === 'Pod' && phase === 'Failed')
      .map(({ displayName }) => displayName)
      .sort((a, b) => a.localeCompare(b));

  it.each([
    ['fan-out', 'Failed', ['process(17:17)']],
    ['flaky', 'Succeeded', ['download(0)', 'download(1)']],
    ['daemon', 'Succeeded', []],
  ])('%s ends %s', async (example, phase, failed) => {
    const run = await server.api.waitFor(await start(example));
    expect([run.status.phase, failedSteps(run)]).toEqual([phase, failed]);
  });

  it('pipeline reports progress', async () => {
    const name = await start('pipeline');
    const run = await server.api.waitFor(name, (current) => nodeCalled(current, 'extract')?.finishedAt);
    expect(nodeCalled(run, 'extract')).toMatchObject({ phase: 'Succeeded', progress: '4/4' });
  });

  it('approval waits for its decision, and obeys it', async () => {
    const name = await start('approval');
    await server.api.waitFor(name, (run) => nodeCalled(run, 'approve'));
    await server.api.act(name, 'set', {
      nodeFieldSelector: 'displayName=approve',
      outputParameters: '{"decision":"skip"}',
    });
    await server.api.act(name, 'resume');
    expect(nodeCalled(await server.api.waitFor(name), 'deploy').phase).toBe('Skipped');
  });
});

describe('a bulk action', () => {
  const act = (action, runs) => server.api.call('POST', '/api/headway/runs/actions', { action, runs });
  const matching = (namespace) => server.api.call('POST', '/api/headway/runs/matching', { namespaces: [namespace] });

  it('gives each run its own outcome, and spares a run that took a chosen name', async () => {
    const api = server.api.in('bulk');
    for (const name of ['kept', 'replaced']) await api.submit(workflow(name, APPROVAL));
    const chosen = (await matching('bulk')).sort((a, b) => a.name.localeCompare(b.name));
    await api.delete('replaced');
    await api.submit(workflow('replaced', APPROVAL));

    expect(await act('terminate', chosen)).toEqual([
      { uid: chosen[0].uid },
      { uid: chosen[1].uid, error: 'it was deleted' },
    ]);
    expect((await api.waitFor('kept')).status.phase).toBe('Failed');
    await act('delete', chosen.slice(1));
    expect((await api.get('replaced')).spec.shutdown).toBeUndefined();
  });

  it('resubmits a run that only the history holds, and deletes it for good', async () => {
    const api = server.api.in('past');
    await api.submit(workflow('old', APPROVAL));
    await api.act('old', 'terminate');
    await api.waitFor('old');
    await api.delete('old');
    const chosen = await matching('past');
    const [{ created }] = await act('resubmit', chosen);
    await act('delete', chosen);
    expect((await matching('past')).map(({ name }) => name)).toEqual([created]);
  });
});
