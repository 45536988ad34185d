// Real crashes of the built product on a real cluster.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { WatchCache } from '@/controller/adapters/kubernetes/cache';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { POD } from '@/controller/adapters/kubernetes/pod-kinds';
import { silentLog } from '@/controller/base/log';
import { LABEL } from '@/lib/model/labels';
import { hasEnded } from '@/lib/model/phases';
import { POLL_OPTIONS, testCluster } from '@/testing/cluster/cluster';
import { FaultProxy } from '@/testing/cluster/fault-proxy';
import { Installation } from '@/testing/cluster/replicas';
import { stepsWorkflow } from '@/testing/cluster/workflows';
import { isOver, nodesOf } from '@/testing/product/client';
import { Rescues } from '@/testing/product/rescues';
import { Random } from '@/testing/simulation/random';

const KILLS = Number(process.env.HEADWAY_CHAOS_KILLS ?? 50);
const WORKFLOWS_PER_KILL = 4;
const LIMIT_MS = 3_600_000;

/** A step and then one under a mutex. Pods go as soon as they end, so a step that started twice shows as two pods. */
function workflow(name, mutex) {
  const made = stepsWorkflow(name, [{ template: 'quick' }, { template: 'guarded' }], {
    podGC: { strategy: 'OnPodCompletion', deleteDelayDuration: '0s' },
  });
  const [main, quick] = made.spec.templates;
  const retried = { ...quick, retryStrategy: { retryPolicy: 'Always' } };
  const guarded = { ...retried, name: 'guarded', synchronization: { mutexes: [{ name: mutex }] } };
  return { ...made, spec: { ...made.spec, templates: [main, retried, guarded] } };
}

/** Follows the stored workflows, and notes every moment at which two held the same mutex. */
async function watchWorkflows(client, namespace) {
  const clashes = [];
  const cache = new WatchCache(client, WORKFLOW, { namespace, log: silentLog }, () => {
    const holdings = [...cache.all()].flatMap(({ status }) => status?.synchronization?.mutex?.holding ?? []);
    if (new Set(holdings.map(({ mutex }) => mutex)).size < holdings.length) clashes.push(holdings);
  });
  onTestFinished(() => cache.stop());
  await cache.start();
  return { clashes, all: () => [...cache.all()] };
}

test('kills, deleted pods and a lost API server stick no run, repeat no step and leave nothing behind', {
  timeout: LIMIT_MS,
}, async () => {
  const [client, proxy] = [await testCluster(), await FaultProxy.start()];
  onTestFinished(() => proxy.close());
  const installation = await Installation.forTest();
  const { namespace } = installation;
  const [podNames, workflows] = [await installation.recordPods(), await watchWorkflows(client, namespace)];
  const config = { leaderElection: { leaseSeconds: 4 } };
  const server = await installation.start({ kubeconfig: proxy.kubeconfig, config });
  const random = new Random(1, 'kills');
  const rescues = new Rescues(server.own);
  const isOrdinary = (name) => name.startsWith('wf-');

  for (let kill = 0; kill < KILLS; kill += 1) {
    for (let i = 0; i < WORKFLOWS_PER_KILL; i += 1)
      await server.own.submit(workflow(`wf-${kill}-${i}`, `door-${i % 2}`));
    await server.program.printed(/this replica holds the lease/);
    await sleep(random.between(0, 2000));
    const live = await client.list(POD, { namespace, labelSelector: `${LABEL.completed}=false` });
    const victims = live.items.filter(({ metadata }) => isOrdinary(metadata.name));
    const victim = victims[random.between(0, victims.length - 1)];
    if (victim) await client.delete(POD, victim.metadata);
    if (kill % 2 === 1) {
      proxy.rule = () => 'reset';
      proxy.resetConnections();
      await sleep(random.between(500, 5000));
      proxy.rule = () => undefined;
    }
    await sleep(random.between(0, 2000));
    await rescues.act();
    await server.restart('SIGKILL');
  }

  expect(await rescues.finish()).toEqual(rescues.names.map(() => 'Succeeded'));
  const ended = () => workflows.all().filter((each) => isOver(each) && isOrdinary(each.metadata.name));
  await expect.poll(() => ended().length, { ...POLL_OPTIONS, timeout: LIMIT_MS / 2 }).toBe(KILLS * WORKFLOWS_PER_KILL);
  expect(
    ended()
      .filter(({ status }) => status.phase !== 'Succeeded')
      .map(({ status }) => status.message),
  ).toEqual([]);
  const nodes = ended().flatMap(nodesOf);
  const attempts = nodes.filter(({ type }) => type === 'Pod');
  expect(nodes.filter(({ phase }) => !hasEnded(phase))).toEqual([]);
  const pods = podNames().filter(isOrdinary);
  expect([pods.length, new Set(pods).size]).toEqual([attempts.length, attempts.length]);
  // Of a rescued run's three steps, two ran twice.
  expect(podNames().length - pods.length).toBe(rescues.names.length * 5);
  // Only a deleted pod gives a step a further attempt.
  expect(attempts.filter(({ phase }) => phase !== 'Succeeded').length).toBeLessThanOrEqual(KILLS);
  expect(workflows.clashes).toEqual([]);
  expect(ended().filter(({ status, metadata }) => status.synchronization || metadata.finalizers)).toEqual([]);
  await expect
    .poll(() => installation.kubectl(['get', 'pods,workflowtaskresults', '-o', 'name']), POLL_OPTIONS)
    .toBe('');
});
