import { createReadStream, createWriteStream } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { Header, type HeaderData } from 'tar';
import tarStream from 'tar-stream';
import type { Content } from '@/controller/ports/artifact-store';
import { bytesOf, type TreeEntry, textOf } from '../../executor/file-names';
import type { Unpacker } from './unpacker';

const HEADER_BYTES = 512;
const NAME_BYTES = 100;

/** Gzip with a tar inside. Any other gzip is a file like the rest. */
export async function isTarball(file: string): Promise<boolean> {
  const source = createReadStream(file);
  const unzipped = source.pipe(createGunzip());
  source.on('error', (error) => unzipped.destroy(error));
  try {
    let start = Buffer.alloc(0);
    for await (const chunk of unzipped) {
      start = Buffer.concat([start, chunk]);
      if (start.length >= HEADER_BYTES) return new Header(start).cksumValid;
    }
    return false;
  } catch {
    return false;
  } finally {
    source.destroy();
  }
}

/** The archive holds `source` under its own name, as Argo's do. Links are stored, not followed. */
export async function packTar(
  source: string,
  entries: readonly TreeEntry[],
  archive: string,
  level: number | undefined,
): Promise<void> {
  await pipeline(blocksOf(source, entries), createGzip({ level }), createWriteStream(archive));
}

/** The libraries' own packers take only names in UTF-8. */
async function* blocksOf(source: string, entries: readonly TreeEntry[]): AsyncGenerator<Buffer> {
  for (const { name, path, stats } of entries) {
    const size = stats.isFile() ? stats.size : 0;
    const type = stats.isFile() ? 'File' : stats.isDirectory() ? 'Directory' : 'SymbolicLink';
    const ownName = bytesOf(join(basename(source), name, type === 'Directory' ? '/' : ''));
    const target = type === 'SymbolicLink' ? await readlink(path, 'buffer') : Buffer.alloc(0);
    yield* longName('NextFileHasLongLinkpath', target);
    yield* longName('NextFileHasLongPath', ownName);
    const { mode, mtime } = stats;
    yield header({ type, size, mode: mode & 0o7777, mtime, path: shortName(ownName), linkpath: shortName(target) });
    if (size === 0) continue;
    const content = createReadStream(path, { end: size - 1 });
    yield* content;
    if (content.bytesRead < size) throw new Error(`${join(source, name)} shrank while it was being saved`);
    yield padding(size);
  }
  yield Buffer.alloc(2 * HEADER_BYTES);
}

/** A folder that is stored file by file, as one tarball. Its files are read as they are sent. */
export function packStoredFolder(
  folder: string,
  files: readonly string[],
  open: (file: string) => Promise<Content>,
): AsyncIterable<Buffer> {
  async function* blocks(): AsyncGenerator<Buffer> {
    for (const file of files) {
      const content = await open(file);
      if (content.kind === 'folder') continue;
      const bytes = content.size === undefined ? await buffer(content.stream) : undefined;
      const [name, size] = [bytesOf(`${folder}/${file}`), content.size ?? bytes?.length ?? 0];
      yield* longName('NextFileHasLongPath', name);
      yield header({ type: 'File', size, mode: 0o644, mtime: new Date(), path: shortName(name) });
      yield* bytes ? [bytes] : content.stream;
      yield padding(size);
    }
    yield Buffer.alloc(2 * HEADER_BYTES);
  }
  return Readable.from(blocks()).compose(createGzip());
}

function header(fields: HeaderData): Buffer {
  const block = Buffer.alloc(HEADER_BYTES);
  new Header({ uid: 0, gid: 0, ...fields }).encode(block);
  return block;
}

function padding(size: number): Buffer {
  return Buffer.alloc((HEADER_BYTES - (size % HEADER_BYTES)) % HEADER_BYTES);
}

function shortName(name: Buffer): string {
  return name.toString('latin1', 0, NAME_BYTES - 1).replace(/[\x80-\xff]/g, '_');
}

/** GNU's extension, which holds any bytes, for a name that its header cannot hold. */
function longName(type: HeaderData['type'], name: Buffer): Buffer[] {
  if (name.equals(Buffer.from(shortName(name)))) return [];
  const size = name.length + 1;
  return [header({ type, size, path: '././@LongLink', mode: 0o644 }), name, Buffer.of(0), padding(size)];
}

/** A name from a PAX record has been read as UTF-8, and any other as Latin-1. */
function nameOf(text: string, fromPax: string | undefined): string {
  if (fromPax?.includes('\ufffd')) throw new Error(`the archive's PAX name "${fromPax}" is not UTF-8`);
  return textOf(fromPax ? Buffer.from(fromPax) : Buffer.from(text, 'latin1'));
}

/** Devices and pipes are left out. */
export async function unpackTar(archive: string, into: Unpacker): Promise<void> {
  // The package's types leave out these options.
  const entries = tarStream.extract({ filenameEncoding: 'latin1', allowUnknownFormat: true } as object);
  const write = async (): Promise<void> => {
    for await (const entry of entries) {
      const { type, name: path, linkname, pax } = entry.header;
      const extended = (pax ?? {}) as { path?: string; linkpath?: string };
      const [name, target] = [nameOf(path, extended.path), nameOf(linkname ?? '', extended.linkpath)];
      if (type === 'file' || type === 'contiguous-file')
        await into.file(name, entry.header, entry as AsyncIterable<Buffer>);
      else entry.resume();
      if (type === 'directory') await into.folder(name, entry.header);
      if (type === 'link') await into.hardLink(name, target);
      if (type === 'symlink') await into.symbolicLink(name, target);
    }
  };
  // What went wrong in writing says more than the broken pipe that follows it.
  const reading = pipeline(createReadStream(archive), createGunzip(), entries as unknown as NodeJS.WritableStream);
  for (const outcome of await Promise.allSettled([write(), reading]))
    if (outcome.status === 'rejected') throw outcome.reason;
}
