// Artifact GC deletes only what a run wrote, and only while nobody has replaced it. A receipt lists those objects.
import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { json } from 'node:stream/consumers';
import type { ArtifactAccess, Bucket } from '@/controller/ports/artifact-store';
import type { ArtifactLocation } from '@/lib/model/artifact';
import { storeOf } from '@/lib/model/artifact-location';
import { isWithin } from '../executor/files';
import { keyIn, RECEIPTS_FOLDER, uploadOfBytes } from './bucket';
import { openStore } from './stores';

export type Receipt = { readonly key: string; readonly version?: string }[];

/** One artifact's objects. */
export class Receipts {
  private constructor(
    private readonly bucket: Bucket,
    readonly key: string,
  ) {}

  /** Nothing unless it is in a bucket: what was sent to a URL cannot be deleted. */
  static async of(location: ArtifactLocation, access: ArtifactAccess): Promise<Receipts | undefined> {
    const store = storeOf(location);
    const bucket = store?.fields.bucket && (await openStore(store, access));
    return bucket && 'list' in bucket ? new Receipts(bucket, keyIn(store)) : undefined;
  }

  /** For keys that have just been written. Credentials that may only write give no versions. */
  async make(keys: readonly string[]): Promise<Receipt> {
    const receipt: Receipt = [];
    for (const key of keys) receipt.push({ key, version: await this.bucket.versionOf(key).catch(() => undefined) });
    return receipt;
  }

  async deleteListed(receipt: Receipt): Promise<void> {
    for (const { key, version } of receipt) {
      if (!isWithin(this.key, key)) continue;
      if (version === undefined || version === (await this.bucket.versionOf(key))) await this.bucket.delete(key);
    }
  }

  /** On a cluster the Job that deletes shares nothing but the bucket with the pod that wrote. */
  async save(runUid: string, receipt: Receipt): Promise<void> {
    const [inside, beside] = this.foldersOf(runUid);
    const folder = receipt[0]?.key === this.key ? beside : inside;
    await this.bucket.put(`${folder}/${randomUUID()}`, uploadOfBytes(Buffer.from(JSON.stringify(receipt))));
  }

  /** Deletes what the run's saved receipts list, and then the receipts. */
  async deleteSaved(runUid: string): Promise<void> {
    for (const folder of this.foldersOf(runUid)) {
      for (const name of await this.bucket.list(folder)) {
        const saved = /^[^/]+$/.test(name) && (await this.bucket.get(`${folder}/${name}`));
        if (!saved) continue;
        await this.deleteListed((await json(saved.stream)) as Receipt);
        await this.bucket.delete(`${folder}/${name}`);
      }
    }
  }

  /** Inside a folder and beside a file, because a policy may allow no other prefix. */
  private foldersOf(runUid: string): [string, string] {
    const { dir, base } = posix.parse(this.key);
    return [posix.join(this.key, RECEIPTS_FOLDER, runUid), posix.join(dir, RECEIPTS_FOLDER, runUid, base)];
  }
}
