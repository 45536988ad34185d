import { existsSync, readFileSync } from 'node:fs';
import yaml from 'js-yaml';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { POD } from '@/controller/adapters/kubernetes/pod-kinds';
import { endingOf, latestCondition, TASK_ACTION } from '@/lib/flyte/task-action';
import { installCrd, testCluster } from '@/testing/cluster/cluster';
import { FaultProxy } from '@/testing/cluster/fault-proxy';
import { runsPods } from '@/testing/cluster/pod-setup';
import { Installation } from '@/testing/cluster/replicas';
import { conditionSpec, sampleAction, shellSpec } from '@/testing/flyte';
import { until } from '@/testing/product/until';

// It is not ours to copy, so it is read from beside the checkout.
const CRD_FILE = new URL('../../../shared/flyte/flyte.org_taskactions.yaml', import.meta.url);
const NO_CRD = existsSync(CRD_FILE) ? '' : " (skipped: Flyte's CRD is not beside the checkout)";

async function flyte(options = {}) {
  const client = await testCluster();
  const installation = await Installation.forTest();
  const { namespace } = installation;
  const replica = await installation.start({ config: { flyte: { enabled: true } }, ...options });
  const read = (name) => client.get(TASK_ACTION, { namespace, name: `run-${name}` });
  // Runs before the replica is stopped, which has the finalizers to take off.
  onTestFinished(async () => {
    await installation.kubectl(['delete', 'taskactions', '--all']);
  });
  return {
    namespace,
    replica,
    read,
    create: (name, spec) => client.create(TASK_ACTION, sampleAction(namespace, name, spec)),
    pod: (name) => client.get(POD, { namespace, name }),
    ended: (name) => until(`${name} to end`, () => read(name).then((action) => endingOf(action) && action)),
  };
}

describe.skipIf(NO_CRD)(`under Flyte's own CRD${NO_CRD}`, () => {
  beforeAll(async () => installCrd(await testCluster(), yaml.load(readFileSync(CRD_FILE, 'utf8'))));

  test.skipIf(!runsPods)(
    'a task runs as a pod to Succeeded, a failing one retries and fails, and one is aborted',
    async () => {
      const { namespace, replica, create, read, ended, pod } = await flyte();
      const good = await create('good', shellSpec('echo "I am $ACTION_NAME"'));
      await create('bad', shellSpec('exit 3', 1));
      await create('long', shellSpec('trap exit TERM; sleep 600 & wait'));

      expect(endingOf(await ended('good'))).toMatchObject({ type: 'Succeeded', reason: 'Completed' });
      expect((await pod('run-good-0')).metadata.ownerReferences).toMatchObject([
        { kind: 'TaskAction', uid: good.metadata.uid },
      ]);
      const log = await replica.api.call(
        'GET',
        `/api/headway/runs/${namespace}/run-good/logs?kind=TaskAction&nodeId=run-good-0`,
      );
      expect(log.lines).toMatchObject([{ text: 'I am good' }]);

      const bad = await ended('bad');
      expect(endingOf(bad)).toMatchObject({ type: 'Failed', reason: 'PermanentFailure' });
      expect(bad.status).toMatchObject({
        attempts: 2,
        errorState: { kind: 'USER', message: expect.stringContaining('exit code 3') },
      });
      expect(await pod('run-bad-1')).toBeDefined();

      await until('long to run', async () => latestCondition(await read('long'))?.reason === 'Executing');
      await replica.api.call('DELETE', `/api/headway/task-actions/${namespace}/run-long`);
      await until('it to go, with its pod', async () => !(await read('long')) && !(await pod('run-long-0')));
    },
  );

  test('with the first status writes rejected, an invalid action still ends Failed', async () => {
    const proxy = await FaultProxy.start();
    onTestFinished(() => proxy.close());
    const faults = [409, 403, 422, 500, 'reset', 503];
    proxy.rule = ({ path }) => (path.endsWith('/run-invalid/status') ? faults.shift() : undefined);
    const { create, read, ended } = await flyte({ kubeconfig: proxy.kubeconfig });
    await create('invalid', { ...shellSpec('true'), runOutputBase: undefined });
    expect([endingOf(await ended('invalid')), faults]).toMatchObject([{ type: 'Failed', reason: 'InvalidSpec' }, []]);
    await until('its labels', async () => (await read('invalid')).metadata.labels?.['flyte.org/termination-status']);
  });

  test('a condition takes its signal', async () => {
    const { namespace, replica, create, ended } = await flyte();
    await create('ask', conditionSpec({ prompt: 'Go on?' }));
    await replica.api.call('POST', `/api/headway/task-actions/${namespace}/run-ask/signal`, { value: true });
    expect(endingOf(await ended('ask'))).toMatchObject({ type: 'Succeeded', reason: 'Signaled' });
  });
});
