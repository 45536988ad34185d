// The unit tests have the cases. This one shows that the clouds' SDKs still work once they are bundled.
import { expect, onTestFinished, test } from 'vitest';
import { POD } from '@/controller/adapters/kubernetes/pod-kinds';
import { POLL_OPTIONS, testCluster } from '@/testing/cluster/cluster';
import { Installation } from '@/testing/cluster/replicas';
import { ACR, ECR, GAR, OTHER, startCloudRegistries } from '@/testing/product/cloud-registries';
import { manifest } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

test("a pod gets the entrypoint of a cloud's private image, and a step whose image stays closed says what to do", async () => {
  const { env, close } = await startCloudRegistries();
  onTestFinished(close);
  const { namespace } = await Installation.forTest();
  // No node takes these pods, so none tries to pull their images.
  const workflowDefaults = { spec: { nodeSelector: { 'headway.dev/absent': 'true' } } };
  const config = { namespace, executor: { image: 'absent' }, workflowDefaults };
  const server = await startServer({ args: ['--mode', 'cluster'], config, env });
  onTestFinished(() => server.stop());
  const api = server.api.in(namespace);
  for (const [name, host] of Object.entries({ ecr: ECR, gar: GAR, acr: ACR, other: OTHER })) {
    const templates = [{ name: 'main', container: { image: `${host}/tool:1` } }];
    await api.submit(manifest('Workflow', { name }, { entrypoint: 'main', templates }));
  }

  const kube = await testCluster();
  const lastWords = async () => {
    const { items } = await kube.list(POD, { namespace });
    const mains = items.map(({ spec }) => spec.containers.find(({ name }) => name === 'main'));
    return mains.map(({ command, args = [] }) => [...command, ...args].at(-1));
  };
  await expect.poll(lastWords, POLL_OPTIONS).toEqual(['/tool', '/tool', '/tool']);
  expect((await api.waitFor('other')).status.message).toMatch(/answered 401.*a command.*images setting/);
  expect(server.program.stderr).not.toMatch(/from-(kubelet|sts|ecr|google|entra)/);
});
