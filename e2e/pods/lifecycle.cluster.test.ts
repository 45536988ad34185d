import { createHash } from 'node:crypto';
import { describe, test } from 'vitest';
import { connect } from '@/controller/adapters/kubernetes/client';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { DISRUPTION_BUDGET, POD, TASK_RESULT, VOLUME_CLAIM } from '@/controller/adapters/kubernetes/pod-kinds';
import { createPodLogs } from '@/controller/adapters/runners/pod/logs';
import { WORKFLOW_CHUNK } from '@/controller/adapters/store/kubernetes/chunks';
import { pack } from '@/controller/adapters/store/kubernetes/packing';
import { HeadwayError } from '@/lib/model/errors';
import { testCluster } from '@/testing/cluster/cluster';
import { FaultProxy } from '@/testing/cluster/fault-proxy';
import { Rig } from '@/testing/cluster/pod-rig';
import { runsPods } from '@/testing/cluster/pod-setup';
import { until } from '@/testing/product/until';
import { shell, stepOf } from '@/testing/runners/pod';

/** A test with a runner and a namespace to itself. */
function rigTest(title, body) {
  test(title, async ({ expect, onTestFinished }) => {
    const rig = await Rig.open();
    onTestFinished(() => rig.close());
    await body({ rig, expect });
  });
}

const gone = (rig, step) => until('the pod to go', async () => !(await rig.pod(step)));
const listed = async (rig, kind) => (await rig.client.list(kind, { namespace: rig.namespace })).items;
const uidOutput = { container: { env: [{ name: 'UID', valueFrom: { fieldRef: { fieldPath: 'metadata.uid' } } }] } };

describe.runIf(runsPods).concurrent('the pod runner', () => {
  rigTest('finds after a restart what ended meanwhile, though somebody deleted it', async ({ rig, expect }) => {
    const step = await rig.start(shell('sleep 1; echo done'), { captureResult: true });
    await rig.report(step, ({ exists }) => exists);
    await rig.halt();
    await until('the pod to end', async () => (await rig.pod(step)).status.phase === 'Succeeded');
    await rig.client.delete(POD, (await rig.pod(step)).metadata);
    await rig.restart();
    expect(await rig.runner.unfinishedRuns()).toEqual([step.attempt.run]);
    expect(await rig.runner.unfinishedRuns('TaskAction')).toEqual([]);
    await rig.runner.start({ ...step, mustExist: true });
    expect(await rig.end(step)).toMatchObject({ phase: 'Succeeded', outputs: { result: 'done' } });
  });

  rigTest('never creates a pod for a step that was seen before, or was stopped', async ({ rig, expect }) => {
    expect(await rig.run(shell('true'), { mustExist: true })).toMatchObject({ phase: 'Error', message: 'pod deleted' });
    const step = stepOf(shell('true'), { run: await rig.newRun() });
    await rig.runner.stop(step.attempt);
    await rig.runner.start(step);
    expect((await rig.end(step)).phase).toBe('Failed');
    expect(await listed(rig, POD)).toEqual([]);
  });

  rigTest("replaces an earlier epoch's pod, and takes nothing of its result", async ({ rig, expect }) => {
    const run = await rig.newRun();
    const first = await rig.run(shell('echo first; exit 1'), { run, captureResult: true });
    const second = await rig.run(shell('echo second'), { run, epoch: 1, captureResult: true });
    expect(second).toMatchObject({ phase: 'Succeeded', outputs: { result: 'second' } });
    await rig.runner.release(first.attempt);
    await rig.restart();
    expect((await rig.pod(second)).metadata.finalizers).toEqual(['headway.dev/result']);
    expect([await rig.log(first), await rig.log(second)]).toEqual([['first'], ['second']]);
  });

  rigTest("keeps all of an earlier epoch's long log", async ({ rig, expect }) => {
    const run = await rig.newRun();
    const first = await rig.start(shell('seq 20000; sleep 600'), { run });
    const { attempt } = first;
    const logs = createPodLogs(rig);
    const written = async () => (await logs.page({ attempt, container: 'main' }, { count: 1 })).total;
    await expect.poll(written, { timeout: 100_000, interval: 300 }).toBe(20_000);
    await rig.runner.stop(attempt);
    await rig.end(first);
    await rig.run(shell('true'), { run, epoch: 1 });
    const { lines, total, notice } = await logs.page({ attempt, container: 'main' }, { from: 1, count: 20_000 });
    expect([total, notice]).toEqual([20_000, undefined]);
    expect(lines.map(({ text }) => text)).toEqual(Array.from({ length: total }, (_, i) => `${i + 1}`));
    expect(await logs.containers(attempt)).toEqual(['main', 'init']);
  });

  rigTest('reads the end of a log that format 1 kept in a chunk', async ({ rig, expect }) => {
    const { attempt } = stepOf(shell('true'), { run: await rig.newRun() });
    const digest = createHash('sha256').update(`${attempt.run.uid}/${attempt.nodeId}/0`).digest('hex').slice(0, 32);
    const data = await pack([{ container: 'main', lines: ['2026-12-01T00:00:00Z the end'], isCut: true }]);
    await rig.client.create(WORKFLOW_CHUNK, { metadata: { namespace: rig.namespace, name: `log-${digest}` }, data });
    const { lines, notice } = await createPodLogs(rig).page({ attempt, container: 'main' }, { count: 9 });
    expect([lines.map(({ text }) => text), notice]).toEqual([['the end'], expect.stringContaining('only the end')]);
  });

  rigTest("leaves a stranger's pod of the same name alone", async ({ rig, expect }) => {
    const step = stepOf(shell('true'), { run: await rig.newRun() });
    const spec = { containers: [{ name: 'main', image: 'busybox' }], nodeSelector: { no: 'such' } };
    await rig.client.create(POD, { metadata: { namespace: rig.namespace, name: step.attempt.podName }, spec });
    await rig.runner.start(step);
    expect((await rig.end(step)).message).toContain("is not this step's");
    await rig.runner.forgetRun(step.attempt.run);
    expect((await rig.pod(step)).metadata.deletionTimestamp).toBeUndefined();
  });

  rigTest("adopts a pod in Argo's form", async ({ rig, expect }) => {
    const outputs = { parameters: [{ name: 'out', valueFrom: { path: '/out' } }] };
    const step = stepOf(shell('true', { outputs }), { run: await rig.newRun(), mustExist: true });
    const { run, nodeId, podName } = step.attempt;
    const owned = (name, labels) => ({
      namespace: run.namespace,
      name,
      labels: { 'workflows.argoproj.io/workflow': run.name, ...labels },
      annotations: { 'workflows.argoproj.io/node-id': nodeId },
      ownerReferences: [{ apiVersion: WORKFLOW.apiVersion, kind: 'Workflow', name: run.name, uid: run.uid }],
    });
    const containers = ['wait', 'main'].map((name) => ({ name, image: 'busybox', command: ['echo', name] }));
    const metadata = {
      ...owned(podName, { 'workflows.argoproj.io/completed': 'false' }),
      finalizers: ['workflows.argoproj.io/status'],
    };
    await rig.client.create(POD, { metadata, spec: { restartPolicy: 'Never', containers } });
    await rig.client.create(TASK_RESULT, {
      metadata: owned(nodeId, { 'workflows.argoproj.io/report-outputs-completed': 'true' }),
      outputs: { parameters: [{ name: 'out', value: '7' }] },
    });
    await rig.runner.start(step);
    expect(await rig.end(step)).toMatchObject({ phase: 'Succeeded', outputs: { parameters: [{ value: '7' }] } });
    expect(await rig.log(step)).toEqual(['main']);
    await rig.finish(step, 'Succeeded');
    expect([(await rig.pod(step)).metadata.finalizers, await listed(rig, TASK_RESULT)]).toEqual([undefined, []]);
  });

  rigTest('collects pods as podGC says, also across a restart', async ({ rig, expect }) => {
    const gc = (strategy) => ({ workflow: { podGC: { strategy, deleteDelayDuration: '2s' } } });
    const [kept, byPod, byRun] = await Promise.all([
      rig.start(shell('false'), gc('OnPodSuccess')),
      rig.start(shell('true'), gc('OnPodSuccess')),
      rig.start(shell('false'), gc('OnWorkflowCompletion')),
    ]);
    for (const step of [kept, byPod, byRun]) await rig.finish(step, (await rig.end(step)).phase);
    await rig.restart();
    await Promise.all([gone(rig, byPod), gone(rig, byRun)]);
    expect((await rig.pod(kept)).metadata.labels['workflows.argoproj.io/completed']).toBe('true');
    expect(await rig.runner.unfinishedRuns()).toEqual([]);
  });

  rigTest(
    'shares a claim among steps, keeps it after a failure, and leaves nothing after success',
    async ({ rig, expect }) => {
      const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } };
      const workflow = {
        volumeClaimTemplates: [{ metadata: { name: 'work' }, spec }],
        podDisruptionBudget: { minAvailable: 99 },
      };
      const options = { workflow, run: await rig.newRun(), captureResult: true };
      const using = (script) => shell(script, { container: { volumeMounts: [{ name: 'work', mountPath: '/work' }] } });
      const writer = await rig.start(using('echo kept >/work/file'), options);
      await rig.end(writer);
      expect(await listed(rig, DISRUPTION_BUDGET)).toHaveLength(1);
      await rig.finish(writer, 'Failed');
      const reader = await rig.start(using('cat /work/file'), { ...options, name: 'b', epoch: 1 });
      expect((await rig.end(reader)).outputs.result).toBe('kept');
      await rig.finish(reader, 'Succeeded');
      for (const kind of [VOLUME_CLAIM, DISRUPTION_BUDGET, TASK_RESULT]) expect(await listed(rig, kind)).toEqual([]);
    },
  );

  rigTest('ends what is alive of a run that has ended, and removes that of a deleted one', async ({ rig }) => {
    const [ended, deleted] = await Promise.all([rig.start(shell('sleep 600')), rig.start(shell('sleep 600'))]);
    await Promise.all([rig.running(ended), rig.running(deleted)]);
    await rig.restart();
    await rig.finish(ended, 'Error');
    await rig.runner.forgetRun(deleted.attempt.run);
    await until('the pod to end', async () => (await rig.pod(ended)).status.phase === 'Failed');
    await gone(rig, deleted);
  });

  test('ends a pod whose creation was given up for lost, and then happens', async ({ expect, onTestFinished }) => {
    const real = await testCluster();
    let delayed;
    const create = async (kind, object) => {
      if (kind !== POD) return real.create(kind, object);
      delayed = object;
      throw new HeadwayError('Unavailable', 'no answer');
    };
    const rig = await Rig.open({ client: Object.assign(Object.create(real), { create }) });
    onTestFinished(() => rig.close());
    const step = await rig.start(shell('sleep 600'));
    await rig.report(step, ({ hold }) => hold);
    await rig.runner.stop(step.attempt);
    expect((await rig.end(step)).exists).toBe(false);
    await rig.finish(step, 'Failed');
    await real.create(POD, delayed);
    await gone(rig, step);
  });

  test('makes one pod though replies are lost and requests refused', async ({ expect, onTestFinished }) => {
    const proxy = await FaultProxy.start();
    const rig = await Rig.open({ client: await connect(proxy.kubeconfig) });
    onTestFinished(() => rig.close().finally(() => proxy.close()));
    const faults = { POST: [500, 'loseReply', 'reset'], PATCH: [409, 'loseReply', 500] };
    proxy.rule = ({ method, path }) => (path.includes('/pods') ? faults[method]?.shift() : undefined);
    const step = await rig.start(shell('echo $UID', uidOutput), { captureResult: true });
    expect((await rig.report(step, ({ hold }) => hold)).hold.kind).toBe('api');
    expect((await rig.end(step)).outputs.result).toBe((await rig.pod(step)).metadata.uid);
    await rig.runner.release(step.attempt);
    await until('the finalizer to go', async () => !(await rig.pod(step)).metadata.finalizers);
  });
});
