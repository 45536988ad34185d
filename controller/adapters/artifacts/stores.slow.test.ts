import { generateKeyPairSync } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { ContainerClient, StorageSharedKeyCredential } from '@azure/storage-blob';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { testAccess, writeTree } from '@/testing/artifacts';
import { describeBucketContract } from '@/testing/contracts/bucket';
import { temporaryFolder } from '@/testing/folder';
import { serveArtifactory, serveOss } from '@/testing/mock-stores';
import { headway } from '@/testing/product/cli';
import { isInstalled, startServer } from '@/testing/program';
import { Harness, shell } from '@/testing/runners/local';
import { saveArtifact } from './transfer';

const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const KEYS = {
  id: 'test-id',
  secret: btoa('test-secret-key'),
  google: JSON.stringify({
    client_email: 'a@example.com',
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  }),
};
const secret = (key) => ({ name: 'keys', key });
const pair = { accessKeySecret: secret('id'), secretKeySecret: secret('secret') };

const PASS_A_NOTE = `
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: note}
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - [{name: write, template: write}]
        - [{name: read, template: read, arguments: {artifacts: [{name: note, from: "{{steps.write.outputs.artifacts.note}}"}]}}]
    - name: write
      container: {image: alpine, command: [sh, -c, echo hello >note]}
      outputs: {artifacts: [{name: note, path: note}]}
    - name: read
      inputs: {artifacts: [{name: note, path: note}]}
      container: {image: alpine, command: [sh, -c, tr a-z A-Z <note]}
`;

afterEach(() => vi.unstubAllEnvs());

/** Each with the program that it needs, and a way to an empty bucket. */
const STORES = {
  async s3() {
    const flags = [`--auth-key=${KEYS.id},${KEYS.secret}`, '--config=/dev/null'];
    const { port } = await startServer('rclone', (port) => [
      'serve',
      's3',
      temporaryFolder(),
      `--addr=127.0.0.1:${port}`,
      ...flags,
    ]);
    return {
      endpoint: `127.0.0.1:${port}`,
      insecure: true,
      bucket: 'artifacts',
      createBucketIfNotPresent: {},
      ...pair,
    };
  },
  async gcs() {
    const flags = ['-scheme=http', '-host=127.0.0.1', '-backend=memory'];
    const { port } = await startServer('fake-gcs-server', (port) => [
      ...flags,
      `-port=${port}`,
      `-external-url=http://127.0.0.1:${port}`,
    ]);
    await fetch(`http://127.0.0.1:${port}/storage/v1/b`, { method: 'POST', body: '{"name": "artifacts"}' });
    vi.stubEnv('STORAGE_EMULATOR_HOST', `127.0.0.1:${port}`);
    vi.stubEnv('METADATA_SERVER_DETECTION', 'none');
    return { bucket: 'artifacts', serviceAccountKeySecret: secret('google') };
  },
  async azure() {
    vi.stubEnv('AZURITE_ACCOUNTS', `team:${KEYS.secret}`);
    const flags = ['--inMemoryPersistence', '--silent', '--skipApiVersionCheck', '--disableTelemetry'];
    const { port } = await startServer('azurite-blob', (port) => [
      ...flags,
      '--blobHost=127.0.0.1',
      `--blobPort=${port}`,
    ]);
    const endpoint = `http://127.0.0.1:${port}/team`;
    await new ContainerClient(`${endpoint}/artifacts`, new StorageSharedKeyCredential('team', KEYS.secret)).create();
    return { endpoint, container: 'artifacts', accountKeySecret: secret('secret') };
  },
  oss: async () => ({ endpoint: await serveOss(KEYS), bucket: 'artifacts', ...pair }),
  artifactory: async () => ({
    repoURL: `${await serveArtifactory(`${KEYS.id}:${KEYS.secret}`)}/artifactory/generic-local`,
    usernameSecret: secret('id'),
    passwordSecret: secret('secret'),
  }),
};
const PROGRAMS = { s3: 'rclone', gcs: 'fake-gcs-server', azure: 'azurite-blob' };

for (const [name, start] of Object.entries(STORES)) {
  const program = PROGRAMS[name];
  describe.skipIf(program && !isInstalled(program))(`${name} (${program ? `needs ${program}` : 'a mock'})`, () => {
    describeBucketContract(name, async () => ({ repository: { [name]: await start() }, access: testAccess(KEYS) }));

    // The emulator of GCS lets anybody in.
    it.skipIf(name === 'gcs')('says that a key is wrong without repeating it', async () => {
      const wrong = btoa('wrong-secret');
      const artifact = { name: 'art', [name]: { ...(await start()), key: 'k', blob: 'k', url: 'k' } };
      const error = await saveArtifact(artifact, writeTree({ a: 'a' }), testAccess({ ...KEYS, secret: wrong })).catch(
        (each) => each,
      );
      expect(error.message).toMatch(/^output artifact "art": .*(signature|401)/is);
      expect(error.message).not.toContain(wrong);
    });

    // A library that works here may fail once it is bundled.
    it('works in the built product', async () => {
      const folder = writeTree({
        'config.json': JSON.stringify({ artifactRepository: { [name]: await start() } }),
        'keys.json': JSON.stringify({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, stringData: KEYS }),
        'workflow.yaml': PASS_A_NOTE,
      });
      const args = ['run', 'workflow.yaml', 'keys.json', '--config=config.json', '--runtime=process', '--logs'];
      expect(await headway(args, { cwd: folder })).toMatchObject({ code: 0, stdout: expect.stringContaining('HELLO') });
    });

    it("is a run's repository: between steps, for logs, downloads and collection", async () => {
      const harness = await Harness.create({
        runtime: 'process',
        data: [{ kind: 'Secret', metadata: { name: 'keys' }, stringData: KEYS }],
        artifactRepository: { [name]: await start(), archiveLogs: true },
        outbound: { allowPrivateNetworks: false },
      });
      const artifacts = [{ name: 'note', path: 'note', artifactGC: { strategy: 'OnWorkflowDeletion' } }];
      const made = await harness.finish(shell('echo hello | tee note', { outputs: { artifacts } }));
      expect(made).toMatchObject({ phase: 'Succeeded' });
      const [note, log] = made.outputs.artifacts;
      expect([note, log].map((each) => Object.values(each[name]).filter(Boolean))).toEqual([
        [expect.stringMatching(/(^|generic-local\/)wf\/wf-1\/note.tgz$/)],
        [expect.stringMatching(/wf\/wf-1\/main.log$/)],
      ]);
      expect((await harness.finish(shell('cat note', { inputs: { artifacts: [note] } }))).outputs.result).toBe('hello');

      await harness.local.files.deleteFiles(harness.run);
      const open = (artifact) =>
        harness.local.artifacts.open({ metadata: harness.run, spec: {}, frozen: {}, status: {} }, artifact);
      expect(await text((await open(log)).stream)).toBe('hello\n');
      await expect(open(note)).rejects.toThrow('does not exist');
    });
  });
}
