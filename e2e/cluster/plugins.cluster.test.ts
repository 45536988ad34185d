import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { POLL_OPTIONS } from '@/testing/cluster/cluster';
import { canServeBucket, runsPods, serveBucket } from '@/testing/cluster/pod-setup';
import { Installation } from '@/testing/cluster/replicas';
import { nodeCalled, nodesOf } from '@/testing/product/client';

const containerOf = (origin) => ({
  name: 'test-plugin',
  image: 'python:alpine3.23',
  command: ['python', '-c', readFileSync('testing/cluster/plugin.py', 'utf8')],
  env: [{ name: 'ORIGIN', value: origin }],
  ports: [{ containerPort: 4355 }],
  resources: { requests: { memory: '16Mi' }, limits: { memory: '64Mi' } },
  securityContext: { runAsUser: 1000, allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
});

const workflowOf = (name, template, more = {}) => ({
  metadata: { name },
  spec: { entrypoint: 'main', ...more, templates: [{ name: 'main', ...template }, ...(more.templates ?? [])] },
});

describe.runIf(runsPods)('plugin steps, under Pod Security restricted', () => {
  let installation;
  let replica;
  beforeAll(async () => {
    installation = await Installation.create();
    await installation.kubectl([
      'label',
      'ns',
      installation.namespace,
      'pod-security.kubernetes.io/enforce=restricted',
    ]);
    await installation.kubectl(['create', '-f', '-'], {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'test-executor-plugin', labels: { 'workflows.argoproj.io/configmap-type': 'ExecutorPlugin' } },
      data: { 'sidecar.container': JSON.stringify(containerOf('ConfigMap')) },
    });
    const executorPlugins = { fromConfigMaps: true, fromWorkflows: true };
    replica = await installation.start({ config: { executorPlugins, leaderElection: { leaseSeconds: 4 } } });
  });
  afterAll(() => installation?.remove());

  const submit = (name, ...rest) => replica.own.submit(workflowOf(name, ...rest));
  const finish = (name, ...rest) => submit(name, ...rest).then(() => replica.own.waitFor(name));
  const saying = (name, text) => replica.own.waitFor(name, (run) => nodeCalled(run, name)?.message?.includes(text));
  const logOf = async (name, container) =>
    (await replica.own.fetch(`${replica.own.workflows(name, 'log')}?logOptions.container=${container}`)).text();
  const podPhase = (name) => () =>
    installation.kubectl([
      'get',
      'pods',
      `-lworkflows.argoproj.io/workflow=${name}`,
      '-ojsonpath={.items[*].status.phase}',
    ]);

  test.concurrent('one that dies is restarted, sees only its token, and its pod ends', async ({ expect }) => {
    const run = await finish('dies', { plugin: { test: { dieOnce: true, echo: '$(HOME) {{workflow.name}}' } } });
    const { type, phase, message, outputs } = nodeCalled(run, 'dies');
    expect([type, phase, message]).toEqual(['Plugin', 'Succeeded', 'done']);
    expect(outputs.parameters).toEqual([{ name: 'echo', value: '$(HOME) dies' }]);
    expect(JSON.parse(outputs.result)).toEqual({ origin: 'ConfigMap', calls: 1, files: ['token'], hasAccount: false });
    await expect.poll(podPhase('dies'), POLL_OPTIONS).toBe('Succeeded');
    expect(await logOf('dies', 'test-plugin')).toContain('call 1');
  });

  test.concurrent('one that hangs is a wait, which a terminate ends', async ({ expect }) => {
    await submit('hangs', { plugin: { test: { hang: true } } });
    const why = async () => (await replica.cli(['why', 'hangs', '-n', installation.namespace])).stdout;
    await saying('hangs', 'test');
    expect(await why()).toContain('for a plugin to answer: test');
    await replica.own.act('hangs', 'terminate');
    expect((await replica.own.waitFor('hangs')).status.phase).toBe('Failed');
    await expect.poll(podPhase('hangs'), POLL_OPTIONS).toBe('Failed');
  });

  test.concurrent("a workflow's own plugin takes the ConfigMaps' place, and a failure is retried", async ({
    expect,
  }) => {
    await installation.kubectl(['create', 'serviceaccount', 'own-executor-plugin']);
    const secret = ['own-executor-plugin.service-account-token', '--from-literal=token=t'];
    await installation.kubectl(['create', 'secret', 'generic', ...secret]);
    const sidecar = { container: containerOf('spec'), automountServiceAccountToken: true };
    const phase = '{{= retries == "0" ? "Failed" : "Succeeded" }}';
    const run = await finish(
      'own',
      { plugin: { test: { phase } }, retryStrategy: { limit: 1 } },
      { executorPlugins: [{ metadata: { name: 'own' }, spec: { sidecar } }] },
    );
    expect(['own(0)', 'own(1)'].map((name) => nodeCalled(run, name).phase)).toEqual(['Failed', 'Succeeded']);
    expect(JSON.parse(nodeCalled(run, 'own(1)').outputs.result)).toMatchObject({ origin: 'spec', hasAccount: true });
  });

  test('a requeue goes on in the same pod while the controller restarts', async ({ expect }) => {
    await submit('slow', { plugin: { test: { calls: 6 } } });
    await saying('slow', 'test says: under way');
    await replica.restart('SIGKILL');
    const { phase, outputs } = nodeCalled(await replica.own.waitFor('slow'), 'slow');
    expect([phase, JSON.parse(outputs.result).calls]).toEqual(['Succeeded', 6]);
    expect(await logOf('slow', 'main')).toContain('Waiting for its plugin to finish: test says: under way');
  });
});

test.runIf(canServeBucket)(
  'a data step lists the repository from its pod, for a loop',
  async ({ expect, onTestFinished }) => {
    const installation = await Installation.forTest();
    const bucket = await serveBucket(installation.namespace);
    onTestFinished(() => bucket.stop());
    mkdirSync(join(bucket.folder, 'in'));
    for (const name of ['a.pdf', 'b.txt']) writeFileSync(join(bucket.folder, 'in', name), name);
    const { own } = await installation.start({ config: { artifactRepository: bucket.repository } });
    const data = (s3) => ({
      source: { artifactPaths: { s3 } },
      transformation: [{ expression: 'filter(data, {# endsWith "pdf"})' }],
    });
    const steps = [
      [
        { name: 'list', inline: { data: data({ bucket: 'artifacts' }) } },
        { name: 'missing', inline: { data: data({ key: 'none' }) }, continueOn: { failed: true } },
      ],
      [{ name: 'each', withParam: '{{steps.list.outputs.result}}', inline: { suspend: { duration: '0' } } }],
    ];
    await own.submit(workflowOf('listing', { steps }));
    const run = await own.waitFor('listing');
    expect(nodeCalled(run, 'list')).toMatchObject({ type: 'Pod', outputs: { result: '["in/a.pdf"]', exitCode: '0' } });
    expect(nodeCalled(run, 'missing').message).toContain('there is nothing at s3://artifacts/none');
    expect(nodesOf(run).map(({ displayName }) => displayName)).toContain('each(0:in/a.pdf)');
    expect(run.status.phase).toBe('Succeeded');
  },
);
