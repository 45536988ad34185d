// Headway as pods, from deploy/ and under its RBAC.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEPLOY_DIR, freshNamespace, kubectl, POLL_OPTIONS } from '@/testing/cluster/cluster';
import { headwayImage } from '@/testing/cluster/pod-setup';
import { stepsWorkflow } from '@/testing/cluster/workflows';
import { Program } from '@/testing/product/cli';
import { Client, nodeCalled } from '@/testing/product/client';

/** Moves the base to a namespace of its own, which is then all that it looks after. */
async function deploy(mode, namespace) {
  const image = await headwayImage('whole');
  const folder = await mkdtemp(join(tmpdir(), 'headway-deploy-'));
  const config = JSON.stringify({ namespace, executor: { image } });
  const overlay = {
    namespace,
    nameSuffix: `-${namespace}`,
    resources: [relative(folder, DEPLOY_DIR + mode)],
    images: [{ name: 'headway', newName: image.split(':')[0], newTag: image.split(':')[1] }],
    configMapGenerator: [{ name: 'headway', behavior: 'replace', literals: [`config.yaml=${config}`] }],
  };
  await writeFile(join(folder, 'kustomization.yaml'), JSON.stringify(overlay));
  const manifests = await kubectl(['kustomize', folder]);
  await rm(folder, { recursive: true });
  onTestFinished(() => kubectl(['delete', '--wait=false', '-f', '-'], manifests));
  await kubectl(['label', 'namespace', namespace, 'pod-security.kubernetes.io/warn=restricted']);
  await kubectl(['apply', '--warnings-as-errors', '-f', '-'], manifests);
  await openClaim(namespace);
  await kubectl(['-n', namespace, 'rollout', 'status', 'deployment', '--timeout=240s']);
}

/** Kubernetes applies `fsGroup` to no hostPath volume, which is all that a test cluster may have. */
function openClaim(namespace) {
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: `headway-${namespace}` } }];
  const volumeMounts = [{ name: 'data', mountPath: '/data' }];
  const containers = [
    {
      name: 'main',
      image: 'busybox',
      imagePullPolicy: 'IfNotPresent',
      command: ['chmod', '777', '/data'],
      volumeMounts,
    },
  ];
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'open-claim' },
    spec: { restartPolicy: 'Never', containers, volumes },
  };
  return kubectl(['-n', namespace, 'create', '-f', '-'], JSON.stringify(pod));
}

/** As a person with a Kubernetes token, who may do anything in the namespace. */
async function signIn(namespace) {
  const inside = (line) => kubectl(['-n', namespace, ...line.split(' ')]);
  await inside('create serviceaccount person');
  await inside(`create rolebinding person --clusterrole=cluster-admin --serviceaccount=${namespace}:person`);
  return new Client(await forwardPort(namespace), (await inside('create token person')).trim(), namespace);
}

async function forwardPort(namespace) {
  const forward = new Program('kubectl', ['-n', namespace, 'port-forward', `service/headway-${namespace}`, ':2746']);
  onTestFinished(() => void forward.child.kill());
  return `http://127.0.0.1:${(await forward.printed(/127\.0\.0\.1:(\d+)/))[1]}`;
}

const ownLogs = (namespace) => kubectl(['-n', namespace, 'logs', '--tail=-1', '-l', 'app.kubernetes.io/name=headway']);

test('deploy/cluster runs a workflow and serves its log', { timeout: 600_000 }, async () => {
  const namespace = await freshNamespace();
  await deploy('cluster', namespace);
  const api = await signIn(namespace);
  await kubectl(['-n', namespace, 'create', 'configmap', 'limits', '--from-literal=size=1']);
  const synchronization = { semaphores: [{ configMapKeyRef: { name: 'limits', key: 'size' } }] };
  await api.submit(
    stepsWorkflow('run', [{ template: 'quick' }], { synchronization, podDisruptionBudget: { minAvailable: 1 } }),
  );
  expect((await api.waitFor('run')).status.phase).toBe('Succeeded');
  expect(await (await api.fetch(api.workflows('run', 'log?logOptions.container=main'))).text()).toContain('done');
  await api.act('run', 'retry', { restartSuccessful: true, nodeFieldSelector: 'templateName=quick' });
  expect(nodeCalled(await api.waitFor('run'), 'quick-0').phase).toBe('Succeeded');
  await api.delete('run');
  await expect
    .poll(() => kubectl(['-n', namespace, 'get', 'workflowtaskresults,pdb', '-o', 'name']), POLL_OPTIONS)
    .toBe('');
  expect(await ownLogs(namespace)).not.toMatch(/forbidden|token=/i);
  const account = `--as=system:serviceaccount:${namespace}:headway-${namespace}`;
  expect(await kubectl(['auth', 'can-i', 'create', 'subjectaccessreviews', '-A', account])).toBe('yes\n');

  await kubectl(['-n', namespace, 'rollout', 'restart', 'deployment']);
  await kubectl(['-n', namespace, 'rollout', 'status', 'deployment', '--timeout=240s']);
  const afterwards = new Client(await forwardPort(namespace), api.token, namespace);
  const { items } = await afterwards.call('GET', `/api/v1/archived-workflows?namespace=${namespace}`);
  expect(items.map(({ metadata }) => metadata.name)).toEqual(['run']);
});

test('deploy/attach edits workflows, and starts nothing', { timeout: 600_000 }, async () => {
  const namespace = await freshNamespace();
  await deploy('attach', namespace);
  const api = await signIn(namespace);
  await api.submit(stepsWorkflow('run', [{ template: 'quick' }]));
  await api.act('run', 'terminate');
  const stored = JSON.parse(await kubectl(['-n', namespace, 'get', 'wf', 'run', '-o', 'json']));
  expect([stored.spec.shutdown, stored.status]).toEqual(['Terminate', undefined]);
  expect(await kubectl(['-n', namespace, 'get', 'leases', '-o', 'name'])).toBe('');
  expect(await ownLogs(namespace)).not.toMatch(/forbidden/i);
});
