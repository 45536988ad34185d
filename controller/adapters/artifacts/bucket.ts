// Files and folders as a bucket's objects. A folder is the keys under a prefix.

import { createReadStream, createWriteStream } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Bucket, Content, Upload } from '@/controller/ports/artifact-store';
import { type StoreRef, wholeUrlOf } from '@/lib/model/artifact-location';
import { HeadwayError } from '@/lib/model/errors';
import { type TreeEntry, textOf, walk } from '../executor/file-names';
import { Unpacker } from './archive/unpacker';

/** A bucket has no links, so one is an object with this suffix, which holds its target. */
const LINK_SUFFIX = '.headway-link';
const MAX_LINK_BYTES = 4096;
/** See receipts.ts. */
export const RECEIPTS_FOLDER = '.headway-gc';

function keyOf(...parts: readonly (string | undefined)[]): string {
  const names = parts.flatMap((part = '') => part.split('/')).filter((name) => name !== '' && name !== '.');
  if (names.length > 0 && !names.includes('..')) return names.join('/');
  throw new HeadwayError('Invalid', `"${names.join('/')}" is not a valid key`);
}

/** Where in its bucket an artifact is or, with `path`, a part of it. */
export function keyIn(store: StoreRef, path?: string): string {
  const url = wholeUrlOf(store);
  return keyOf(url ? percentDecode(url.pathname) : store.address, path);
}

export function uploadOfBytes(bytes: Buffer): Upload {
  return { size: bytes.length, open: (part) => Readable.from([bytes.subarray(part?.start, part?.end)]) };
}

export function uploadOfFile({ path, stats: { size } }: TreeEntry): Upload {
  if (size === 0) return uploadOfBytes(Buffer.alloc(0));
  return { size, open: ({ start, end } = { start: 0, end: size }) => createReadStream(path, { start, end: end - 1 }) };
}

async function namesUnder(bucket: Bucket, key: string): Promise<string[]> {
  return (await bucket.list(key)).filter((name) => !name.split('/').includes(RECEIPTS_FOLDER));
}

export async function readKey(bucket: Bucket, key: string): Promise<Content | undefined> {
  const file = await bucket.get(key);
  const names = file ? [] : await namesUnder(bucket, key);
  return names.length === 0 ? file : { kind: 'folder', files: names.filter((name) => /[^/]$/.test(name)).sort() };
}

/** False if there is neither such a file nor such a folder. */
export async function download(bucket: Bucket, key: string, destination: string): Promise<boolean> {
  const file = await bucket.get(key);
  if (file) await pipeline(file.stream, createWriteStream(destination));
  const names = file ? [] : await namesUnder(bucket, key);
  const into = new Unpacker(destination);
  for (const name of names) {
    if (!/[^/]$/.test(name)) {
      await into.folder(name, { mode: 0o755 });
      continue;
    }
    const content = await bucket.get(`${key}/${name}`);
    if (!content) throw new Error(`${key}/${name} was deleted while it was being fetched`);
    if (name.endsWith(LINK_SUFFIX) && (content.size ?? 0) <= MAX_LINK_BYTES) {
      await into.symbolicLink(name.slice(0, -LINK_SUFFIX.length), textOf(await buffer(content.stream)));
    } else await into.file(name, { mode: 0o644 }, content.stream);
  }
  await into.finish();
  return file !== undefined || names.length > 0;
}

/** Gives the keys that it wrote. */
export async function upload(bucket: Bucket, key: string, source: string): Promise<string[]> {
  const entries = await walk(source);
  const parents = new Set(entries.filter(({ name }) => name).map(({ name }) => posix.dirname(name)));
  const keys: string[] = [];
  const put = async (to: string, content: Upload): Promise<unknown> =>
    keys.push(await bucket.put(to, content).then(() => to));
  for (const entry of entries) {
    const { name, path, stats } = entry;
    const own = posix.join(key, name);
    if (stats.isFile()) await put(own, uploadOfFile(entry));
    else if (stats.isSymbolicLink()) await put(own + LINK_SUFFIX, uploadOfBytes(await readlink(path, 'buffer')));
    else if (!parents.has(name || '.')) await put(`${own}/`, uploadOfBytes(Buffer.alloc(0)));
  }
  return keys;
}
