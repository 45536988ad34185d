// The life of a release of the chart, under the RBAC that it ships.
import { expect, test } from 'vitest';
import { POLL_OPTIONS } from '@/testing/cluster/cluster';
import { ASSIGNED_IDS, archivedNames, ROLLOUT_TIMEOUT } from '@/testing/cluster/deployed';
import { headwayImage } from '@/testing/cluster/pod-setup';
import { Release } from '@/testing/cluster/release';
import { nodeCalled } from '@/testing/product/client';
import { manifest, script, shell, specOf } from '@/testing/product/manifests';

/** Argo's own ConfigMap, which names Argo's executor. */
const ARGO_SETTINGS = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'workflow-controller-configmap' },
  data: { executor: 'image: argoexec:v4\n', workflowDefaults: 'metadata:\n  labels: {team: data}\n' },
};

const NODE_ID = 'workflows.argoproj.io/node-id';

/** Each gate goes on until the test makes a file in its pod. */
const gate = (name) => shell(name, 'until [ -e /tmp/go ]; do sleep 0.2; done');
const steps = [[{ name: 'first', template: 'gate' }], [{ name: 'second', template: 'gate' }]];
const IN_FLIGHT = manifest('Workflow', { name: 'in-flight' }, specOf({ name: 'main', steps }, gate('gate')));

test('attach, take over, upgrade, uninstall and install again, with no run lost', { timeout: 900_000 }, async () => {
  const release = await Release.forTest();
  const values = {
    singleNamespace: true,
    existingConfigMap: ARGO_SETTINGS.metadata.name,
    podSecurityContext: { ...ASSIGNED_IDS, fsGroup: null },
  };
  await release.kubectl('create -f -', ARGO_SETTINGS);
  await release.restrict();
  // A server that started before its claim could be written would wait out a back-off.
  await release.apply({ ...values, mode: 'attach', replicas: 0 });
  await release.openClaim(ASSIGNED_IDS.runAsGroup);

  // Attach mode starts nothing, and keeps in its history a run that another controller ended.
  await release.apply({ ...values, mode: 'attach' });
  let api = await release.signIn();
  expect(await release.kubectl(`exec deployment/${release.name} -- id -u`)).toBe(`${ASSIGNED_IDS.runAsUser}\n`);
  const page = await (await api.fetch(`/workflows/${release.namespace}`)).text();
  expect((await api.fetch(/src="(\/_next\/[^"]+)"/.exec(page)[1])).status).toBe(200);
  const now = new Date().toISOString();
  const ended = script('of-argo', 'true', { labels: { 'workflows.argoproj.io/completed': 'true' } });
  await release.kubectl('create -f -', { ...ended, status: { phase: 'Succeeded', startedAt: now, finishedAt: now } });
  await expect.poll(() => archivedNames(api), POLL_OPTIONS).toEqual(['of-argo']);
  await api.delete('of-argo');
  expect(await release.kubectl('get leases -o name')).toBe('');
  expect(await release.logs()).not.toMatch(/forbidden|"level":"error"/i);

  await release.apply({ ...values, mode: 'cluster' });
  api = await release.signIn();
  expect(await archivedNames(api)).toEqual(['of-argo']);

  // The steps' own pods are not the subject here.
  await release.unrestrict();
  const running = async (name) => {
    const run = await api.waitFor('in-flight', (each) => nodeCalled(each, name)?.phase === 'Running');
    const { items } = JSON.parse(await release.kubectl('get pods -l workflows.argoproj.io/workflow -o json'));
    const pod = items.find((each) => each.metadata.annotations[NODE_ID] === nodeCalled(run, name).id);
    // The shim reports before the kubelet does, and only then can the pod be entered.
    await release.kubectl(`wait pod/${pod.metadata.name} --for=condition=Ready ${ROLLOUT_TIMEOUT}`);
    return pod;
  };
  // The container may end, and take `touch` with it, before kubectl hears that it worked.
  const letEnd = (pod) =>
    release.kubectl(`exec ${pod.metadata.name} -c main -- touch /tmp/go`).catch((error) => {
      if (error.code !== 137) throw error;
    });
  await api.submit(IN_FLIGHT);
  const first = await running('first');
  expect(first.spec.initContainers[0].image).toBe(await headwayImage('whole'));

  // A change of the config alone replaces the server, and the new one adopts the pod.
  const before = await release.rolledOut();
  await release.apply({ ...values, config: { parallelism: 5 } });
  expect(await release.rolledOut()).not.toEqual(before);
  api = await release.signIn();
  await letEnd(first);
  const second = await running('second');
  expect(await release.logs()).not.toMatch(/forbidden|"level":"error"/i);

  await release.uninstall();
  await release.kubectl(`wait --for=delete pods -l app.kubernetes.io/name=${release.name} ${ROLLOUT_TIMEOUT}`);
  expect(await release.kubectl('get deployments,roles,workflows,pvc -o name')).toBe(
    `workflow.argoproj.io/in-flight\npersistentvolumeclaim/${release.name}\n`,
  );
  // It ends with no server, and without its right to report.
  await letEnd(second);
  await release.kubectl(`wait pod/${second.metadata.name} --for=jsonpath={.status.phase}=Succeeded ${ROLLOUT_TIMEOUT}`);

  await release.apply(values);
  api = await release.signIn();
  const { status, metadata } = await api.waitFor('in-flight');
  expect([status.phase, metadata.labels.team]).toEqual(['Succeeded', 'data']);
  const pods = await release.kubectl('get pods -l workflows.argoproj.io/workflow -o jsonpath={.items[*].metadata.uid}');
  expect(new Set(pods.split(' '))).toEqual(new Set([first.metadata.uid, second.metadata.uid]));
  await expect.poll(() => archivedNames(api), POLL_OPTIONS).toEqual(['in-flight', 'of-argo']);
});
