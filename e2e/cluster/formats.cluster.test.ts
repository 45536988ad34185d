// Each file is what `kubectl get -o json` gave for a namespace that a release of that format ran. Never edit one.
// Of its open runs, one was retried, one holds a lock that another waits for, and one has its nodes only in chunks.
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Installation } from '@/testing/cluster/replicas';
import { nodeCalled, nodesOf } from '@/testing/product/client';

const FOLDER = new URL('formats/', import.meta.url);

/** The API server gives out new uids, so owners are left out. */
function objectsOf(file, namespace) {
  const text = gunzipSync(readFileSync(new URL(file, FOLDER))).toString();
  return JSON.parse(text).items.map(({ metadata: { name, labels, annotations }, ...rest }) => ({
    ...rest,
    metadata: { namespace, name, labels, annotations },
  }));
}

test.each(readdirSync(FOLDER))('the objects of %s open whole, and their runs go on', async (file) => {
  const installation = await Installation.forTest();
  const { namespace } = installation;
  const items = objectsOf(file, namespace);
  await installation.kubectl(['create', '-f', '-'], { apiVersion: 'v1', kind: 'List', items });
  const { own: api, program } = await installation.start();

  for (const name of ['finished', 'failed', 'retried', 'holder']) {
    const { phase, progress, nodes } = items.find(({ metadata }) => metadata.name === name).status;
    expect((await api.get(name)).status).toMatchObject({ phase, progress, nodes });
  }
  expect(nodesOf(await api.get('large')).filter(({ phase }) => phase === 'Skipped')).toHaveLength(5100);
  const earlier = await api.call('GET', `/api/headway/runs/${namespace}/retried/attempts`);
  expect(earlier.nodes).toContainEqual(expect.objectContaining({ displayName: 'check', phase: 'Failed', epoch: 0 }));
  const schedule = await api.call('GET', `/api/v1/cron-workflows/${namespace}/minutely`);
  expect(schedule).toMatchObject({ spec: { suspend: true }, status: { succeeded: 1 } });
  expect((await api.get('waiter')).status.phase).toBe('Pending');

  for (const name of ['retried', 'large', 'holder']) {
    await api.act(name, 'resume');
    const ended = await api.waitFor(name);
    expect(ended.status.phase).toBe('Succeeded');
    expect(nodeCalled(ended, 'after').inputs.parameters).toEqual([{ name: 'text', value: 'printed, in the file' }]);
  }
  expect((await api.waitFor('waiter')).status.phase).toBe('Succeeded');
  expect(program.stderr).not.toMatch(/"level":"(warn|error)"/);
});
