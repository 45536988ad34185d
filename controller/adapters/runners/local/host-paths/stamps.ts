// Tells which files changed between two moments.

import { chmod, copyFile, lstat, mkdir, readlink, symlink, utimes } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { bytesOf, namesIn } from '@/controller/adapters/executor/file-names';

/** By path, `ctime:inode:size`. Every write changes the ctime, and no program can set it back. */
export type FileStamps = Readonly<Record<string, string>>;

/** Of all that is at and under the roots. Links are not followed, and what cannot be read is left out. */
export async function stampsOf(roots: readonly string[]): Promise<FileStamps> {
  const stamps: Record<string, string> = {};
  const paths = new Set(roots);
  for (const path of paths) {
    const stats = await lstat(bytesOf(path), { bigint: true }).catch(() => undefined);
    if (stats) stamps[path] = `${stats.ctimeNs}:${stats.ino}:${stats.size}`;
    if (!stats?.isDirectory()) continue;
    for (const name of await namesIn(path).catch(() => [])) paths.add(join(path, name));
  }
  return stamps;
}

export function newestChangeMs(stamps: FileStamps): number {
  return Object.values(stamps).reduce((newest, stamp) => Math.max(newest, Number.parseFloat(stamp) / 1e6), 0);
}

/** How coarse the clock may be that gave a file this time: HFS+ and FAT keep whole seconds, Linux the kernel's ticks. */
export function resolutionMs(timeMs: number): number {
  return Math.round(timeMs) % 1000 === 0 ? 2000 : 20;
}

/** Copies some of the entries under `root`, each without what is in it. Special files are left out. */
export async function copyEntries(keys: readonly string[], root: string, destination: string): Promise<void> {
  for (const key of keys) {
    const target = join(destination, relative(root, key));
    const [from, to] = [bytesOf(key), bytesOf(target)];
    const stats = await lstat(from);
    await mkdir(bytesOf(stats.isDirectory() ? target : dirname(target)), { recursive: true });
    if (stats.isDirectory()) await chmod(to, stats.mode | 0o700);
    if (stats.isFile()) await copyFile(from, to).then(() => utimes(to, stats.atime, stats.mtime));
    if (stats.isSymbolicLink()) await symlink(await readlink(from, 'buffer'), to);
  }
}
