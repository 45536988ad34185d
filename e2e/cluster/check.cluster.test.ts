import { expect, onTestFinished, test } from 'vitest';
import { createNamespace, deleteNamespace, kubectl } from '@/testing/cluster/cluster';
import { grantStepRights } from '@/testing/cluster/pod-setup';
import { headway } from '@/testing/product/cli';

const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });
const template = (name, more, spec) =>
  object('argoproj.io/v1alpha1', 'WorkflowTemplate', name, {
    spec: { entrypoint: 'main', templates: [{ name: 'main', container: { image: 'busybox' }, ...more }], ...spec },
  });

async function check(env, data, objects, ...flags) {
  const namespace = await createNamespace();
  onTestFinished(() => deleteNamespace(namespace));
  await grantStepRights(namespace);
  const labels = { app: 'argo' };
  const containers = [
    { name: 'c', image: 'workflow-controller:v4', args: ['--configmap', 'settings', '--namespaced'], env },
  ];
  const spec = {
    replicas: 0,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers } },
  };
  const items = [
    object('apps/v1', 'Deployment', 'argo', { spec }),
    object('v1', 'ConfigMap', 'settings', { data: data(namespace) }),
    ...objects,
  ];
  await kubectl(['-n', namespace, 'apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const versions = () =>
    kubectl([
      '-n',
      namespace,
      'get',
      'workflowtemplates,configmaps',
      '-o',
      'jsonpath={.items[*].metadata.resourceVersion}',
    ]);
  const before = await versions();
  const { code, stdout, stderr } = await headway(['check', '-n', namespace, ...flags]);
  expect([stderr, await versions()]).toEqual(['', before]);
  const lines = stdout.replaceAll(namespace, 'ns').trim().split('\n');
  return { code, lines: lines.filter((line) => !line.startsWith('ClusterWorkflowTemplate')) };
}

test('a cluster on which all would work passes', async () => {
  expect(await check([], (namespace) => ({ namespace, parallelism: '3' }), [template('good')])).toEqual({
    code: 0,
    lines: [expect.stringMatching(/^Checked the config, the rights and \d+ objects?: /)],
  });
});

test('what would not work is named: in the config, the controller, templates and rights', async () => {
  const objects = [
    template('hadoop', { inputs: { artifacts: [{ name: 'a', path: '/a', hdfs: { path: '/a' } }] } }),
    template('unprivileged', {}, { serviceAccountName: 'plain' }),
    object('v1', 'ServiceAccount', 'plain'),
    object('v1', 'ConfigMap', 'artifact-repositories', { data: { old: 'hdfs: {}' } }),
  ];
  const env = [{ name: 'LEADER_ELECTION_DISABLE', value: 'true' }];
  const { code, lines } = await check(
    env,
    () => ({ kubeConfig: 'secretName: s' }),
    objects,
    '--service-account',
    'plain',
  );
  expect(code).toBe(1);
  expect(lines).toEqual(
    [
      /^Deployment ns\/argo: warning: LEADER_ELECTION_DISABLE is set: /,
      /^ConfigMap ns\/settings: error: kubeConfig: /,
      /^Deployment ns\/argo: warning: .*"namespace: ns"/,
      /^WorkflowTemplate ns\/hadoop: error: .*HDFS/,
      /^ConfigMap ns\/artifact-repositories: error: old: hdfs /,
      /^ServiceAccount ns\/plain: warning: it may not create workflowtaskresults/,
      /^ServiceAccount ns\/plain: error: it may not .*create pods/,
      /^ServiceAccount ns\/plain: error: it may not .*update leases/,
      /^Checked /,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});
