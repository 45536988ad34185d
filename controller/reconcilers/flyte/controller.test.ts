import { fromBinary } from '@bufbuild/protobuf';
import { LiteralSchema } from '@flyteorg/flyteidl2/flyteidl2/core/literals_pb.ts';
import { TaskTemplateSchema } from '@flyteorg/flyteidl2/flyteidl2/core/tasks_pb.ts';
import { SimpleType } from '@flyteorg/flyteidl2/flyteidl2/core/types_pb.ts';
import { describe, expect, onTestFinished, test } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { endingOf, latestCondition, TASK_ACTION } from '@/lib/flyte/task-action';
import { HeadwayError } from '@/lib/model/errors';
import { conditionSpec, encoded, sampleAction, shellSpec, taskSpec } from '@/testing/flyte';
import { ManualClock } from '@/testing/manual-clock';
import { openTestStore } from '@/testing/stores/sqlite';
import { startFlyte } from './controller';
import { withSignal } from './signal';

const KEY = { namespace: 'test', name: 'run-a0' };
const HOUR_MS = 3_600_000;

/** The real store and loop, with a runner whose reports the test makes. */
async function world(spec, prepare = () => {}, retention = { maxAgeMs: HOUR_MS }) {
  const clock = new ManualClock(Date.UTC(2030, 0, 2, 3, 4));
  const { objects } = await openTestStore({ clock });
  const calls = [];
  const steps = [];
  let listener;
  const runner = {
    start: async (step) => {
      steps.push(step);
      calls.push(`start ${step.attempt.podName}`);
    },
    release: async ({ podName }) => void calls.push(`release ${podName}`),
    forgetRun: async () => void calls.push('forget'),
    unfinishedRuns: async () => steps.map(({ attempt }) => attempt.run),
    onReport: (hear) => {
      listener = hear;
      return () => {};
    },
  };
  let running;
  const restart = async (meanwhile = async () => {}) => {
    await running?.stop();
    await meanwhile();
    running = await startFlyte(objects, runner, { clock, log: silentLog, sweepMs: 0, ...retention });
    await clock.advance();
  };
  prepare(objects);
  await objects.create(TASK_ACTION, sampleAction(KEY.namespace, 'a0', spec));
  await restart();
  onTestFinished(() => running.stop());
  const action = () => objects.get(TASK_ACTION, KEY);
  const report = async (news, step = steps.at(-1)) => {
    listener({ attempt: step.attempt, exists: true, ...news });
    await clock.advance();
  };
  const phases = async () => (await action()).status.phaseHistory.map(({ phase }) => phase);
  return { clock, objects, calls, steps, restart, action, report, phases };
}

test('an invalid TaskAction ends Failed, however many status writes are rejected first', async () => {
  let rejections = 0;
  const { clock, action, calls } = await world({ ...shellSpec('true'), inputUri: undefined }, (objects) => {
    const write = objects.updateStatus.bind(objects);
    const codes = ['Conflict', 'Forbidden', 'Invalid', 'Unavailable', 'TooManyRequests'];
    objects.updateStatus = (kind, object) =>
      rejections < 50 ? Promise.reject(new HeadwayError(codes[rejections++ % 5], 'rejected')) : write(kind, object);
  });
  await clock.advance(60_000);
  expect((await action()).status).toBeUndefined();
  await clock.advance(HOUR_MS / 2);
  const ended = await action();
  expect(endingOf(ended)).toMatchObject({
    type: 'Failed',
    reason: 'InvalidSpec',
    message: expect.stringContaining('inputUri'),
  });
  expect([rejections, ended.metadata.finalizers, calls.filter((call) => call !== 'forget')]).toEqual([
    50,
    undefined,
    [],
  ]);
});

test.each([
  [{ taskType: 'spark' }, 'PluginNotFound', /"spark"/],
  [{ taskTemplate: '/////w==' }, 'InvalidSpec', /taskTemplate cannot be decoded/],
  [
    { taskTemplate: encoded(TaskTemplateSchema, { target: { case: 'k8sPod', value: {} } }) },
    'InvalidSpec',
    /not k8sPod/,
  ],
  [shellSpec('echo {{ .Inputs.day }}'), 'InvalidSpec', /\.Inputs\.day/],
  [{ runOutputBase: 'somewhere' }, 'InvalidSpec', /runOutputBase/],
  [{ actionType: 'condition' }, 'InvalidSpec', /conditionSpec/],
])('refusal %# names its cause', async (spec, reason, message) => {
  const { action } = await world({ ...shellSpec('true'), ...spec });
  expect(endingOf(await action())).toMatchObject({ type: 'Failed', reason, message: expect.stringMatching(message) });
});

describe('a task', () => {
  test('goes through its phases, says what it waits for, is labelled, and is collected at `retention.maxAge`', async () => {
    const { clock, report, action, phases, calls } = await world({ ...shellSpec('true'), cacheKey: 'k' });
    expect(latestCondition(await action()).message).toBe('Starting attempt 1 of 1. Not honoured: cache');
    await report({ phase: 'Pending', hold: { kind: 'image', detail: 'ErrImagePull' } });
    expect(latestCondition(await action()).message).toBe('Waiting for its image: ErrImagePull');
    await report({ phase: 'Running' });
    await report({ phase: 'Succeeded' });
    expect(await phases()).toEqual(['Queued', 'Initializing', 'Executing', 'Completed']);
    expect(await action()).toMatchObject({
      metadata: {
        labels: { 'flyte.org/termination-status': 'terminated', 'flyte.org/completed-time': '2030-01-02.03-04' },
      },
      status: {
        attempts: 1,
        pluginPhase: 'PhaseSuccess',
        conditions: [
          { type: 'Progressing', status: 'False' },
          { type: 'Succeeded', status: 'True', reason: 'Completed' },
        ],
      },
    });
    await clock.advance(HOUR_MS - 1);
    expect(calls).toEqual(['start run-a0-0', 'release run-a0-0']);
    await clock.advance(1);
    expect([await action(), calls.at(-1)]).toEqual([undefined, 'forget']);
  });

  test('stays after it has ended, unless a setting asks', async () => {
    const { clock, report, action } = await world(shellSpec('true'), undefined, {});
    await report({ phase: 'Succeeded' });
    await clock.advance(1000 * HOUR_MS);
    expect(endingOf(await action()).type).toBe('Succeeded');
  });

  test("gets Flyte's environment, placeholders and resources", async () => {
    const container = {
      image: 'forecast:1',
      args: ['{{.input}}', '{{ .INPUTPREFIX }}', '{{.outputPrefix}}', '{{.perRetryUniqueKey}}', '{{.other}}'],
      env: [{ key: 'OWN', value: 'task' }],
      resources: { requests: [{ name: 1, value: '100m' }], limits: [{ name: 3, value: '1Gi' }] },
    };
    const { steps } = await world({ ...taskSpec(container), envVars: { RUN_NAME: 'mine', EXTRA: 'run' } });
    const { args, env, resources } = steps[0].template.container;
    const outputs = expect.stringMatching(/^s3:\/\/bucket\/[a-z0-9]{2}\/out\/a0\/1$/);
    expect(args).toEqual(['s3://bucket/in/inputs.pb', 's3://bucket/in', outputs, 'run_a0_0', '{{.other}}']);
    expect(Object.fromEntries(env.map(({ name, value }) => [name, value]))).toMatchObject({
      OWN: 'task',
      EXTRA: 'run',
      RUN_NAME: 'run',
      ACTION_NAME: 'a0',
      _U_RUN_BASE: 's3://bucket/out/',
      FLYTE_INTERNAL_TASK_NAME: 'forecast',
    });
    expect(resources).toEqual({ requests: { cpu: '100m' }, limits: { memory: '1Gi' } });
  });

  test('retries, takes no notice of an earlier attempt, and then fails', async () => {
    const { report, action, phases, steps } = await world(shellSpec('false', 1));
    await report({ phase: 'Failed', message: 'first' });
    await report({ phase: 'Succeeded' }, steps[0]);
    await report({ phase: 'Failed', message: 'second' });
    expect(await phases()).toEqual(['Queued', 'RetryableFailure', 'Queued', 'PermanentFailure']);
    expect(steps.map(({ attempt }) => attempt.podName)).toEqual(['run-a0-0', 'run-a0-1']);
    expect((await action()).status).toMatchObject({ attempts: 2, errorState: { kind: 'USER', message: 'second' } });
  });

  test('spends no attempt on a system failure, and gives up at the fourth in a row', async () => {
    const { report, action, steps } = await world(shellSpec('true', 1));
    for (const phase of ['Error', 'Failed', 'Error', 'Error', 'Error']) await report({ phase });
    expect(endingOf(await action())).toBeUndefined();
    await report({ phase: 'Error', message: 'pod deleted' });
    const tries = steps.map(({ attempt }) => `${attempt.podName.at(-1)}/${attempt.epoch}`);
    expect(tries).toEqual(['0/0', '0/1', '1/2', '1/3', '1/4', '1/5']);
    const errorState = { code: 'MaxSystemFailuresExceeded', kind: 'SYSTEM' };
    expect((await action()).status).toMatchObject({ attempts: 2, systemFailures: 4, errorState });
  });

  test('is adopted after a restart, and never created again', async () => {
    const { report, restart, steps } = await world(shellSpec('true'));
    await report({ phase: 'Running' });
    await restart();
    expect(steps.map(({ mustExist, attempt }) => [mustExist, attempt.epoch])).toEqual([
      [false, 0],
      [true, 0],
    ]);
  });

  test('is aborted by deletion: its step goes, then the abort is recorded, then the object goes', async () => {
    const { clock, objects, report, calls } = await world(shellSpec('sleep 99'));
    await report({ phase: 'Running' });
    await objects.watch(TASK_ACTION, ({ type, object }) => calls.push(`${type} ${latestCondition(object).reason}`));
    await objects.delete(TASK_ACTION, KEY);
    await clock.advance();
    expect([...new Set(calls)]).toEqual([
      'start run-a0-0',
      'put Executing',
      'forget',
      'put Aborted',
      'deleted Aborted',
    ]);
  });

  test('leaves no step when its object was removed by force while the controller was away', async () => {
    const { objects, restart, calls } = await world(shellSpec('sleep 99'));
    await restart(() => objects.delete(TASK_ACTION, KEY, { force: true }));
    expect(calls).toEqual(['start run-a0-0', 'forget']);
  });
});

describe('a condition', () => {
  const asking = conditionSpec({
    type: { type: { case: 'simple', value: SimpleType.INTEGER } },
    timeout: { seconds: 90n },
  });

  test('waits for one signal, of its own type', async () => {
    const { clock, objects, action, phases } = await world(asking);
    const signal = async (text) => withSignal(await action(), { text, by: 'admin', nowMs: clock.now() });
    await expect(signal('many')).rejects.toThrow(/of type integer/);
    await objects.updateStatus(TASK_ACTION, await signal('42'));
    await expect(signal('43')).rejects.toThrow(/not a condition that waits/);
    await clock.advance(100_000);
    expect(await phases()).toEqual(['Paused', 'Signaled']);
    const literal = fromBinary(LiteralSchema, Buffer.from((await action()).status.signalValue, 'base64'));
    expect(literal.value.value.value.value.value).toEqual({ case: 'integer', value: 42n });
  });

  test('times out', async () => {
    const { clock, action, phases } = await world(asking);
    await clock.advance(89_999);
    expect(await phases()).toEqual(['Paused']);
    await clock.advance(1);
    expect(endingOf(await action())).toMatchObject({ type: 'Failed', reason: 'TimedOut' });
  });
});
