import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { chmod, copyFile, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { unlessMissing } from '../../executor/files';
import { confined } from '../archive/unpacker';
import { type Bucket, filesUnder } from './bucket';

/** The store that needs no set-up: each key is a file under `root`. It holds no links. */
export function folderBucket(root: string): Bucket {
  return {
    async get(key) {
      const path = confined(root, key);
      const stats = await stat(path).catch(unlessMissing);
      if (!stats?.isFile()) return undefined;
      return { kind: 'file', size: stats.size, stream: (await open(path)).createReadStream() };
    },
    async list(key) {
      const files = await filesUnder(confined(root, key)).catch(unlessMissing);
      return files ? ['', ...files] : [];
    },
    async putFile(key, file) {
      const path = confined(root, key);
      // Beside the namespace's folder, so that no reader sees half a file or lists this one.
      const partial = `${root}.${randomUUID()}.partial`;
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      try {
        await copyFile(file, partial, constants.COPYFILE_FICLONE);
        await chmod(partial, 0o600);
        await rename(partial, path);
      } finally {
        await rm(partial, { force: true });
      }
    },
    async putEmptyFolder(key) {
      await mkdir(confined(root, key), { recursive: true, mode: 0o700 });
    },
    remove: (key) => rm(confined(root, key), { recursive: true, force: true }),
  };
}
