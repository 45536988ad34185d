import { expect, onTestFinished, test } from 'vitest';
import { KubeLease } from '@/controller/adapters/kubernetes/lease';
import { POLL_OPTIONS, testCluster } from '@/testing/cluster/cluster';
import { Installation } from '@/testing/cluster/replicas';
import { stepsWorkflow } from '@/testing/cluster/workflows';
import { CREDENTIALS, TestPostgres } from '@/testing/postgres';
import { nodeCalled } from '@/testing/product/client';
import { script } from '@/testing/product/manifests';
import { startHook } from '@/testing/product/receivers';

const config = { leaderElection: { leaseSeconds: 6 } };
const podGC = { strategy: 'OnPodCompletion', deleteDelayDuration: '0s' };
const isRunning = (name) => (workflow) => nodeCalled(workflow, name)?.phase === 'Running';

async function twoReplicas(more = {}) {
  const postgres = await TestPostgres.create();
  onTestFinished(() => postgres.remove());
  const installation = await Installation.forTest();
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'database' }, stringData: CREDENTIALS };
  await installation.kubectl(['apply', '-f', '-'], secret);
  const shared = { ...config, ...more, persistence: { postgresql: postgres.settings } };
  const leader = await installation.start({ config: shared });
  const follower = await installation.start({ config: shared });
  await follower.program.printed(/waiting for the lease, which \S+ holds/);
  return { leader, follower, installation, podNames: await installation.recordPods() };
}

const FIVE_PODS = [{ template: 'quick' }, { template: 'slow', withItems: [1, 2, 3] }, { template: 'quick' }];

test('a follower takes actions, and finishes the run of a leader that is killed; no step starts twice', async () => {
  const { leader, follower, podNames } = await twoReplicas();
  await follower.own.submit(stepsWorkflow('run', [{ template: 'approval' }, ...FIVE_PODS], { podGC }));
  await follower.own.waitFor('run', isRunning('approval-0'));
  await follower.own.act('run', 'resume');
  await expect.poll(() => podNames().length, POLL_OPTIONS).toBeGreaterThan(1);
  await leader.halt('SIGKILL');
  expect((await follower.own.waitFor('run')).status).toMatchObject({ phase: 'Succeeded', progress: '6/6' });
  expect([podNames().length, new Set(podNames()).size]).toEqual([5, 5]);
});

test('a follower shows what needs attention, and sends the messages that a killed leader could not', async () => {
  const hook = await startHook();
  hook.status = 503;
  const { leader, follower } = await twoReplicas({ notifications: [{ name: 'hook', webhook: { url: hook.url } }] });
  await follower.own.submit(script('broken', 'echo no such table; exit 3'));
  await expect.poll(() => hook.requests, POLL_OPTIONS).toBeGreaterThan(0);
  const kinds = async () =>
    Object.values((await follower.own.call('GET', '/api/headway/attention')).episodes).map(({ kind }) => kind);
  await expect.poll(kinds, POLL_OPTIONS).toEqual(['failed']);
  await leader.halt('SIGKILL');
  hook.status = 200;
  await follower.own.submit(stepsWorkflow('gate', [{ template: 'approval' }]));
  await expect
    .poll(() => hook.bodies, POLL_OPTIONS)
    .toMatchObject([{ event: 'failed', lines: ['no such table'] }, { event: 'approval' }]);
});

test('replicas share saved logs and sessions', async () => {
  const { leader, follower, installation } = await twoReplicas();
  await leader.own.submit(stepsWorkflow('run', [{ template: 'quick' }], { podGC }));
  await leader.own.waitFor('run');
  await expect.poll(() => installation.kubectl(['get', 'pods', '-o', 'name']), POLL_OPTIONS).toBe('');
  const signedIn = await fetch(`${leader.url}/?token=${leader.token}`, { redirect: 'manual' });
  const [, secret] = /=([^;]+)/.exec(signedIn.headers.get('set-cookie'));
  const headers = { cookie: `headway-${new URL(follower.url).port}=${secret}` };
  const log = await fetch(follower.url + follower.own.workflows('run', 'log?logOptions.container=main'), { headers });
  expect(await log.text()).toContain('"content":"done"');
});

test('without PostgreSQL a second replica refuses to start, and one that follows a crash does not', async () => {
  const installation = await Installation.forTest();
  const first = await installation.start({ config });
  await expect(installation.start({ config })).rejects.toThrow(/another replica is running.*persistence.postgresql/);
  await first.restart('SIGKILL');
  await first.own.submit(stepsWorkflow('run', [{ template: 'approval' }]));
  await first.own.waitFor('run', isRunning('approval-0'));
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
