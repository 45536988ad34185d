import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { uploadOfBytes } from '@/controller/adapters/artifacts/bucket';
import { Receipts } from '@/controller/adapters/artifacts/receipts';
import { openStore } from '@/controller/adapters/artifacts/stores';
import { loadArtifact, saveArtifact } from '@/controller/adapters/artifacts/transfer';
import type { ArtifactAccess, Bucket } from '@/controller/ports/artifact-store';
import type { Artifact } from '@/lib/model/artifact';
import { locatedAt, NO_REPOSITORY, storeOf } from '@/lib/model/artifact-location';
import { readTree, writeAwkwardTree, writeTree } from '../artifacts';
import { temporaryFolder } from '../folder';

interface BucketUnderTest {
  /** An empty bucket, as a manifest names it, such as `{ s3: { endpoint, bucket } }`. */
  readonly repository: object;
  readonly access: ArtifactAccess;
}

/** What every store that can be a repository must do. */
export function describeBucketContract(name: string, create: () => Promise<BucketUnderTest>): void {
  async function open(): Promise<{ bucket: Bucket; access: ArtifactAccess; at: (key: string) => Artifact }> {
    const { repository, access } = await create();
    const store = storeOf(repository) ?? NO_REPOSITORY;
    const at = (key: string): Artifact => locatedAt({ name: 'art', archive: { none: {} } } as Artifact, store, key);
    return { bucket: (await openStore(store, access)) as Bucket, access, at };
  }
  const put = (bucket: Bucket, key: string, content: string): Promise<void> =>
    bucket.put(key, uploadOfBytes(Buffer.from(content)));
  const filesUnder = async (bucket: Bucket, key: string): Promise<string[]> =>
    (await bucket.list(key)).filter((each) => /[^/]$/.test(each)).sort();

  describe(`${name}, as a bucket`, () => {
    test('gives back what was put, and lists a folder but not its neighbours', async () => {
      const { bucket } = await open();
      for (const key of ['data/a b+c', 'data/sub/é', 'data-2/other']) await put(bucket, key, key);
      const found = await bucket.get('data/sub/é');
      expect(found && (await text(found.stream))).toBe('data/sub/é');
      expect(await filesUnder(bucket, 'data')).toEqual(['a b+c', 'sub/é']);
      expect([await bucket.get('absent'), await bucket.versionOf('absent'), await bucket.list('absent')]).toEqual([
        undefined,
        undefined,
        [],
      ]);
    });

    test('deletes one object, and a missing one without complaint', async () => {
      const { bucket } = await open();
      for (const key of ['data/a', 'data/b']) await put(bucket, key, key);
      for (const key of ['data/a', 'data/a']) await bucket.delete(key);
      expect(await filesUnder(bucket, 'data')).toEqual(['b']);
    });

    test('keeps links and awkward names in a folder that is not archived', async () => {
      const { access, at } = await open();
      const [source, copy] = [writeAwkwardTree(), join(temporaryFolder(), 'copy')];
      await saveArtifact(at('tree'), source, access);
      await loadArtifact(at('tree'), copy, access);
      expect(readTree(copy)).toEqual(readTree(source));
    });

    test('keeps an empty file, and one that is sent in parts', async () => {
      const { access, at } = await open();
      const [source, copy] = [writeTree({ empty: '' }), join(temporaryFolder(), 'copy')];
      const large = randomBytes(65 * 1024 * 1024);
      writeFileSync(join(source, 'large'), large);
      await saveArtifact(at('sizes'), source, access);
      await loadArtifact(at('sizes'), copy, access);
      expect(readFileSync(join(copy, 'empty'), 'utf8')).toBe('');
      expect(readFileSync(join(copy, 'large')).equals(large)).toBe(true);
    });

    test("artifact GC leaves others' files under the key, and a file that was replaced since", async () => {
      const { bucket, access, at } = await open();
      await put(bucket, 'datasets/other-team.csv', 'theirs');
      const source = writeTree({ 'ours.csv': 'ours', 'sub/ours.csv': 'ours', 'latest.csv': 'ours' });
      const save = async (key: string, from: string): Promise<Receipts | undefined> => {
        const keys = (await saveArtifact(at(key), from, access)) ?? [];
        const receipts = await Receipts.of(at(key), access);
        await receipts?.save('run-1', await receipts.make(keys));
        return receipts;
      };
      const saved = [await save('datasets', source), await save('datasets/one.csv', join(source, 'ours.csv'))];
      await put(bucket, 'datasets/latest.csv', 'from a later run');
      const copy = join(temporaryFolder(), 'copy');
      await loadArtifact(at('datasets'), copy, access);
      expect(Object.keys(readTree(copy)).sort()).toEqual([
        'latest.csv',
        'one.csv',
        'other-team.csv',
        'ours.csv',
        'sub/ours.csv',
      ]);
      expect(readFileSync(join(copy, 'latest.csv'), 'utf8')).toBe('from a later run');

      for (const receipts of saved) await receipts?.deleteSaved('another-run');
      expect(await filesUnder(bucket, 'datasets')).toContain('ours.csv');
      for (const receipts of saved) await receipts?.deleteSaved('run-1');
      expect(await filesUnder(bucket, 'datasets')).toEqual(['latest.csv', 'other-team.csv']);
    });
  });
}
