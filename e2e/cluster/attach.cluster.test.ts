// The tests here write the objects that Argo's controller would.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { POD, TASK_RESULT } from '@/controller/adapters/kubernetes/pod-kinds';
import { pack } from '@/controller/adapters/store/kubernetes/packing';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import { nodeIdOf, podNameOf } from '@/lib/model/names';
import { toTimestamp } from '@/lib/model/time';
import { POLL_OPTIONS, testCluster } from '@/testing/cluster/cluster';
import { Installation } from '@/testing/cluster/replicas';
import { NO_STUCK_SAMPLES, STUCK_SAMPLES, stuckSample } from '@/testing/cluster/stuck-samples';
import { stepsWorkflow } from '@/testing/cluster/workflows';
import { nodeCalled } from '@/testing/product/client';

let client;
let installation;
let namespace;
let replica;
beforeAll(async () => {
  [client, installation] = [await testCluster(), await Installation.create()];
  namespace = installation.namespace;
  replica = await installation.start({ mode: 'attach', config: { doctor: { stuckAfterSeconds: 2 } } });
});
afterAll(() => installation?.remove());

const why = (name) => replica.cli(['why', name, '-n', namespace]);

/** No scheduler has this name, so the pod stays as it is put. */
async function putPod({ name, labels, annotations }, phase) {
  const spec = { schedulerName: 'none', containers: [{ name: 'main', image: 'busybox' }] };
  await client.create(POD, { metadata: { namespace, name, labels, annotations }, spec });
  await client.patch(POD, { namespace, name }, { status: { phase } }, { subresource: 'status' });
}

/** A run of one step, `quick-0`, in which everything is in this phase. */
async function putRun(name, phase, reshape = (status) => status) {
  const common = { phase, startedAt: toTimestamp(Date.now()), estimatedDuration: 7 };
  const ids = ['', '[0]', '[0].quick-0'].map((suffix) => nodeIdOf(name, name + suffix));
  const step = { id: ids[2], name: `${name}[0].quick-0`, displayName: 'quick-0', templateName: 'quick' };
  const nodes = {
    [name]: { ...common, id: name, name, type: 'Steps', templateName: 'main', children: [ids[1]] },
    [ids[1]]: { ...common, id: ids[1], name: `${name}[0]`, type: 'StepGroup', boundaryID: name, children: [step.id] },
    [step.id]: { ...common, ...step, type: 'Pod', boundaryID: name },
  };
  const labels = { [LABEL.workflow]: name };
  await putPod({ name: podNameOf(name, step), labels, annotations: { [ANNOTATION.nodeId]: step.id } }, phase);
  await client.create(TASK_RESULT, { metadata: { namespace, name: step.id, labels } });
  await client.create(WORKFLOW, {
    ...stepsWorkflow(name, [{ template: 'quick' }]),
    metadata: { namespace, name, labels: { [LABEL.completed]: String(phase !== 'Running') } },
    status: await reshape({ ...common, nodes, artifactGCStatus: { notSpecified: true } }),
  });
  return { stepId: step.id, groupId: ids[1] };
}

test('compressed nodes are shown, with progress straight from the task result, and a healthy run is only waiting', async () => {
  const compress = async ({ nodes, ...status }) => ({ ...status, compressedNodes: await pack(nodes) });
  const { stepId } = await putRun('busy', 'Running', compress);
  await client.patch(TASK_RESULT, { namespace, name: stepId }, { progress: '3/8' });
  await replica.own.waitFor('busy', (workflow) => nodeCalled(workflow, 'quick-0')?.progress === '3/8');
  expect((await why('busy')).code).toBe(0);
});

test("a run that Argo offloaded says so, and can be terminated without harm to Argo's pointer", async () => {
  await putRun('huge', 'Running', ({ nodes: _, ...status }) => ({ ...status, offloadNodeStatusVersion: 'fnv:1' }));
  expect((await why('huge')).stdout).toContain("offloaded to Argo's database");
  await replica.own.act('huge', 'terminate');
  const stored = await client.get(WORKFLOW, { namespace, name: 'huge' });
  expect(stored).toMatchObject({ spec: { shutdown: 'Terminate' }, status: { offloadNodeStatusVersion: 'fnv:1' } });
});

test("a retry removes the failed step's node, pod and result, and keeps what we do not model", async () => {
  const { stepId, groupId } = await putRun('failed', 'Failed');
  await replica.own.act('failed', 'retry');
  const { metadata, status } = await client.get(WORKFLOW, { namespace, name: 'failed' });
  expect([metadata.labels[LABEL.completed], metadata.annotations, status.nodes[stepId]]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(status.nodes[groupId]).toMatchObject({ phase: 'Running', children: [], estimatedDuration: 7 });
  expect(status).toMatchObject({ artifactGCStatus: { notSpecified: true }, estimatedDuration: 7 });
  const left = ['get', 'pods,workflowtaskresults,workflowchunks', '-l', `${LABEL.workflow}=failed`, '-o', 'name'];
  expect(await installation.kubectl(left)).toBe('');
});

describe.skipIf(NO_STUCK_SAMPLES)(`runs that the real Argo left stuck${NO_STUCK_SAMPLES || ''}`, () => {
  test.each(STUCK_SAMPLES)('%s makes `headway why` exit 2, with a way out', async (sample) => {
    const { workflow, others } = stuckSample(sample);
    const { name, labels } = workflow.metadata;
    for (const pod of others.filter(({ kind }) => kind === 'Pod')) await putPod(pod.metadata, pod.status.phase);
    await client.create(WORKFLOW, { ...workflow, metadata: { namespace, name, labels } });
    await expect
      .poll(() => why(name), POLL_OPTIONS)
      .toMatchObject({ code: 2, stdout: expect.stringMatching(/resubmit|resume/i) });
  });
});

test('a run that Argo has failed, and one that it has left stuck, need attention', async () => {
  await putRun('broke', 'Failed', (status) => ({ ...status, finishedAt: toTimestamp(Date.now()) }));
  const { stepId } = await putRun('unnoticed', 'Running');
  const pod = {
    namespace,
    name: podNameOf('unnoticed', { id: stepId, name: 'unnoticed[0].quick-0', templateName: 'quick' }),
  };
  await client.patch(POD, pod, { status: { phase: 'Succeeded' } }, { subresource: 'status' });
  const found = async () =>
    Object.values((await replica.own.call('GET', '/api/headway/attention')).episodes).map(
      ({ kind, name }) => `${kind} ${name}`,
    );
  await expect.poll(found, POLL_OPTIONS).toEqual(expect.arrayContaining(['failed broke', 'stuck unnoticed']));
});
