import { describe, expect, test } from 'vitest';
import { podOf, shell, stepOf } from '@/testing/runners/pod';
import { JOB_VARIABLE } from '../helper/job';
import { fromVariables, SHIM_VARIABLE, toVariables } from '../shim-protocol';

const S3 = { endpoint: 'store:9000', bucket: 'b', accessKeySecret: { name: 'keys', key: 'id' } };
const WITH_S3 = { artifactRepository: { s3: S3 } };

const names = (list) => (list ?? []).map(({ name }) => name);
const container = ({ spec }, name) => [...spec.initContainers, ...spec.containers].find((each) => each.name === name);
const environment = (env) => Object.fromEntries(env.map(({ name, value }) => [name, value]));
const shimSpec = (pod, name = 'main') => fromVariables(SHIM_VARIABLE, environment(container(pod, name).env));
const job = (pod, name) => fromVariables(JOB_VARIABLE, environment(container(pod, name).env));
const mountPaths = (pod, name) => container(pod, name).volumeMounts.map(({ mountPath }) => mountPath);

describe('a plain step', () => {
  test("has Argo's name, labels and owner, our epoch and a finalizer", () => {
    const workflow = { podMetadata: { labels: { team: 'wf', 'workflows.argoproj.io/completed': 'true' } } };
    const template = shell('true', { metadata: { labels: { team: 'own' }, annotations: { note: 'x' } } });
    const { metadata } = podOf(stepOf(template, { workflow, epoch: 2, inExitHandler: true }), { instanceID: 'one' });
    expect(metadata).toMatchObject({
      name: 'wf-pod-a',
      annotations: { note: 'x', 'workflows.argoproj.io/node-id': 'wf-a', 'workflows.argoproj.io/node-name': 'wf.a' },
      ownerReferences: [
        { apiVersion: 'argoproj.io/v1alpha1', kind: 'Workflow', name: 'wf', uid: 'run-1', controller: true },
      ],
      finalizers: ['headway.dev/result'],
    });
    expect(metadata.labels).toEqual({
      team: 'own',
      'workflows.argoproj.io/workflow': 'wf',
      'workflows.argoproj.io/completed': 'false',
      'workflows.argoproj.io/on-exit': 'true',
      'workflows.argoproj.io/controller-instanceid': 'one',
      'headway.dev/run-uid': 'run-1',
      'headway.dev/epoch': '2',
    });
  });

  test('can be owned by another kind', () => {
    const owner = { apiVersion: 'flyte.org/v1', kind: 'TaskAction' };
    const pod = podOf(stepOf(shell('true'), { owner }));
    expect([pod.metadata, shimSpec(pod).report.metadata]).toMatchObject([
      { ownerReferences: [owner] },
      { ownerReferences: [owner] },
    ]);
  });

  test('is one init container and main, which reports for itself', () => {
    const pod = podOf(stepOf(shell('true')));
    expect([names(pod.spec.initContainers), names(pod.spec.containers)]).toEqual([['init'], ['main']]);
    expect(container(pod, 'main').command).toEqual(['/var/run/argo/shim', 'run', 'sh', '-c', 'true']);
    expect(shimSpec(pod).report.containers).toEqual(['main']);
  });

  test('needs no init container where images can be mounted', () => {
    const pod = podOf(stepOf(shell('true')), { initlessPod: { enabled: true }, executor: { image: 'ours:1' } });
    expect(pod.spec.initContainers).toEqual([]);
    expect(pod.spec.volumes).toContainEqual({ name: 'headway-image', image: { reference: 'ours:1' } });
    expect(container(pod, 'main').command[0]).toBe('/var/run/headway/usr/local/bin/headway-shim');
  });
});

describe('settings', () => {
  test("a template's win over its workflow's, and host aliases add up", () => {
    const workflow = {
      serviceAccountName: 'wf',
      nodeSelector: { a: 'wf' },
      tolerations: [{ key: 'wf' }],
      hostAliases: [{ ip: '10.0.0.1' }],
      podPriorityClassName: 'wf',
      dnsPolicy: 'None',
    };
    const own = { serviceAccountName: 'own', nodeSelector: {}, hostAliases: [{ ip: '10.0.0.2' }] };
    expect(podOf(stepOf(shell('true', { ...own, activeDeadlineSeconds: '9' }), { workflow })).spec).toMatchObject({
      nodeSelector: { a: 'wf' },
      tolerations: [{ key: 'wf' }],
      dnsPolicy: 'None',
      priorityClassName: 'wf',
      serviceAccountName: 'own',
      hostAliases: [{ ip: '10.0.0.1' }, { ip: '10.0.0.2' }],
      activeDeadlineSeconds: 9,
    });
  });

  test('mainContainer gives defaults, then come the patches of the workflow and of the template', () => {
    const patch = (cpu) => `containers: [{name: main, resources: {limits: {cpu: ${cpu}}}}]`;
    const workflow = { podSpecPatch: `${patch(2)}\nhostname: patched` };
    const mainContainer = { resources: { limits: { cpu: 1, memory: '1Gi' } }, image: 'overruled' };
    const pod = podOf(stepOf(shell('true', { podSpecPatch: patch(3) }), { workflow }), { mainContainer });
    expect(pod.spec.hostname).toBe('patched');
    expect(container(pod, 'main')).toMatchObject({
      image: 'busybox',
      resources: { limits: { cpu: 3, memory: '1Gi' } },
    });
  });

  test("a patch's scalars are read as kubectl reads them", () => {
    const podSpecPatch = 'hostNetwork: yes\nhostname: 2024-01-02\nsecurityContext: {fsGroup: 010}';
    expect(podOf(stepOf(shell('true', { podSpecPatch }))).spec).toMatchObject({
      hostNetwork: true,
      hostname: '2024-01-02',
      securityContext: { fsGroup: 8 },
    });
  });

  test('a patch may name a wait container that the pod does not need, and may change the command', () => {
    const podSpecPatch = 'containers: [{name: wait, resources: {}}, {name: main, command: [patched]}]';
    const pod = podOf(stepOf(shell('true', { podSpecPatch })));
    expect(pod.spec.containers.map(({ command }) => command)).toEqual([['/var/run/argo/shim', 'run', 'patched']]);
  });

  test.each([
    [{ podSpecPatch: '{' }, 'podSpecPatch cannot be applied'],
    [{ podSpecPatch: 'containers: 3' }, 'must be lists of maps'],
    [{ container: { volumeMounts: [{ name: 'nope', mountPath: '/x' }] } }, "volume 'nope' not found"],
    [{ sidecars: [{ name: 'wait', image: 'x' }] }, 'cannot be named "wait"'],
    [{ outputs: { artifacts: [{ name: 'out', path: '/x' }] } }, 'no artifactRepository'],
  ])('%j is refused', (more, message) => {
    expect(() => podOf(stepOf(shell('true', more)))).toThrow(message);
  });

  test('hosts to avoid are ruled out in every term', () => {
    const required = 'requiredDuringSchedulingIgnoredDuringExecution';
    const terms = [{ matchExpressions: [{ key: 'a' }] }, { matchExpressions: [{ key: 'b' }] }];
    const affinity = { nodeAffinity: { [required]: { nodeSelectorTerms: terms } } };
    const { spec } = podOf(stepOf(shell('true', { affinity }), { avoidHosts: ['bad'] }));
    const matchFields = [{ key: 'metadata.name', operator: 'NotIn', values: ['bad'] }];
    expect(spec.affinity.nodeAffinity[required].nodeSelectorTerms).toEqual(
      terms.map((term) => ({ ...term, matchFields })),
    );
  });

  test("only the workflow's volumes and claims that are mounted join the pod", () => {
    const workflow = {
      volumes: [
        { name: 'used', emptyDir: {} },
        { name: 'unused', emptyDir: {} },
      ],
      volumeClaimTemplates: [{ metadata: { name: 'work' } }],
    };
    const volumeMounts = ['used', 'work'].map((name) => ({ name, mountPath: `/${name}` }));
    const initContainers = [{ name: 'first', image: 'busybox', mirrorVolumeMounts: true }];
    const pod = podOf(stepOf(shell('true', { container: { volumeMounts }, initContainers }), { workflow }));
    expect(names(pod.spec.volumes)).toEqual(['used', 'work', 'var-run-argo']);
    expect(pod.spec.volumes[1].persistentVolumeClaim).toEqual({ claimName: 'wf-work' });
    expect(mountPaths(pod, 'first')).toEqual(['/used', '/work', '/var/run/argo']);
  });
});

describe('commands', () => {
  const images = { tool: { entrypoint: ['/tool'], cmd: ['$(HOME)'] } };

  test.each([
    [{}, ['/tool'], ['$$(HOME)']],
    [{ args: ['mine'] }, ['/tool'], ['mine']],
    [{ command: ['own'] }, ['own'], []],
  ])("%j and the image's entrypoint combine as in Kubernetes", (given, command, args) => {
    const main = container(podOf(stepOf({ container: { image: 'tool', ...given } }), { images }), 'main');
    expect([main.command.slice(2), main.args]).toEqual([command, args]);
  });

  test('a script is the last argument', () => {
    const pod = podOf(stepOf({ script: { image: 'python', command: ['python'], args: ['-u'], source: 'print(1)' } }));
    expect(container(pod, 'main').args).toEqual(['-u', '/argo/staging/script']);
    expect(shimSpec(pod).script).toEqual({ path: '/argo/staging/script', source: 'print(1)' });
  });

  test('arguments that Linux would refuse go to the shim instead', () => {
    const args = ['short', 'x'.repeat(200_000)];
    const pod = podOf(stepOf(shell('true', { container: { args } })));
    expect([container(pod, 'main').args, shimSpec(pod).args]).toEqual([undefined, args]);
  });

  test('variables hold any text, in parts that the kubelet leaves alone and Linux accepts', () => {
    const value = { text: '$(HOME) $$ \\$ 😀€'.repeat(20_000) };
    const variables = toVariables('X', value);
    expect(variables.filter((each) => each.value.includes('$') || Buffer.byteLength(each.value) > 131_000)).toEqual([]);
    expect(fromVariables('X', environment(variables))).toEqual(value);
  });
});

describe('a wait container', () => {
  test('reports for a set, whose members know what they come after', () => {
    const member = (name, dependencies) => ({ name, image: 'busybox', command: ['true'], dependencies });
    const retryStrategy = { retries: '2', duration: '1s' };
    const pod = podOf(stepOf({ containerSet: { containers: [member('a'), member('main', ['a'])], retryStrategy } }));
    expect(shimSpec(pod, 'wait').report.containers).toEqual(['a', 'main']);
    expect(shimSpec(pod)).toMatchObject({ after: ['a'], retries: 2, retryDelayMs: 1000, outputs: { after: ['a'] } });
    expect(container(pod, 'main')).not.toHaveProperty('dependencies');
  });

  test('reports for a step with a sidecar, which ends with main', () => {
    const pod = podOf(stepOf(shell('true', { sidecars: [{ name: 'db', image: 'db', command: ['db'] }] })));
    expect(names(pod.spec.containers)).toEqual(['main', 'db', 'wait']);
    expect(shimSpec(pod, 'db')).toMatchObject({ endsWith: ['main'], graceSeconds: 30 });
  });

  test.each([
    [undefined, 'projected'],
    ['executor-token', 'secret'],
  ])('alone has a token when main must not (%s)', (tokenSecret, source) => {
    const pod = podOf(stepOf(shell('true', { automountServiceAccountToken: false })), {}, { tokenSecret });
    expect(mountPaths(pod, 'main')).toEqual(['/var/run/argo']);
    expect(mountPaths(pod, 'wait')).toContain('/var/run/secrets/kubernetes.io/serviceaccount');
    expect(pod.spec.volumes.at(-1)).toHaveProperty(source);
  });
});

describe('artifacts', () => {
  const volumes = [{ name: 'work', emptyDir: {} }];
  const withArtifacts = (more = {}) =>
    shell('true', {
      volumes,
      container: { volumeMounts: [{ name: 'work', mountPath: '/work' }], ...more },
      inputs: {
        artifacts: [
          { name: 'loose', path: '/in', s3: { key: 'k' } },
          { name: 'mounted', path: '/work/in', raw: { data: '' } },
          { name: 'absent', path: '/absent', optional: true },
        ],
      },
      outputs: {
        artifacts: [
          { name: 'loose', path: '/tmp/out/' },
          { name: 'mounted', path: '/work/out' },
        ],
      },
    });

  test("go through the step's volumes where they can, and only the helpers get the keys", () => {
    const pod = podOf(stepOf(withArtifacts()), WITH_S3);
    const files = (name) => job(pod, name).items.map(({ file }) => file);
    expect(files('init')).toEqual(['/argo/inputs/artifacts/0', '/mainctrfs/work/in']);
    expect(files('wait')).toEqual(['/var/run/argo/outputs/0/out', '/mainctrfs/work/out']);
    expect(mountPaths(pod, 'main')).toEqual(['/work', '/var/run/argo', '/in']);
    expect(job(pod, 'wait').items[0].reported.s3).toEqual({ key: 'wf/wf-pod-a/loose.tgz' });
    const holders = ['init', 'main', 'wait'].filter((name) =>
      JSON.stringify(container(pod, name).env).includes('secretKeyRef'),
    );
    expect(holders).toEqual(['init', 'wait']);
  });

  test.each([
    [undefined, undefined],
    [{ runAsUser: 7 }, 7],
    [{ runAsNonRoot: true }, undefined],
  ])('are moved as the user of %j', (securityContext, user) => {
    const pod = podOf(stepOf(withArtifacts({ securityContext })), WITH_S3);
    expect(container(pod, 'wait').securityContext.runAsUser).toBe(user);
  });
});

test('a resource template is one container of our image', () => {
  const outputs = { parameters: [{ name: 'name', valueFrom: { jsonPath: '{.metadata.name}' } }] };
  const pod = podOf(stepOf({ resource: { action: 'create', manifest: 'x' }, outputs }));
  expect([pod.spec.initContainers, names(pod.spec.containers)]).toEqual([[], ['main']]);
  expect(job(pod, 'main').outputs[0].file).toBe(shimSpec(pod).outputs.parameters[0].path);
});

test.each([
  [{ strategy: 'OnPodSuccess' }, 'OnPodSuccess/5000'],
  [
    { strategy: 'OnPodSuccess', deleteDelayDuration: '1m', labelSelector: { matchLabels: { a: 'b' } } },
    'OnPodSuccess/60000',
  ],
  [
    { strategy: 'OnPodSuccess', labelSelector: { matchExpressions: [{ key: 'a', operator: 'DoesNotExist' }] } },
    undefined,
  ],
])('podGC %j is noted on the pod as %s', (podGC, note) => {
  const pod = podOf(stepOf(shell('true', { metadata: { labels: { a: 'b' } } }), { workflow: { podGC } }));
  expect(pod.metadata.annotations['headway.dev/collect']).toBe(note);
});

test("every container is told the deadline, and those that mirror main's mounts get the input artifacts", () => {
  const companion = (name, mirrorVolumeMounts) => ({ name, image: 'busybox', command: ['true'], mirrorVolumeMounts });
  const template = shell('true', {
    inputs: { artifacts: [{ name: 'in', path: '/in', raw: { data: 'x' } }] },
    initContainers: [companion('first', true)],
    sidecars: [companion('mirror', true), companion('apart', false)],
  });
  const pod = podOf({ ...stepOf(template), deadlineMs: Date.UTC(2030, 0, 1), captureResult: true });
  expect(['first', 'mirror', 'apart'].map((name) => mountPaths(pod, name).includes('/in'))).toEqual([
    true,
    true,
    false,
  ]);
  expect(environment(container(pod, 'apart').env)).toMatchObject({
    ARGO_DEADLINE: '2030-01-01T00:00:00Z',
    ARGO_INCLUDE_SCRIPT_OUTPUT: 'true',
  });
});
