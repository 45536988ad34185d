// What the chart renders. The cluster tests install it.
import yaml from 'js-yaml';
import { expect, test } from 'vitest';
import { parseConfig } from '@/controller/config/read';
import { helm } from '@/testing/cluster/deployed';

async function render(values, ...flags) {
  const args = ['template', 'headway', 'deploy/chart', '--namespace=argo', '--kube-version=1.34.0', '--values=-'];
  const objects = yaml.loadAll(await helm([...args, ...flags], values)).filter(Boolean);
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const pod = all('Deployment')[0].spec.template.spec;
  return { objects, all, pod, config: all('ConfigMap')[0].data['config.yaml'] };
}

const SSO = { issuer: 'https://accounts.example.com', secretName: 'sso' };

test.each(['cluster', 'attach'])('the config for %s mode is read with no warning', async (mode) => {
  const { config } = await render({
    mode,
    sso: SSO,
    ingress: { host: 'headway.example.com' },
    postgresql: { host: 'postgres', secretName: 'database' },
    config: { sso: { scopes: ['groups'] }, persistence: { archiveTTL: '90d' }, retention: { maxRuns: 2_000_000 } },
  });
  expect(parseConfig(config, 'config.yaml', mode)).toMatchObject({
    warnings: [],
    config: {
      server: { publicUrl: 'https://headway.example.com' },
      sso: { redirectUrl: 'https://headway.example.com/oauth2/callback', scopes: ['groups'] },
      persistence: { postgresql: { host: 'postgres', sslMode: 'verify-full' } },
      retention: { maxRuns: 2_000_000 },
    },
  });
});

test.each([
  [{ mode: 'local' }, /mode/],
  [{ replicaCount: 2 }, /replicaCount/],
  [{ ingress: { hosts: ['a'] } }, /hosts/],
  [{ replicas: 2 }, /more than one replica needs postgresql.host/],
  [{ mode: 'attach', replicas: 2, existingConfigMap: 'argo' }, /attach mode .* has one replica/],
  [{ postgresql: { host: 'postgres' } }, /needs postgresql.secretName/],
  [{ sso: SSO }, /needs sso.redirectUrl or ingress.host/],
  [{ tls: { secretName: 'a', selfSigned: true } }, /not both/],
  [{ singleNamespace: true, rbac: { stepAccounts: [{ name: 'a', namespace: 'b' }] } }, /only argo is looked after/],
])('refuses %j', (values, message) => expect(render(values)).rejects.toThrow(message));

test.each(['cluster', 'attach'])('%s mode can keep wholly to one namespace', async (mode) => {
  const values = { mode, singleNamespace: true, rbac: { clusterRole: false }, serviceMonitor: { enabled: true } };
  const { objects } = await render(values);
  expect(objects.filter(({ metadata }) => metadata.namespace !== 'argo')).toEqual([]);
});

test('steps are given their rights in each namespace that is named', async () => {
  const stepAccounts = [{ name: 'a' }, { name: 'b', namespace: 'team' }, { name: 'c', namespace: 'team' }];
  const { all } = await render({ rbac: { stepAccounts } });
  const bindings = all('RoleBinding').filter(({ roleRef }) => roleRef.name === 'headway-step');
  expect(bindings.map(({ metadata, subjects }) => [metadata.namespace, ...subjects.map(({ name }) => name)])).toEqual([
    ['argo', 'a'],
    ['team', 'b', 'c'],
  ]);
});

test.each([
  ['when asked', { platformAssignsIds: true }, []],
  ['on OpenShift', {}, ['--api-versions=security.openshift.io/v1']],
])('the ids are left to the platform %s', async (_, values, flags) => {
  const { pod } = await render(values, ...flags);
  expect(Object.keys(pod.securityContext)).toEqual(['fsGroupChangePolicy', 'runAsNonRoot', 'seccompProfile']);
});

test.each([
  [{ secretName: 'certificate' }, { serverName: 'headway.argo.svc' }],
  [{ selfSigned: true }, { insecureSkipVerify: true }],
])('with the TLS %j, all that calls the pod uses HTTPS', async (tls, tlsConfig) => {
  const { all, pod } = await render({ tls, ingress: { host: 'a.example.com' }, serviceMonitor: { enabled: true } });
  const { startupProbe, livenessProbe, readinessProbe } = pod.containers[0];
  for (const probe of [startupProbe, livenessProbe, readinessProbe]) expect(probe.httpGet.scheme).toBe('HTTPS');
  expect(all('Service')[0].spec.ports[0].appProtocol).toBe('https');
  expect(all('Ingress')[0].metadata.annotations['nginx.ingress.kubernetes.io/backend-protocol']).toBe('HTTPS');
  expect(all('ServiceMonitor')[0].spec.endpoints[0]).toMatchObject({ scheme: 'https', tlsConfig });
});

test("a user's additions reach the pod and its account", async () => {
  const extraEnv = [{ name: 'NO_PROXY', value: '.svc,10.0.0.0/8' }];
  const annotations = { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::123456789012:role/headway' };
  const extraVolumes = [{ name: 'ca', configMap: { name: 'ca' } }];
  const { all, pod } = await render({
    extraEnv,
    extraVolumes,
    extraArgs: ['--log-level=debug'],
    priorityClassName: 'high',
    serviceAccount: { annotations },
  });
  expect([pod.containers[0].env, pod.containers[0].args.at(-1)]).toEqual([extraEnv, '--log-level=debug']);
  expect([pod.volumes.at(-1), pod.priorityClassName]).toEqual([extraVolumes[0], 'high']);
  expect(all('ServiceAccount')[0].metadata.annotations).toEqual(annotations);
});

test('with no cluster to ask, no CRD is rendered', async () => {
  expect((await render({})).all('CustomResourceDefinition')).toEqual([]);
});
