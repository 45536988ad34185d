import { expect, test } from 'vitest';
import { KubeLease } from '@/controller/adapters/kubernetes/lease';
import { nodeCalled } from '../support/client';
import { PATIENTLY, testCluster } from './support/cluster';
import { Installation } from './support/replicas';
import { stepsWorkflow } from './support/workflows';

const config = { leaderElection: { leaseSeconds: 6 } };
const podGC = { strategy: 'OnPodCompletion', deleteDelayDuration: '0s' };
const isRunning = (name) => (workflow) => nodeCalled(workflow, name)?.phase === 'Running';

async function twoReplicas() {
  const installation = await Installation.forTest();
  const leader = await installation.start({ config });
  const follower = await installation.start({ config });
  await follower.program.printed(/waiting for the lease, which \S+ holds/);
  return { leader, follower, podNames: await installation.recordPods() };
}

const FIVE_PODS = [{ template: 'quick' }, { template: 'slow', withItems: [1, 2, 3] }, { template: 'quick' }];

test('a follower takes actions, and finishes the run of a leader that is killed; no step starts twice', async () => {
  const { leader, follower, podNames } = await twoReplicas();
  await follower.own.submit(stepsWorkflow('run', [{ template: 'approval' }, ...FIVE_PODS], { podGC }));
  await follower.own.waitFor('run', isRunning('approval-0'));
  await follower.own.act('run', 'resume');
  await expect.poll(() => podNames().length, PATIENTLY).toBeGreaterThan(1);
  await leader.halt('SIGKILL');
  expect((await follower.own.waitFor('run')).status).toMatchObject({ phase: 'Succeeded', progress: '6/6' });
  expect([podNames().length, new Set(podNames()).size]).toEqual([5, 5]);
});

test('a leader that was paused past its lease gives way, and starts nothing again', async () => {
  const { leader, follower, podNames } = await twoReplicas();
  await leader.own.submit(stepsWorkflow('run', FIVE_PODS, { podGC }));
  await leader.own.waitFor('run', isRunning('slow-1(2:3)'));
  leader.program.child.kill('SIGSTOP');
  const ended = await follower.own.waitFor('run').finally(() => leader.program.child.kill('SIGCONT'));
  await leader.program.printed(/has lost the lease/);
  expect((await leader.own.waitFor('run')).status).toEqual(ended.status);
  expect([ended.status.phase, podNames().length]).toEqual(['Succeeded', 5]);
});

test("nothing is driven while Argo's controller holds the lease", async () => {
  const installation = await Installation.forTest();
  const argo = new KubeLease(await testCluster(), { namespace: installation.namespace, name: 'workflow-controller' });
  await argo.write('workflow-controller-abc12', 3_600_000);
  const replica = await installation.start({ config });
  await replica.own.submit(stepsWorkflow('run', [{ template: 'approval' }]));
  const why = await replica.cli(['why', 'run', '-n', installation.namespace]);
  expect(why.stdout).toContain('workflow-controller-abc12');
  expect((await replica.own.get('run')).status?.phase).toBeUndefined();
  await argo.write('', 1000);
  await replica.own.waitFor('run', isRunning('approval-0'));
});
