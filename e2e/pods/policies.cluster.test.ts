// Pods as real clusters treat them: under Pod Security, with other users, limits and injected sidecars.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { kubectl, testCluster } from '@/testing/cluster/cluster';
import { Rig } from '@/testing/cluster/pod-rig';
import { canServeBucket, podConfig, runsPods, serveBucket } from '@/testing/cluster/pod-setup';
import { until } from '@/testing/product/until';
import { shell } from '@/testing/runners/pod';

/** With `admit`, pods pass through it on their way to the API server, as through a webhook. */
async function openRig({ onTestFinished }, { admit = (pod) => pod, executor, bucket: hasBucket } = {}) {
  const real = await testCluster();
  const request = (call) => real.request(call.body?.kind === 'Pod' ? { ...call, body: admit(call.body) } : call);
  const rig = await Rig.open({ client: Object.assign(Object.create(real), { request }) });
  const bucket = hasBucket && (await serveBucket(rig.namespace));
  onTestFinished(() => rig.close().finally(() => bucket?.stop()));
  await rig.restart({
    artifactRepository: bucket?.repository,
    executor: { ...(await podConfig()).executor, ...executor },
  });
  return Object.assign(rig, { bucket });
}

const allContainers = ({ initContainers = [], containers }) => [...initContainers, ...containers];

/** What OpenShift does. */
function assignUser(pod) {
  const named = [pod.spec, ...allContainers(pod.spec)].find(
    ({ securityContext }) => securityContext?.runAsUser !== undefined,
  );
  if (named) throw new Error('unable to validate against any security context constraint');
  return { ...pod, spec: { ...pod.spec, securityContext: { ...pod.spec.securityContext, runAsUser: 1_000_680_000 } } };
}

describe.runIf(canServeBucket).concurrent('artifacts and resources', () => {
  test.for([
    ['the manifest', { runAsUser: 9 }, undefined],
    ['the platform', {}, assignUser],
  ])('are handled under `restricted`, with a uid from %s', async ([, user, admit], context) => {
    const rig = await openRig(context, { admit, bucket: true });
    await kubectl(['label', 'namespace', rig.namespace, 'pod-security.kubernetes.io/enforce=restricted']);
    const securityContext = { runAsNonRoot: true, ...user, seccompProfile: { type: 'RuntimeDefault' } };
    const container = { securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } } };
    const inputs = { artifacts: [{ name: 'in', path: '/in', raw: { data: 'x' } }] };
    const outputs = {
      artifacts: [{ name: 'out', path: '/tmp/out', artifactGC: { strategy: 'OnWorkflowCompletion' } }],
    };
    const step = await rig.start(
      shell('umask 077; cat /in >/tmp/out', {
        securityContext,
        container,
        inputs,
        outputs,
        automountServiceAccountToken: false,
      }),
    );
    const reports = await Promise.all([
      rig.end(step),
      rig.run({ resource: { action: 'get', flags: ['configmaps'] } }),
      rig.run(shell('true')),
    ]);
    context
      .expect(reports)
      .toMatchObject([
        { phase: 'Succeeded' },
        { phase: 'Succeeded' },
        { phase: 'Error', message: context.expect.stringContaining('violates PodSecurity') },
      ]);

    const made = reports[0].outputs;
    await rig.finish(step, 'Succeeded', [
      { id: 'a', name: 'a', type: 'Pod', parentId: '', phase: 'Succeeded', outputs: made },
    ]);
    const [job] = JSON.parse(await kubectl(['-n', rig.namespace, 'get', 'jobs', '-o', 'json'])).items;
    context.expect(job.spec.template.spec.containers[0].securityContext.runAsUser).toBe(admit ? undefined : 65532);
    if (!admit)
      await until('the Job to delete it', () => !existsSync(join(rig.bucket.folder, made.artifacts[0].s3.key)));
  });

  test('private files pass between a step that is root and a helper that is not', async (context) => {
    const rig = await openRig(context, { bucket: true, executor: { securityContext: { runAsUser: 65532 } } });
    const volumes = [{ name: 'work', hostPath: { path: `/tmp/${rig.namespace}`, type: 'DirectoryOrCreate' } }];
    const on = (script, io) =>
      shell(script, { ...io, volumes, container: { volumeMounts: [{ name: 'work', mountPath: '/work' }] } });
    const artifacts = [
      { name: 'tree', path: '/tmp/tree' },
      { name: 'file', path: '/work/file', archive: { zip: {} } },
    ];
    const made = await rig.run(
      on('umask 077; mkdir /tmp/tree; echo a >/tmp/tree/a; echo b >/work/file', { outputs: { artifacts } }),
    );
    context.expect(made).toMatchObject({ phase: 'Succeeded' });
    const [tree, file] = made.outputs.artifacts;
    const inputs = {
      artifacts: [
        { ...tree, path: '/in/tree' },
        { ...file, path: '/in/file' },
      ],
    };
    const paths = '/in/tree/a /in/file';
    const used = await rig.run(on(`stat -c '%a %u' /in/tree ${paths}; cat ${paths}`, { inputs }), {
      captureResult: true,
    });
    context.expect(used.outputs.result).toBe('700 0\n600 0\n600 0\na\nb');
    const pod = await rig.pod(used);
    context.expect(allContainers(pod.spec).map(({ securityContext }) => securityContext?.runAsUser)).not.toContain(0);
  });

  test.for([
    {
      user: 'root, where the cluster admits that',
      volume: { hostPath: { path: '/tmp/closed', type: 'DirectoryOrCreate' } },
      owner: '0',
    },
    { user: 'the assigned user, where it does not', admit: assignUser, volume: { emptyDir: {} }, owner: '1000680000' },
  ])('an input on a volume is loaded as $user', async ({ admit, volume, owner }, context) => {
    const rig = await openRig(context, { admit });
    const inputs = { artifacts: [{ name: 'in', path: `/work/${rig.namespace}`, raw: { data: 'x' } }] };
    const container = { volumeMounts: [{ name: 'work', mountPath: '/work' }] };
    const step = shell(`stat -c %u /work/${rig.namespace}`, {
      inputs,
      container,
      volumes: [{ name: 'work', ...volume }],
    });
    const report = await rig.run(step, { captureResult: true });
    const [init] = (await rig.pod(report)).spec.initContainers;
    context.expect([report.outputs.result, init.securityContext.runAsUser]).toEqual([owner, admit ? undefined : 0]);
  });

  test('the helper moves 300 MB both ways within 128Mi', { timeout: 300_000 }, async (context) => {
    const rig = await openRig(context, { bucket: true, executor: { resources: { limits: { memory: '128Mi' } } } });
    const outputs = { artifacts: [{ name: 'big', path: '/tmp/big', archive: { tar: { compressionLevel: 0 } } }] };
    const made = await rig.run(shell('head -c 300000000 /dev/zero >/tmp/big', { outputs }));
    context.expect(made).toMatchObject({ phase: 'Succeeded' });
    const used = await rig.run(shell('wc -c </tmp/big', { inputs: { artifacts: made.outputs.artifacts } }), {
      captureResult: true,
    });
    context.expect(used).toMatchObject({ phase: 'Succeeded', outputs: { result: '300000000' } });
  });
});

describe.runIf(runsPods).concurrent('an injected sidecar', () => {
  test.for([
    [
      'ends by its kill command',
      'until [ -e /tmp/quit-15 ]; do sleep 0.1; done',
      '["touch", "/tmp/quit-%d"]',
      'Succeeded',
    ],
    ['gets SIGTERM if it has none', 'trap "exit 0" TERM; sleep 600 & wait', undefined, 'Succeeded'],
    ['is ended by the kubelet if it takes no notice', 'sleep 600', '["true"]', 'Failed'],
  ])('%s', async ([, script, command, podPhase], context) => {
    const mesh = { name: 'mesh', image: 'busybox', command: ['sh', '-c', script] };
    const admit = ({ spec, ...pod }) => ({
      ...pod,
      spec: {
        ...spec,
        terminationGracePeriodSeconds: podPhase === 'Failed' ? 1 : 100,
        containers: [...spec.containers, mesh],
      },
    });
    const rig = await openRig(context, { admit });
    const annotations = command && { 'workflows.argoproj.io/kill-cmd-mesh': command };
    const report = await rig.run(shell('true', { metadata: { annotations } }));
    context.expect(report.phase).toBe('Succeeded');
    await rig.runner.release(report.attempt);
    const phase = await until('the pod to end', async () =>
      /Succeeded|Failed/.exec((await rig.pod(report)).status.phase),
    );
    context.expect(phase[0]).toBe(podPhase);
  });
});
