import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { Rig } from '@/testing/cluster/pod-rig';
import { canServeBucket, runsPods, serveBucket } from '@/testing/cluster/pod-setup';
import { until } from '@/testing/product/until';
import { shell } from '@/testing/runners/pod';

describe.runIf(runsPods).concurrent('a resource template', () => {
  let rig;
  beforeAll(async () => {
    rig = await Rig.open();
  });
  afterAll(() => rig?.close());

  const manifest = (name, data) =>
    JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, labels: { of: name } }, data });
  const stored = (name) => rig.client.get(CONFIG_MAP, { namespace: rig.namespace, name });
  const act = async (resource, more) => {
    const report = await rig.run({ resource, ...more });
    if (report.phase !== 'Succeeded') throw new Error(report.message);
    return report;
  };

  test('creates an owned object, and answers queries on it', async ({ expect }) => {
    const parameters = [
      { name: 'path', valueFrom: { jsonPath: '{.metadata.name}' } },
      { name: 'jq', valueFrom: { jqFilter: '.data | keys' } },
    ];
    const resource = { action: 'create', manifest: manifest('made', { a: '1' }), setOwnerReference: true };
    const { outputs, attempt } = await act(resource, { outputs: { parameters } });
    expect(outputs.parameters.map(({ value }) => value)).toEqual(['made', '["a"]']);
    expect((await stored('made')).metadata.ownerReferences[0].uid).toBe(attempt.run.uid);
    await expect(act(resource)).rejects.toThrow(/exit code 64.*already exists/);
  });

  test('applies, patches, replaces and deletes', async ({ expect }) => {
    await act({ action: 'apply', manifest: manifest('edited', { a: '1' }) });
    await act({
      action: 'patch',
      flags: ['cm', 'edited'],
      mergeStrategy: 'json',
      manifest: '- {op: add, path: /data/b, value: "2"}',
    });
    await act({ action: 'patch', mergeStrategy: 'merge', manifest: manifest('edited', { c: '3' }) });
    expect((await stored('edited')).data).toEqual({ a: '1', b: '2', c: '3' });
    await act({ action: 'replace', flags: ['--force'], manifest: manifest('edited', { d: '4' }) });
    expect((await stored('edited')).data).toEqual({ d: '4' });
    await act({ action: 'delete', flags: ['configmaps', '-l', 'of=edited'] });
    expect(await stored('edited')).toBeUndefined();
  });

  test.for([
    ['good', 'Succeeded'],
    ['bad', 'Failed'],
  ])('waits for a condition: %s', async ([state, phase], { expect }) => {
    const conditions = { successCondition: 'data.state == good', failureCondition: 'data.state in (bad, worse)' };
    const step = await rig.start({
      resource: { action: 'create', manifest: manifest(state, { state: 'new' }), ...conditions },
    });
    await rig.client.patch(CONFIG_MAP, (await until('the object', () => stored(state))).metadata, { data: { state } });
    expect((await rig.end(step)).phase).toBe(phase);
  });

  test('takes its manifest from an artifact', async ({ expect }) => {
    const artifact = { name: 'source', path: '/tmp/source.yaml', raw: { data: manifest('loaded', { a: '1' }) } };
    await act(
      { action: 'create', manifestFrom: { artifact: { name: 'source' } } },
      { inputs: { artifacts: [artifact] } },
    );
    expect(await stored('loaded')).toBeDefined();
  });

  test("has only its pod's rights", async ({ expect }) => {
    await expect(act({ action: 'get', flags: ['secret/any'] })).rejects.toThrow('cannot get resource "secrets"');
  });
});

describe.runIf(canServeBucket).concurrent('artifacts in pods', () => {
  let rig;
  let bucket;
  beforeAll(async () => {
    rig = await Rig.open();
    bucket = await serveBucket(rig.namespace);
    await rig.restart({ artifactRepository: bucket.repository });
  });
  afterAll(async () => {
    await rig?.close();
    await bucket?.stop();
  });

  const fileOf = ({ s3 }) => join(bucket.folder, s3.key);

  test.for([undefined, 1234])(
    'pass from step to step, on volumes and off, as user %s',
    async (runAsUser, { expect }) => {
      const on = (script, io) =>
        shell(script, {
          ...io,
          volumes: [{ name: 'work', emptyDir: {} }],
          container: { volumeMounts: [{ name: 'work', mountPath: '/work' }], securityContext: { runAsUser } },
        });
      const artifacts = [
        { name: 'tree', path: '/tmp/tree' },
        { name: 'file', path: '/work/file', archive: { none: {} } },
        { name: 'spare', path: '/tmp/absent', optional: true },
      ];
      const made = await rig.run(
        on(
          'umask 077; mkdir -p /tmp/tree/sub; echo a >/tmp/tree/sub/a; echo b >/work/real; ln -s /work/real /work/file',
          {
            outputs: { artifacts },
          },
        ),
      );
      const [tree, file, ...rest] = made.outputs.artifacts;
      expect([tree.s3, readFileSync(fileOf(file), 'utf8'), rest]).toEqual([
        { key: expect.stringMatching(/tree\.tgz$/) },
        'b\n',
        [],
      ]);
      const inputs = {
        artifacts: [
          { ...tree, path: '/work/tree' },
          { ...file, path: '/in/file' },
        ],
      };
      const used = await rig.run(on('cat /work/tree/sub/a /in/file', { inputs }), { captureResult: true });
      expect(used.outputs.result).toBe('a\nb');
    },
  );

  test.for([
    [
      { inputs: { artifacts: [{ name: 'in', path: '/in', s3: { key: 'absent' } }] } },
      /input artifact "in".*does not exist/,
    ],
    [{ outputs: { artifacts: [{ name: 'out', path: '/absent' }] } }, /output artifact "out".*no such file/],
  ])('%j is an Error', async ([io, message], { expect }) => {
    expect(await rig.run(shell('true', io))).toMatchObject({ phase: 'Error', message: expect.stringMatching(message) });
  });

  test('include the log, even of a step that was stopped', async ({ expect }) => {
    const script = 'echo out; sleep 0.5; echo err >&2; echo 1/2 >$ARGO_PROGRESS_FILE; sleep 600';
    const step = await rig.start(shell(script), { workflow: { archiveLogs: true } });
    await rig.report(step, ({ progress }) => progress);
    await rig.runner.stop(step.attempt);
    const [log] = (await rig.end(step)).outputs.artifacts;
    expect([log.name, readFileSync(fileOf(log), 'utf8')]).toEqual(['main-logs', 'out\nerr\n']);
  });
});

test.runIf(canServeBucket)(
  'artifacts are collected when their run ends, or is deleted',
  async ({ expect, onTestFinished }) => {
    const rig = await Rig.open();
    const bucket = await serveBucket(rig.namespace);
    onTestFinished(() => rig.close().finally(() => bucket.stop()));
    await rig.restart({ artifactRepository: bucket.repository });
    const artifact = (name, strategy) => ({ name, path: '/etc/passwd', artifactGC: { strategy } });
    const artifacts = [artifact('early', 'OnWorkflowCompletion'), artifact('late'), artifact('kept', 'Never')];
    const step = await rig.start(shell('true', { outputs: { artifacts } }), {
      workflow: { artifactGC: { strategy: 'OnWorkflowDeletion' } },
    });
    const { outputs } = await rig.end(step);
    const left = () =>
      outputs.artifacts.filter(({ s3 }) => existsSync(join(bucket.folder, s3.key))).map(({ name }) => name);

    await rig.finish(step, 'Succeeded', [
      { id: 'a', name: 'a', type: 'Pod', parentId: '', phase: 'Succeeded', outputs },
    ]);
    await until('the first to go', () => left().length < 3);
    expect(left()).toEqual(['late', 'kept']);
    await rig.restart();
    expect(await rig.runner.unfinishedRuns()).toEqual([step.attempt.run]);
    await rig.runner.forgetRun(step.attempt.run);
    await until('the second to go', () => left().length < 2);
    expect(left()).toEqual(['kept']);
  },
);
