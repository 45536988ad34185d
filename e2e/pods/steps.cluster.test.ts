import { afterAll, beforeAll, describe, test } from 'vitest';
import { stopFileOf } from '@/controller/adapters/runners/pod/layout';
import { createPodLogs } from '@/controller/adapters/runners/pod/logs';
import { StopHints } from '@/controller/adapters/runners/pod/stop-hints';
import { silentLog } from '@/controller/base/log';
import { kubectl } from '@/testing/cluster/cluster';
import { Rig } from '@/testing/cluster/pod-rig';
import { hasTestCluster, loadBareImage, runsPods } from '@/testing/cluster/pod-setup';
import { until } from '@/testing/product/until';
import { shell } from '@/testing/runners/pod';

const output = (name, path) => ({ outputs: { parameters: [{ name, valueFrom: { path } }] } });
const member = (name, script, dependencies) => ({
  name,
  dependencies,
  image: 'busybox',
  command: ['sh', '-c', script],
});

describe.runIf(runsPods).concurrent('a step in a pod', () => {
  let rig;
  beforeAll(async () => {
    rig = await Rig.open();
  });
  afterAll(() => rig?.close());

  test('gives its result, outputs and log, as non-root with a read-only root', async ({ expect }) => {
    const securityContext = {
      runAsUser: 1234,
      runAsNonRoot: true,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    };
    const source = 'echo "$(id -u) $$" >/work/out; echo 1/1 >>$ARGO_PROGRESS_FILE; echo one; echo two';
    const script = {
      image: 'busybox',
      command: ['sh'],
      source,
      securityContext,
      volumeMounts: [{ name: 'work', mountPath: '/work' }],
    };
    const report = await rig.run(
      { script, volumes: [{ name: 'work', emptyDir: {} }], ...output('out', '/work/out') },
      { captureResult: true },
    );
    expect(report).toMatchObject({
      phase: 'Succeeded',
      progress: { done: 1, total: 1 },
      outputs: { result: 'one\ntwo', exitCode: '0', parameters: [{ value: expect.stringMatching(/^1234 \d+$/) }] },
    });
    expect(await rig.log(report)).toEqual(['one', 'two']);
    const logs = createPodLogs({ client: rig.client });
    const log = { attempt: report.attempt, container: 'main' };
    expect(await logs.page(log, { count: 1 })).toMatchObject({
      lines: [{ number: 2, text: 'two' }],
      total: 2,
      complete: true,
    });
    expect(await logs.containers(report.attempt)).toEqual(['main', 'init']);
  });

  test.for([
    [shell('exit 3'), 'Failed', /^main: Error \(exit code 3\)$/],
    [{ container: { image: 'busybox', command: ['absent'] } }, 'Failed', /exit code 64.*"absent"/],
    [shell('true', output('out', '/absent')), 'Error', /output parameter "out".*no such file/],
    [shell('true', { initContainers: [member('first', 'exit 5')] }), 'Failed', /^first: Error \(exit code 5\)/],
  ])('%j ends as %s', async ([template, phase, message], { expect }) => {
    expect(await rig.run(template)).toMatchObject({ phase, message: expect.stringMatching(message) });
  });

  test.runIf(hasTestCluster)('runs in an image that has nothing but its program', async ({ expect }) => {
    const container = { image: await loadBareImage(), command: ['/echo', 'alone'], securityContext: { runAsUser: 9 } };
    expect((await rig.run({ container }, { captureResult: true })).outputs.result).toBe('alone');
  });

  test("runs its image's entrypoint", async ({ expect }) => {
    const report = await rig.run(
      { container: { image: 'argoproj/argosay:v2', args: ['echo', 'hi'] } },
      { captureResult: true },
    );
    expect(report.outputs.result).toBe('hi');
  });

  test('takes arguments that are too long for a command line', async ({ expect }) => {
    const template = shell('wc -c <"${0#@}"', { container: { args: ['x'.repeat(300_000)] } });
    expect((await rig.run(template, { captureResult: true })).outputs.result).toBe('300000');
  });

  test('reports without having a token of its own', async ({ expect }) => {
    const template = shell('test ! -e /var/run/secrets/kubernetes.io && seq 3000', {
      automountServiceAccountToken: false,
    });
    expect((await rig.run(template, { captureResult: true })).outputs.result).toMatch(/\n3000$/);
  });

  test("reports as the executor's account", async ({ expect }) => {
    const annotations = { 'kubernetes.io/service-account.name': 'default' };
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'kubernetes.io/service-account-token',
      metadata: { name: 'default.service-account-token', annotations },
    };
    await kubectl(['-n', rig.namespace, 'apply', '-f', '-'], JSON.stringify(secret));
    await kubectl(['-n', rig.namespace, 'create', 'serviceaccount', 'powerless']);
    const workflow = { serviceAccountName: 'powerless', executor: { serviceAccountName: 'default' } };
    expect((await rig.run(shell('seq 3000'), { workflow, captureResult: true })).outputs.result).toMatch(/\n3000$/);
  });

  test('shows progress and log while it runs, and keeps the log when it is stopped', async ({ expect }) => {
    const step = await rig.start(
      shell('trap "echo bye; exit 9" TERM; echo hello; echo 1/2 >$ARGO_PROGRESS_FILE; sleep 600 & wait'),
    );
    await rig.report(step, ({ exists }) => exists);
    const log = rig.log(step);
    await rig.report(step, ({ progress }) => progress?.done === 1);
    await rig.runner.stop(step.attempt);
    expect(await rig.end(step)).toMatchObject({ phase: 'Failed', outputs: { exitCode: '9' } });
    expect([await log, await rig.log(step)]).toEqual([
      ['hello', 'bye'],
      ['hello', 'bye'],
    ]);
  });

  test('hears of its stop without the kubelet, but not of an earlier attempt’s', async ({ expect }) => {
    const script = 'trap "ls /var/run/argo; exit" TERM; echo 1/2 >$ARGO_PROGRESS_FILE; sleep 600 & wait';
    const step = await rig.start(shell(script), { epoch: 1 });
    await rig.report(step, ({ progress }) => progress);
    const [pod, earlier] = [await rig.pod(step), stopFileOf({ ...step.attempt, epoch: 0 })];
    await rig.client.exec(pod.metadata, 'main', ['sh', '-c', `touch ${earlier}; sleep 1`]);
    new StopHints({ client: rig.client, log: silentLog }).send(pod, step.attempt);
    await rig.end(step);
    expect((await rig.log(step)).filter((line) => line.startsWith('stop-'))).toHaveLength(2);
  });

  test.for([
    ['gets one SIGTERM', {}, ['term', 'end']],
    [
      'has its preStop hook run first',
      { preStop: { exec: { command: ['touch', '/tmp/hook'] } } },
      ['hook', 'term', 'end'],
    ],
  ])('that is stopped %s', async ([, hooks, lines], { expect }) => {
    const script = `trap 'ls /tmp; echo term; left=50' TERM; echo 1/2 >$ARGO_PROGRESS_FILE
      left=6000; while [ $((left -= 1)) -gt 0 ]; do sleep 0.1 & wait; done; echo end`;
    const step = await rig.start(shell(script, { container: hooks.preStop && { lifecycle: hooks } }));
    await rig.report(step, ({ progress }) => progress);
    await rig.runner.stop(step.attempt);
    await rig.end(step);
    expect(await rig.log(step)).toEqual(lines);
  });

  test('is killed if it ignores SIGTERM', async ({ expect }) => {
    const script = 'trap "" TERM; echo 1/2 >$ARGO_PROGRESS_FILE; sleep 600';
    const step = await rig.start(shell(script, { podSpecPatch: 'terminationGracePeriodSeconds: 1' }));
    await rig.report(step, ({ progress }) => progress);
    await rig.runner.stop(step.attempt);
    expect((await rig.end(step)).outputs.exitCode).toBe('137');
  });

  test('takes its sidecars with it', async ({ expect }) => {
    const template = shell('until wget -qO- 127.0.0.1:8080/passwd; do sleep 0.2; done', {
      sidecars: [member('web', 'httpd -f -p 8080 -h /etc')],
    });
    const report = await rig.run(template);
    expect(report.phase).toBe('Succeeded');
    await until('the pod to succeed', async () => (await rig.pod(report)).status.phase === 'Succeeded');
  });

  test('is a daemon that others reach once it is ready', async ({ expect }) => {
    const readinessProbe = { tcpSocket: { port: 8080 }, periodSeconds: 1 };
    const daemon = await rig.start(
      shell('sleep 1; httpd -f -p 8080 -h /etc', { daemon: true, container: { readinessProbe } }),
    );
    await rig.report(daemon, ({ hold }) => hold?.kind === 'readiness');
    const { ip } = await rig.report(daemon, ({ ready }) => ready);
    expect((await rig.run(shell(`wget -qO- ${ip}:8080/passwd`))).phase).toBe('Succeeded');
  });

  test('is a set, whose members retry and wait for each other', async ({ expect }) => {
    const containers = [
      member('flaky', 'test -e /tmp/tried || ! touch /tmp/tried'),
      member('main', 'exit 4', ['flaky']),
      member('never', 'true', ['main']),
    ];
    expect(await rig.run({ containerSet: { containers, retryStrategy: { retries: 1 } } })).toMatchObject({
      phase: 'Failed',
      message: 'main: Error (exit code 4)',
      containers: { flaky: { phase: 'Succeeded' }, main: { phase: 'Failed' }, never: { phase: 'Error' } },
    });
  });
});

describe.runIf(runsPods).concurrent('a step whose account has no rights', () => {
  let rig;
  beforeAll(async () => {
    rig = await Rig.open({ rights: false });
  });
  afterAll(() => rig?.close());

  test('ends rightly, with small outputs', async ({ expect }) => {
    const report = await rig.run(shell('echo small; exit 2'), { captureResult: true });
    expect(report).toMatchObject({
      phase: 'Failed',
      message: 'main: Error (exit code 2)',
      outputs: { result: 'small' },
    });
  });

  test('says which right large outputs need', async ({ expect }) => {
    const report = await rig.run(shell('seq 3000'), { captureResult: true });
    expect(report).toMatchObject({
      phase: 'Error',
      message: expect.stringContaining('cannot create resource "workflowtaskresults"'),
    });
  });
});
