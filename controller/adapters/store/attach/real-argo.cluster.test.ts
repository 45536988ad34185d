// Needs Argo's own controller to be looking after the namespace that ARGO_TEST_NAMESPACE names.
import { randomUUID } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { resubmit, resume, retry, stop, suspend, terminate } from '@/controller/engine/actions';
import { changeRun } from '@/controller/reconcilers/change-run';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { hasEnded } from '@/lib/model/phases';
import { POLL_OPTIONS, testCluster } from '@/testing/cluster/cluster';
import { attachTo } from '@/testing/stores/attach';

const namespace = process.env.ARGO_TEST_NAMESPACE;
const GRACE_MS = 20_000;

const shell = (name, script, more) => ({
  name,
  container: { image: 'busybox', command: ['sh', '-c', script], ...more },
});
const call = (name, template, more) => ({ name, template, ...more });

/** Its template `gated` fails until `mend` is called. */
async function submitted(main, more = {}) {
  const [client, runs] = [await testCluster(), await attachTo(namespace, GRACE_MS)];
  const name = `run-${randomUUID().slice(0, 8)}`;
  const gate = { name: 'OPEN', valueFrom: { configMapKeyRef: { name, key: 'open', optional: true } } };
  const templates = [
    { name: 'main', ...main },
    shell('ok', 'true'),
    shell('long', 'echo 1/4 > $ARGO_PROGRESS_FILE; trap exit TERM; sleep 300 & wait'),
    shell('gated', 'test "$OPEN"', { env: [gate] }),
    { ...shell('gated-twice', 'test "$OPEN"', { env: [gate] }), retryStrategy: { limit: 1 } },
    { ...shell('server', 'trap exit TERM; sleep 300 & wait'), daemon: true },
    { name: 'ask', suspend: {} },
  ];
  const findings = [];
  runs.watch(({ run }) => run.metadata.name.startsWith(name) && run.status.stuck && findings.push(run.status.stuck));
  const { metadata } = await runs.create({
    metadata: { namespace, name },
    spec: { entrypoint: 'main', templates, ...more },
  });
  onTestFinished(async () => {
    await runs.delete(metadata);
    expect(findings).toEqual([]);
  });
  const until = async (holds, key = metadata) => {
    await expect.poll(async () => Boolean(holds(await runs.get(key))), POLL_OPTIONS).toBe(true);
    return runs.get(key);
  };
  return {
    runs,
    until,
    ended: (key) => until(({ status }) => hasEnded(status.phase), key),
    act: (action) => changeRun(runs, metadata, action),
    mend: () => client.create(CONFIG_MAP, { metadata: { namespace, name }, data: { open: 'yes' } }),
  };
}

const nodeCalled = (run, name) => [...run.nodes.all()].find(({ displayName }) => displayName === name);
const isRunning = (name) => (run) => nodeCalled(run, name)?.phase === 'Running';

const SHAPES = {
  steps: { steps: [[call('first', 'ok')], [call('flaky', 'gated-twice', { withItems: [1] })], [call('last', 'ok')]] },
  'a DAG after a loop': {
    dag: {
      tasks: [
        call('first', 'ok'),
        call('fan', 'ok', { withItems: [1, 2], depends: 'first' }),
        call('middle', 'ok', { depends: 'fan' }),
        call('flaky', 'gated', { depends: 'middle' }),
        call('last', 'ok', { depends: 'flaky' }),
      ],
    },
  },
  'a DAG with a daemon': {
    dag: {
      tasks: [
        call('server', 'server'),
        call('first', 'ok', { depends: 'server' }),
        call('flaky', 'gated', { depends: 'first' }),
        call('last', 'ok', { depends: 'flaky' }),
      ],
    },
  },
};

describe.skipIf(!namespace)(`the real Argo${namespace ? '' : ' (skipped: ARGO_TEST_NAMESPACE is not set)'}`, () => {
  test.each([
    ['Terminate', terminate, undefined],
    ['Stop', (run) => stop(run, {}, Date.now()), 'Succeeded'],
  ])('carries out our %s', async (strategy, action, handlerPhase) => {
    const { until, ended, act } = await submitted({ steps: [[call('work', 'long')]] }, { onExit: 'ok' });
    await until(isRunning('work'));
    await act(action);
    const run = await ended();
    expect(run.status).toMatchObject({ phase: 'Failed', message: `Stopped with strategy '${strategy}'` });
    expect(run.nodes.named(`${run.metadata.name}.onExit`)?.phase).toBe(handlerPhase);
  });

  test('carries out our suspend and resume', async () => {
    const { until, ended, act } = await submitted({ steps: [[call('approve', 'ask')], [call('last', 'ok')]] });
    await until(isRunning('approve'));
    expect((await act(suspend)).status.waits).toMatchObject([{ kind: 'person', reason: 'resume' }]);
    await act((run) => resume(run, {}, Date.now()));
    expect(nodeCalled(await ended(), 'last').phase).toBe('Succeeded');
  });

  test.each(Object.keys(SHAPES))('carries out our retry of %s, and keeps what had succeeded', async (shape) => {
    const { ended, act, mend } = await submitted(SHAPES[shape], { onExit: 'ok' });
    const failed = await ended();
    expect(failed.status.phase).toBe('Failed');
    await mend();
    await act((run) => retry(run, { leavesDaemons: true }, Date.now()));
    const run = await ended();
    expect([run.status.phase, nodeCalled(run, 'last')?.phase]).toEqual(['Succeeded', 'Succeeded']);
    expect(nodeCalled(run, 'first').finishedMs).toBe(nodeCalled(failed, 'first').finishedMs);
    expect(run.nodes.group('open').size).toBe(0);
  });

  test.each(Object.keys(SHAPES))('carries out our memoized resubmit of %s', async (shape) => {
    const { runs, ended, mend } = await submitted(SHAPES[shape]);
    const failed = await ended();
    await mend();
    const name = `${failed.metadata.name}-again`;
    const { metadata } = await runs.create(resubmit(failed, { name, memoized: true, leavesDaemons: true }, Date.now()));
    const run = await ended(metadata);
    await runs.delete(metadata);
    expect([run.status.phase, nodeCalled(run, 'last')?.phase]).toEqual(['Succeeded', 'Succeeded']);
    expect(nodeCalled(run, 'first').reusedFrom).toBe(nodeCalled(failed, 'first').id);
  });
});
