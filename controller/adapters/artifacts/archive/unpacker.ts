import { createWriteStream } from 'node:fs';
import { chmod, link, mkdir, rm, symlink, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { HeadwayError } from '@/lib/model/errors';
import { bytesOf } from '../../executor/file-names';
import { errorCodeOf } from '../../executor/files';

const PERMISSIONS = 0o777;

/** `name` under `folder`, which must hold no links. A name that climbs is refused; a leading slash means nothing. */
export function confined(folder: string, name: string): string {
  if (name.split('/').includes('..') || name.includes('\0')) {
    throw new HeadwayError('Invalid', `the path ${JSON.stringify(name)} leaves its folder`);
  }
  return join(folder, name);
}

export interface EntryStats {
  readonly mode: number;
  readonly mtime?: Date;
}

/**
 * Writes an archive's entries into an empty folder, and nowhere else. Symbolic links are made last of all, when every
 * folder exists and every file is written, so that no entry can be written through one.
 */
export class Unpacker {
  private readonly links = new Map<string, string>();
  /** Set last, since filling a folder changes its time. */
  private readonly folderTimes = new Map<string, Date>();

  constructor(private readonly root: string) {}

  /** Its owner keeps every right, or it could be neither filled nor moved. */
  async folder(name: string, { mode, mtime }: EntryStats): Promise<void> {
    if (mtime) this.folderTimes.set(confined(this.root, name), mtime);
    const path = bytesOf(confined(this.root, name));
    await mkdir(path, { recursive: true });
    await chmod(path, (mode & PERMISSIONS) | 0o700);
  }

  async file(name: string, { mode, mtime }: EntryStats, content: AsyncIterable<Uint8Array>): Promise<void> {
    const path = bytesOf(await this.place(name));
    await pipeline(content, createWriteStream(path, { flags: 'wx' }));
    await chmod(path, mode & PERMISSIONS);
    if (mtime) await utimes(path, mtime, mtime);
  }

  async hardLink(name: string, existing: string): Promise<void> {
    await link(bytesOf(confined(this.root, existing)), bytesOf(await this.place(name)));
  }

  async symbolicLink(name: string, target: string): Promise<void> {
    this.links.set(await this.place(name), target);
  }

  async finish(): Promise<void> {
    for (const [path, target] of this.links) {
      await symlink(bytesOf(target), bytesOf(path)).catch((error) => {
        if (errorCodeOf(error) !== 'EEXIST') throw error;
        throw new HeadwayError(
          'Invalid',
          `the archive writes through its link ${JSON.stringify(path.slice(this.root.length + 1))}`,
        );
      });
    }
    for (const [path, mtime] of this.folderTimes) await utimes(bytesOf(path), mtime, mtime);
  }

  /** A later entry replaces an earlier file of its name. */
  private async place(name: string): Promise<string> {
    const path = confined(this.root, name);
    await mkdir(bytesOf(dirname(path)), { recursive: true });
    await rm(bytesOf(path), { force: true });
    return path;
  }
}
