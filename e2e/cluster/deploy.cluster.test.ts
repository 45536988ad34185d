// Headway as pods, from deploy/ and under its RBAC.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEPLOY_DIR, freshNamespace, kubectl, POLL_OPTIONS } from '@/testing/cluster/cluster';
import { archivedNames, Deployed } from '@/testing/cluster/deployed';
import { headwayImage } from '@/testing/cluster/pod-setup';
import { stepsWorkflow } from '@/testing/cluster/workflows';
import { nodeCalled } from '@/testing/product/client';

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
  const server = new Deployed(namespace, `headway-${namespace}`);
  await server.openClaim(65532);
  return server;
}

test('deploy/cluster runs a workflow and serves its log', { timeout: 600_000 }, async () => {
  const namespace = await freshNamespace();
  const server = await deploy('cluster', namespace);
  const api = await server.signIn();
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
  expect(await server.logs()).not.toMatch(/forbidden|token=/i);
  const account = `--as=system:serviceaccount:${namespace}:headway-${namespace}`;
  expect(await kubectl(['auth', 'can-i', 'create', 'subjectaccessreviews', '-A', account])).toBe('yes\n');

  await server.kubectl('rollout restart deployment');
  expect(await archivedNames(await server.signIn())).toEqual(['run']);
});

test('deploy/attach edits workflows, and starts nothing', { timeout: 600_000 }, async () => {
  const namespace = await freshNamespace();
  const server = await deploy('attach', namespace);
  const api = await server.signIn();
  await api.submit(stepsWorkflow('run', [{ template: 'quick' }]));
  await api.act('run', 'terminate');
  const stored = JSON.parse(await kubectl(['-n', namespace, 'get', 'wf', 'run', '-o', 'json']));
  expect([stored.spec.shutdown, stored.status]).toEqual(['Terminate', undefined]);
  expect(await kubectl(['-n', namespace, 'get', 'leases', '-o', 'name'])).toBe('');
  expect(await server.logs()).not.toMatch(/forbidden/i);
});
