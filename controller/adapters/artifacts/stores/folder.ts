import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, open, rename, rm, rmdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Bucket } from '@/controller/ports/artifact-store';
import { bytesOf, walk } from '../../executor/file-names';
import { unlessMissing } from '../../executor/files';
import { confined } from '../archive/unpacker';

/** The store that needs no set-up: each key is a file under `root`. It holds no links. */
export function folderBucket(root: string): Bucket {
  const pathOf = (key: string): Buffer => bytesOf(confined(root, key));
  return {
    async get(key) {
      const stats = await stat(pathOf(key)).catch(unlessMissing);
      if (!stats?.isFile()) return undefined;
      return { kind: 'file', size: stats.size, stream: (await open(pathOf(key))).createReadStream() };
    },
    async list(key) {
      const entries = (await walk(confined(root, `${key}/`)).catch(unlessMissing)) ?? [];
      return entries.map(({ name, stats }) => (name && stats.isDirectory() ? `${name}/` : name));
    },
    async put(key, upload) {
      const isFolder = key.endsWith('/');
      await mkdir(pathOf(isFolder ? key : dirname(key)), { recursive: true, mode: 0o700 });
      if (isFolder) return;
      // Beside the namespace's folder, so that no reader sees half a file or lists this one.
      const partial = `${root}.${randomUUID()}.partial`;
      try {
        await pipeline(upload.open(), createWriteStream(partial, { mode: 0o600 }));
        await rename(partial, pathOf(key));
      } finally {
        await rm(partial, { force: true });
      }
    },
    async versionOf(key) {
      const stats = await stat(pathOf(key)).catch(unlessMissing);
      if (key.endsWith('/')) return stats && 'folder';
      // Not the inode or the time, which a copy of the data folder would change.
      return stats?.isFile() ? digestOf(createReadStream(pathOf(key))) : undefined;
    },
    async delete(key) {
      if ((await stat(pathOf(key)).catch(unlessMissing))?.isFile()) await rm(pathOf(key), { force: true });
      // An empty folder would pass for an artifact, so those that are left over go too.
      for (let folder = key.endsWith('/') ? key : dirname(key); folder !== '.'; folder = dirname(folder)) {
        await rmdir(pathOf(folder)).catch(() => undefined);
      }
    },
  };
}

async function digestOf(content: AsyncIterable<Buffer>): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of content) hash.update(chunk);
  return hash.digest('base64url');
}
