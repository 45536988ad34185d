import { expect, onTestFinished, test } from 'vitest';
import { POLL_OPTIONS } from '@/testing/cluster/cluster';
import { FaultProxy } from '@/testing/cluster/fault-proxy';
import { Installation } from '@/testing/cluster/replicas';
import { stepsWorkflow } from '@/testing/cluster/workflows';
import { nodesOf } from '@/testing/product/client';

const FAULTS = [409, 429, 429, 429, 500, 'loseReply', 'reset'];
const isStatusWrite = ({ method, path }) => method === 'PUT' && path.includes('/workflows/');

async function behindProxy(config) {
  const proxy = await FaultProxy.start();
  onTestFinished(() => proxy.close());
  const installation = await Installation.forTest();
  const replica = await installation.start({ kubeconfig: proxy.kubeconfig, config });
  return { proxy, installation, replica, podNames: await installation.recordPods() };
}

/** Pods go as soon as they have ended, so that a step that was started twice would show as two pods. */
const threeSteps = (name) =>
  stepsWorkflow(name, [{ template: 'quick' }, { template: 'quick', withItems: [1, 2] }], {
    podGC: { strategy: 'OnPodCompletion', deleteDelayDuration: '0s' },
  });

test('rejected status writes and lost replies delay runs, and neither stick one nor repeat a step', async () => {
  const { proxy, replica, podNames } = await behindProxy();
  const writes = new Map();
  proxy.rule = (request) => {
    if (!isStatusWrite(request)) return undefined;
    const count = writes.get(request.path) ?? writes.size * 3;
    writes.set(request.path, count + 1);
    return FAULTS[count % (FAULTS.length + 1)];
  };
  const names = ['one', 'two', 'three'];
  await Promise.all(names.map((name) => replica.own.submit(threeSteps(name))));
  const ended = await Promise.all(names.map((name) => replica.own.waitFor(name)));

  expect(new Set(ended.flatMap((run) => [run.status, ...nodesOf(run)].map(({ phase }) => phase)))).toEqual(
    new Set(['Succeeded']),
  );
  expect([podNames().length, new Set(podNames()).size]).toEqual([9, 9]);
  expect(new Set(proxy.requests.flatMap(({ fault }) => fault ?? []))).toEqual(new Set(FAULTS));
});

test('a run whose status cannot be written says so, and goes on once it can', async () => {
  const { proxy, replica, installation } = await behindProxy();
  proxy.rule = (request) => (isStatusWrite(request) ? 500 : undefined);
  await replica.own.submit(stepsWorkflow('held', [{ template: 'quick' }]));
  const why = async () => (await replica.cli(['why', 'held', '-n', installation.namespace])).stdout;
  await expect.poll(why, POLL_OPTIONS).toContain("refused with 500 by the test's proxy");
  proxy.rule = () => undefined;
  expect((await replica.own.waitFor('held')).status.phase).toBe('Succeeded');
});

test('a leader that is cut off from the API server for longer than its lease finishes its run afterwards', async () => {
  const { proxy, replica, podNames } = await behindProxy({ leaderElection: { leaseSeconds: 4 } });
  await replica.own.submit(threeSteps('cut-off'));
  await expect.poll(podNames, POLL_OPTIONS).not.toEqual([]);
  proxy.rule = () => 'reset';
  proxy.resetConnections();
  await replica.program.printed(/has lost the lease/);
  expect((await replica.own.fetch('/readyz')).status).toBe(200);
  proxy.rule = () => undefined;
  expect((await replica.own.waitFor('cut-off')).status.phase).toBe('Succeeded');
  expect([podNames().length, new Set(podNames()).size]).toEqual([3, 3]);
});
