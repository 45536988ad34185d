import { createWriteStream } from 'node:fs';
import { mkdir, readdir, stat } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { FileContent } from '../access';
import { confined } from '../archive/unpacker';

/** Files by key. A folder is the keys under a prefix; an empty one is a key that ends in a slash. */
export interface Bucket {
  get(key: string): Promise<FileContent | undefined>;
  /** The rest of each key under `key/`; the empty text stands for that folder itself. */
  list(key: string): Promise<string[]>;
  putFile(key: string, file: string): Promise<void>;
  putEmptyFolder(key: string): Promise<void>;
  /** The key, and all under it. */
  remove(key: string): Promise<void>;
}

/** False if there is neither such a file nor such a folder. */
export async function download(bucket: Bucket, key: string, destination: string): Promise<boolean> {
  const file = await bucket.get(key);
  if (file) {
    await pipeline(file.stream, createWriteStream(destination));
    return true;
  }
  const names = await bucket.list(key);
  for (const name of names) {
    const path = confined(destination, name);
    const isFolder = name === '' || name.endsWith('/');
    await mkdir(isFolder ? path : dirname(path), { recursive: true });
    const content = isFolder ? undefined : await bucket.get(`${key}/${name}`);
    if (content) await pipeline(content.stream, createWriteStream(path));
  }
  return names.length > 0;
}

/** Of a folder, only regular files are stored: a link could lead anywhere. */
export async function upload(bucket: Bucket, key: string, source: string): Promise<void> {
  if (!(await stat(source)).isDirectory()) return bucket.putFile(key, source);
  const files = await filesUnder(source);
  for (const file of files) await bucket.putFile(`${key}/${file}`, join(source, file));
  if (files.length === 0) await bucket.putEmptyFolder(key);
}

/** The regular files under a folder, relative to it. No link is followed. */
export async function filesUnder(root: string): Promise<string[]> {
  const files: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      else if (entry.isFile()) files.push(relative(root, join(folder, entry.name)));
    }
  }
  return files.sort();
}
