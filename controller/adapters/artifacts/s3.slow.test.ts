import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readTree, testAccess, writeTree } from '@/testing/artifacts';
import { describeBucketContract } from '@/testing/contracts/bucket';
import { temporaryFolder } from '@/testing/folder';
import { Harness, shell } from '@/testing/runners/local';
import { loadArtifact, saveArtifact } from './transfer';

const KEYS = { id: 'test-id', secret: 'test-secret-key' };

/** A real S3 server, whose buckets are the folders under `root`. */
async function startS3() {
  const root = temporaryFolder();
  const server = spawn('rclone', [
    'serve',
    's3',
    root,
    '--addr=127.0.0.1:0',
    `--auth-key=${KEYS.id},${KEYS.secret}`,
    '--config=/dev/null',
  ]);
  onTestFinished(async () => {
    if (server.kill()) await once(server, 'exit');
  });
  for await (const line of createInterface(server.stderr)) {
    const endpoint = /http:\/\/(127\.0\.0\.1:\d+)/.exec(line)?.[1];
    if (!endpoint) continue;
    server.stderr.resume();
    const secrets = { accessKeySecret: { name: 's3', key: 'id' }, secretKeySecret: { name: 's3', key: 'secret' } };
    return {
      root,
      bucket: { endpoint, insecure: true, bucket: 'artifacts', createBucketIfNotPresent: {}, ...secrets },
    };
  }
  throw new Error('rclone did not start');
}

describe.skipIf(spawnSync('rclone', ['version']).error)('S3 (needs rclone)', () => {
  describeBucketContract('S3', async () => ({
    repository: { s3: (await startS3()).bucket },
    access: testAccess(KEYS),
  }));

  it('stores folders unarchived, and large files in parts', async () => {
    const { bucket } = await startS3();
    const access = testAccess(KEYS);
    const source = writeTree({ 'a b+c.txt': 'one', 'sub/é': 'two', empty: '' });
    const folder = { name: 'art', archive: { none: {} }, s3: { ...bucket, key: 'folder' } };
    const copies = temporaryFolder();
    await saveArtifact(folder, source, access);
    await loadArtifact(folder, join(copies, 'folder'), access);
    expect(readTree(join(copies, 'folder'))).toEqual(readTree(source));

    const large = randomBytes(40 * 1024 * 1024);
    writeFileSync(join(source, 'large'), large);
    const file = { ...folder, s3: { ...bucket, key: 'large' } };
    await saveArtifact(file, join(source, 'large'), access);
    await loadArtifact(file, join(copies, 'large'), access);
    expect(readFileSync(join(copies, 'large')).equals(large)).toBe(true);

    const absent = { name: 'art', optional: true, s3: { ...bucket, key: 'absent' } };
    expect(await loadArtifact(absent, join(copies, 'absent'), access)).toBe(false);
  });

  it('says that a key is wrong without repeating it', async () => {
    const { bucket } = await startS3();
    const access = testAccess({ ...KEYS, secret: 'wrong-secret' });
    const error = await saveArtifact({ name: 'art', s3: { ...bucket, key: 'k' } }, writeTree({ a: 'a' }), access).catch(
      (each) => each,
    );
    expect(error.message).toMatch(/^output artifact "art": .*signature/i);
    expect(error.message).not.toContain('wrong-secret');
  });

  it("is a run's repository: between steps, for downloads, and for collection", async () => {
    const { root, bucket } = await startS3();
    const data = [{ kind: 'Secret', metadata: { name: 's3' }, stringData: KEYS }];
    const settings = {
      artifactRepository: { s3: bucket, archiveLogs: true },
      outbound: { allowPrivateNetworks: false },
    };
    const harness = await Harness.create({ runtime: 'process', data, ...settings });
    const artifacts = [{ name: 'note', path: 'note', artifactGC: { strategy: 'OnWorkflowDeletion' } }];
    const { outputs } = await harness.finish(shell('echo hello | tee note', { outputs: { artifacts } }));
    const [note, log] = outputs.artifacts;
    expect([note.s3, log.s3]).toEqual([{ key: 'wf/wf-1/note.tgz' }, { key: 'wf/wf-1/main.log' }]);

    expect((await harness.finish(shell('cat note', { inputs: { artifacts: [note] } }))).outputs.result).toBe('hello');
    const content = await harness.local.artifacts.open({ metadata: harness.run, spec: {}, frozen: {} }, log);
    expect(await text(content.stream)).toBe('hello\n');

    await harness.local.files.deleteFiles(harness.run);
    expect([note, log].map(({ s3 }) => existsSync(join(root, 'artifacts', s3.key)))).toEqual([false, true]);
  });
});
