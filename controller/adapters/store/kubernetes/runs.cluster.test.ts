import { expect, onTestFinished, test } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { runIdOf } from '@/controller/ports/runner';
import { deleteEnded } from '@/controller/reconcilers/delete-runs';
import { LABEL } from '@/lib/model/labels';
import { NEW_STATUS, patchHead } from '@/lib/model/run';
import { freshNamespace, POLL_OPTIONS, testCluster } from '@/testing/cluster/cluster';
import { FaultProxy } from '@/testing/cluster/fault-proxy';
import { contentOf, openReplica } from '@/testing/stores/kubernetes';
import { endRun, nodePatch, SAMPLE_SPEC, startRun, succeeded, taskNode } from '@/testing/stores/samples';
import { connect } from '../../kubernetes/client';
import { WORKFLOW } from '../../kubernetes/kinds';
import { openKubeStore } from './index';

const [a, b] = [taskNode('run', 'a'), taskNode('run', 'b', 1)];

async function started({ throughProxy = false } = {}) {
  const [client, namespace] = [await testCluster(), await freshNamespace()];
  const proxy = throughProxy ? await FaultProxy.start() : undefined;
  const runs = await openReplica({ namespace }, proxy && (await connect(proxy.kubeconfig)));
  onTestFinished(() => proxy?.close());
  const run = await startRun(runs, { namespace, name: 'run' });
  const events = [];
  runs.watch((event) => events.push(event));
  const names = async () => (await runs.list({ limit: 10 })).runs.map(({ name }) => name).sort();
  return { client, namespace, proxy, runs, run, events, names };
}

test("our own write is heard once; another's patch is heard as what it changed, and nothing more", async () => {
  const { client, runs, run, events } = await started();
  const written = await runs.write(nodePatch(run, [succeeded(a)]));
  await client.patch(WORKFLOW, run.metadata, { spec: { shutdown: 'Stop' } });
  await expect.poll(() => events.at(-1).run.spec.shutdown, POLL_OPTIONS).toBe('Stop');
  expect(events.map(({ changedIds }) => changedIds)).toEqual([[a.id], []]);
  expect(events[1].run.nodes).toBe(written.nodes);
  expect(events[1].run.status).toBe(written.status);
});

test("an edit of Argo's status, as its CLI makes, wins; the nodes that it left alone keep all that we knew", async () => {
  const { client, namespace, runs, run } = await started();
  const known = { ...b, epoch: 3, step: { launchedMs: 1, seen: true } };
  await runs.write(nodePatch(run, [known]));
  await client.patch(WORKFLOW, run.metadata, { status: { nodes: { [a.id]: { phase: 'Failed' } } } });
  await expect.poll(async () => (await runs.get(run.metadata)).nodes.get(a.id).phase, POLL_OPTIONS).toBe('Failed');
  const edited = await runs.get(run.metadata);
  expect(edited.nodes.get(b.id)).toEqual(known);
  const next = await runs.write(nodePatch(edited, [succeeded(known)]));
  expect(contentOf(await (await openReplica({ namespace })).get(run.metadata))).toEqual(contentOf(next));
});

test('a write whose reply is lost is found stored, and is not made twice', async () => {
  const { proxy, runs, run, events } = await started({ throughProxy: true });
  proxy.rule = ({ method }) => (method === 'PUT' ? 'loseReply' : undefined);
  await expect(runs.write(nodePatch(run, [succeeded(a)]))).rejects.toMatchObject({ code: 'Unavailable' });
  proxy.rule = () => undefined;
  await expect(runs.write(nodePatch(run, [succeeded(a)]))).rejects.toMatchObject({ code: 'Conflict' });
  expect((await runs.get(run.metadata)).nodes.get(a.id).phase).toBe('Succeeded');
  expect(events.map(({ changedIds }) => changedIds)).toEqual([[a.id]]);
});

test('a run that was replaced while the watch was down is heard to go, and its namesake to come', async () => {
  const { client, namespace, proxy, run, events } = await started({ throughProxy: true });
  proxy.rule = () => 503;
  proxy.resetConnections();
  await client.delete(WORKFLOW, run.metadata);
  await client.create(WORKFLOW, { metadata: { namespace, name: 'run' }, spec: SAMPLE_SPEC });
  proxy.rule = ({ isWatch }) => (isWatch ? 410 : undefined);
  await expect.poll(() => events.map(({ type }) => type), POLL_OPTIONS).toEqual(['deleted', 'created']);
  expect(events[1].run.status).toBe(NEW_STATUS);
});

test("a gateway's 404 is not taken for a deletion", async () => {
  const { proxy, runs, run, events } = await started({ throughProxy: true });
  proxy.rule = ({ isWatch }) => (isWatch ? undefined : 404);
  await expect(runs.write(nodePatch(run, [succeeded(a)]))).rejects.toThrow('404');
  expect([await runs.get(run.metadata), events]).toEqual([run, []]);
});

test('a new leader catches up with what a silent watch has kept from it', async () => {
  const { client, namespace, proxy, runs, run } = await started({ throughProxy: true });
  const store = await openKubeStore(await connect(proxy.kubeconfig), { scope: { namespace }, log: silentLog });
  onTestFinished(() => store.close());
  await expect.poll(() => proxy.openWatches, POLL_OPTIONS).toBe(2);
  proxy.silenceWatches();
  await endRun(runs, run, 'Failed');
  await client.create(WORKFLOW, { metadata: { namespace, name: 'new' }, spec: SAMPLE_SPEC });
  await store.catchUp();
  expect(await store.runs.openKeys()).toEqual([{ namespace, name: 'new' }]);
});

test('retention leaves a run that another replica retries while its logs are being saved', async () => {
  const { namespace, runs: other, run } = await started();
  const proxy = await FaultProxy.start();
  onTestFinished(() => proxy.close());
  const ended = await endRun(other, run, 'Failed');
  const beforeDelete = () => other.write(patchHead(ended, { status: run.status }));
  const options = { scope: { namespace }, log: silentLog, beforeDelete };
  const store = await openKubeStore(await connect(proxy.kubeconfig), options);
  onTestFinished(() => store.close());
  await expect.poll(() => proxy.openWatches, POLL_OPTIONS).toBe(1);
  proxy.silenceWatches();
  await deleteEnded(store.runs, runIdOf(run));
  expect((await store.runs.get(run.metadata))?.status.phase).toBe('Running');
});

test('malformed objects are listed with the rest, and one whose nodes are unreadable is not overwritten', async () => {
  const { client, namespace, runs, names } = await started();
  const create = (name, fields, annotations) =>
    client.create(WORKFLOW, { metadata: { namespace, name, annotations }, spec: {}, ...fields });
  await create('bad-spec', { spec: { arguments: { parameters: 7 }, templates: 'none' } });
  await create('bad-state', { status: { phase: 'Running', nodes: { x: 1 } } }, { 'headway.dev/state': '{' });
  await create('bad-zip', { status: { phase: 'Running', compressedNodes: 'bm90IGEgemlw' } });
  await create('in-sql', { status: { phase: 'Running', offloadNodeStatusVersion: 'fnv:1' } });
  await expect.poll(names, POLL_OPTIONS).toEqual(['bad-spec', 'bad-state', 'bad-zip', 'in-sql', 'run']);

  const offloaded = await runs.get({ namespace, name: 'in-sql' });
  const refusal = { code: 'Unsupported', message: expect.stringContaining("Argo's database") };
  await expect(runs.write(nodePatch(offloaded, [a]))).rejects.toMatchObject(refusal);
  await runs.write(patchHead(offloaded, { spec: { shutdown: 'Terminate' } }));
  expect((await client.get(WORKFLOW, offloaded.metadata)).status.offloadNodeStatusVersion).toBe('fnv:1');
});

test("a copy of a run's metadata does not bring that run's state", async () => {
  const { client, namespace, runs, run } = await started();
  const { annotations } = (await client.get(WORKFLOW, run.metadata)).metadata;
  await client.create(WORKFLOW, { metadata: { namespace, name: 'copy', annotations }, spec: SAMPLE_SPEC });
  expect(contentOf(await runs.get({ namespace, name: 'copy' }))).toEqual({ status: NEW_STATUS, nodes: {} });
});

test('a store keeps to its instance id and its namespace', async () => {
  const { client, namespace, runs, run } = await started();
  const blue = await openReplica({ namespace, instanceId: 'blue' });
  const { metadata } = await blue.create({ metadata: { namespace, name: 'of-blue' }, spec: SAMPLE_SPEC });
  expect((await client.get(WORKFLOW, metadata)).metadata.labels).toEqual({ [LABEL.instanceId]: 'blue' });
  expect([await runs.get(metadata), await blue.get(run.metadata)]).toEqual([undefined, undefined]);
  await expect(blue.delete(run.metadata)).rejects.toMatchObject({ code: 'NotFound' });

  const elsewhere = { metadata: { namespace: await freshNamespace(), name: 'far' }, spec: SAMPLE_SPEC };
  await expect(runs.create(elsewhere)).rejects.toMatchObject({ code: 'Forbidden' });
  const everywhere = await openReplica({ instanceId: namespace });
  await everywhere.create(elsewhere);
  expect(await (await openReplica({ instanceId: namespace })).openKeys()).toEqual([elsewhere.metadata]);
});

test("a run's start and end are recorded as Kubernetes events", async () => {
  const { client, namespace, runs, run } = await started();
  await endRun(runs, run, 'Failed');
  const events = async () =>
    (await client.request({ path: `/api/v1/namespaces/${namespace}/events` })).items
      .map(({ type, reason, involvedObject }) => `${type} ${reason} ${involvedObject.name}`)
      .sort();
  await expect.poll(events, POLL_OPTIONS).toEqual(['Normal WorkflowRunning run', 'Warning WorkflowFailed run']);
});
