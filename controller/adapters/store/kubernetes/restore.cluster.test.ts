import { expect, test } from 'vitest';
import { LABEL } from '@/lib/model/labels';
import { NEW_STATUS, nodesProblem } from '@/lib/model/run';
import { freshNamespace, testCluster } from '@/testing/cluster/cluster';
import { contentOf, openReplica } from '@/testing/stores/kubernetes';
import { endRun, nodePatch, startRun, succeeded, taskNode } from '@/testing/stores/samples';
import { WORKFLOW } from '../../kubernetes/kinds';
import { WORKFLOW_CHUNK } from './chunks';

const a = taskNode('run', 'a');

/** Backs up a failed run that has a chunk, and restores what `change` makes of it, with new uids and no owners. */
async function restored(change) {
  const [client, from, namespace] = [await testCluster(), await freshNamespace(), await freshNamespace()];
  const before = await openReplica({ namespace: from });
  const started = await startRun(before, { namespace: from, name: 'run', labels: { [LABEL.completed]: 'true' } });
  const original = await endRun(before, await before.write(nodePatch(started, [succeeded(a)], [a])), 'Failed');
  const copyOf = ({ metadata: { name, labels, annotations }, ...rest }) => ({
    ...rest,
    metadata: { namespace, name, labels, annotations },
  });
  for (const chunk of (await client.list(WORKFLOW_CHUNK, { namespace: from })).items)
    await client.create(WORKFLOW_CHUNK, copyOf(chunk));
  const { metadata } = await client.create(WORKFLOW, change(copyOf(await client.get(WORKFLOW, original.metadata))));
  const runs = await openReplica({ namespace });
  return { client, namespace, original, runs, run: await runs.get(metadata) };
}

test('a restored run is whole, and owns its chunks again', async () => {
  const { client, namespace, original, runs, run } = await restored((workflow) => workflow);
  expect(contentOf(run)).toEqual(contentOf(original));
  expect(await runs.retiredNodes(run.metadata)).toEqual([a]);
  const { items } = await client.list(WORKFLOW_CHUNK, { namespace });
  expect(items.map(({ metadata }) => metadata.ownerReferences?.[0].uid)).toEqual([run.metadata.uid]);
});

test('an ended run that is restored without its status keeps its outcome, and does not run again', async () => {
  const { original, runs, run } = await restored(({ status, ...workflow }) => workflow);
  expect(contentOf(run).nodes).toEqual(contentOf(original).nodes);
  expect(run.status).toMatchObject(original.status);
  expect(await runs.openKeys()).toEqual([]);
  expect(nodesProblem(run)).toContain('restored without its status');
  await expect(runs.write(nodePatch(run, [a]))).rejects.toMatchObject({ code: 'Unsupported' });
});

test('a completed Workflow with no status and no journal of its own says why it does not run', async () => {
  const { client, runs, run } = await restored(({ spec, metadata }) => ({
    spec,
    metadata: { ...metadata, name: 'copy' },
  }));
  expect(run.status).toMatchObject({ phase: 'Error', message: expect.stringContaining(LABEL.completed) });
  expect([run.nodes.size, await runs.openKeys()]).toEqual([0, []]);
  await client.patch(WORKFLOW, run.metadata, { metadata: { labels: { [LABEL.completed]: null } } });
  expect((await (await openReplica({ namespace: run.metadata.namespace })).get(run.metadata)).status).toBe(NEW_STATUS);
});
