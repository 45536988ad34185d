// A file's name is bytes, which need not be UTF-8. As text, each byte above 127 of such a name is a private-use
// character. That text is valid in a key or an archive, and `bytesOf` turns it back.
import { isUtf8 } from 'node:buffer';
import type { Stats } from 'node:fs';
import { lstat, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';

const OFFSET = 0xf700;
const ESCAPED = /([\uf780-\uf7ff])/;

export function textOf(name: Buffer): string {
  if (isUtf8(name) && !ESCAPED.test(name.toString())) return name.toString();
  return name.toString('latin1').replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(OFFSET + byte.charCodeAt(0)));
}

export function bytesOf(path: string): Buffer {
  const parts = path.split(ESCAPED);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) - OFFSET) : Buffer.from(part))),
  );
}

export async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(bytesOf(folder), 'buffer')).map(textOf).sort();
}

export interface TreeEntry {
  /** Relative to the root, whose own is empty. */
  readonly name: string;
  readonly path: Buffer;
  readonly stats: Stats;
}

/** The root, and the files, folders and links under it; a folder before its content. No link below the root is followed. */
export async function walk(root: string): Promise<TreeEntry[]> {
  const entries = [{ name: '', path: bytesOf(root), stats: await stat(bytesOf(root)) }];
  for (const folder of entries) {
    for (const child of folder.stats.isDirectory() ? await namesIn(join(root, folder.name)) : []) {
      const name = join(folder.name, child);
      const path = bytesOf(join(root, name));
      const stats = await lstat(path);
      if (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink()) entries.push({ name, path, stats });
    }
  }
  return entries;
}
