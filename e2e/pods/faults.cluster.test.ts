import { afterAll, beforeAll, describe, test } from 'vitest';
import { connect } from '@/controller/adapters/kubernetes/client';
import { POD } from '@/controller/adapters/kubernetes/pod-kinds';
import { kubectl } from '@/testing/cluster/cluster';
import { FaultProxy } from '@/testing/cluster/fault-proxy';
import { Rig } from '@/testing/cluster/pod-rig';
import { runsPods } from '@/testing/cluster/pod-setup';
import { until } from '@/testing/product/until';
import { shell } from '@/testing/runners/pod';

const SLEEP = shell('sleep 600');
const mounting = (volume, script = 'true') =>
  shell(script, { volumes: [{ name: 'v', ...volume }], container: { volumeMounts: [{ name: 'v', mountPath: '/v' }] } });

describe.runIf(runsPods).concurrent('a pod', () => {
  let rig;
  beforeAll(async () => {
    rig = await Rig.open();
  });
  afterAll(() => rig?.close());

  test('that is deleted ends its step in Error, and goes once that is stored', async ({ expect }) => {
    const step = await rig.start(SLEEP);
    await rig.running(step);
    await rig.client.delete(POD, (await rig.pod(step)).metadata);
    expect(await rig.end(step)).toMatchObject({ phase: 'Error', message: 'pod deleted' });
    expect(await rig.pod(step)).toBeDefined();
    await rig.runner.release(step.attempt);
    await until('the pod to go', async () => !(await rig.pod(step)));
  });

  test('that is evicted says so', async ({ expect }) => {
    const step = await rig.start(SLEEP);
    await rig.running(step);
    const { podName: name } = step.attempt;
    const body = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } };
    await rig.client.request({
      method: 'POST',
      path: `/api/v1/namespaces/${rig.namespace}/pods/${name}/eviction`,
      body,
    });
    expect(await rig.end(step)).toMatchObject({
      phase: 'Error',
      message: expect.stringMatching(/^pod deleted: Eviction/),
    });
  });

  test('that runs out of memory says so', async ({ expect }) => {
    const container = { image: 'busybox', command: ['tail', '/dev/zero'], resources: { limits: { memory: '40Mi' } } };
    expect(await rig.run({ container })).toMatchObject({ phase: 'Failed', message: 'main: OOMKilled (exit code 137)' });
  });

  test.for([
    ['a node', shell('true', { nodeSelector: { no: 'such' } }), 'scheduling', /node affinity\/selector/],
    ['an image', shell('true', { container: { image: 'absent:1', imagePullPolicy: 'Never' } }), 'image', /absent:1/],
    ['a secret', shell('true', { container: { envFrom: [{ secretRef: { name: 'absent' } }] } }), 'config', /"absent"/],
    ['a volume', mounting({ configMap: { name: 'absent' } }), 'volume', /"absent" not found/],
    ['a service account', shell('true', { serviceAccountName: 'absent' }), 'config', /"absent" not found/],
  ])('that lacks %s says so, and can be stopped', async ([, template, kind, detail], { expect }) => {
    const step = await rig.start(template);
    expect((await rig.report(step, ({ hold }) => hold?.kind === kind)).hold.detail).toMatch(detail);
    await rig.runner.stop(step.attempt);
    expect((await rig.end(step)).phase).toBe('Failed');
  });

  test.for([
    ['a spec that is rejected', shell('true', { container: { env: [{ name: 'a=b' }] } }), /Invalid value: "a=b"/],
    ['a patch of the wrong type', shell('true', { podSpecPatch: 'hostNetwork: often' }), /hostNetwork/],
    ['a name that is no image', shell('true', { container: { image: 'No Image!' } }), /InvalidImageName/],
  ])('with %s is an Error', async ([, template, message], { expect }) => {
    expect(await rig.run(template)).toMatchObject({ phase: 'Error', message: expect.stringMatching(message) });
  });

  test('in which a container cannot start does not wait for it', async ({ expect }) => {
    const sidecars = [{ name: 'side', image: 'busybox', command: ['sleep', '600'] }];
    const report = await rig.run(shell('true', { sidecars, container: { workingDir: '/etc/passwd/x' } }));
    expect(report).toMatchObject({ phase: 'Failed', message: expect.stringMatching(/^main: StartError/) });
  });

  test('whose result never comes is an Error', async ({ expect }) => {
    await kubectl(['-n', rig.namespace, 'create', 'serviceaccount', 'mute']);
    // With no right to write a result, and a termination message that it may not write either.
    const container = { securityContext: { runAsUser: 0, capabilities: { drop: ['ALL'] } } };
    const template = shell('chmod 0 /dev/termination-log', { serviceAccountName: 'mute', container });
    const report = await rig.run(template, { captureResult: true });
    expect(report).toMatchObject({ phase: 'Error', message: expect.stringContaining('without reporting its outputs') });
  });
});

test.runIf(runsPods)(
  'a pod over its quota waits, and starts when there is room',
  async ({ expect, onTestFinished }) => {
    const rig = await Rig.open();
    onTestFinished(() => rig.close());
    await kubectl(['-n', rig.namespace, 'create', 'quota', 'few', '--hard=pods=0']);
    await kubectl(['-n', rig.namespace, 'wait', 'quota/few', '--for=jsonpath={.status.hard.pods}=0']);
    const step = await rig.start(shell('true'));
    expect(await rig.report(step, ({ hold }) => hold)).toMatchObject({ exists: false, hold: { kind: 'quota' } });
    await kubectl(['-n', rig.namespace, 'delete', 'quota', 'few']);
    expect((await rig.end(step)).phase).toBe('Succeeded');
  },
);

test('told to wait, a loop of 100 asks for no more pods, and says why', async ({ expect, onTestFinished }) => {
  const proxy = await FaultProxy.start();
  const isCreation = ({ method, path }) => method === 'POST' && path.endsWith('/pods');
  Object.assign(proxy, { retryAfter: '600', rule: (request) => (isCreation(request) ? 429 : undefined) });
  const rig = await Rig.open({ client: await connect(proxy.kubeconfig) });
  onTestFinished(() => rig.close().finally(() => proxy.close()));
  const steps = await Promise.all(Array.from({ length: 100 }, () => rig.start(SLEEP)));
  await Promise.all(
    steps.map((step) => rig.report(step, ({ message }) => message?.includes('asked us to wait until'))),
  );
  // Those that were on their way together.
  expect(proxy.requests.filter(isCreation).length).toBeLessThanOrEqual(16);
});
