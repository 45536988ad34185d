import { createReadStream, createWriteStream } from 'node:fs';
import { basename, dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { Header, Pack, Parser, type ReadEntry } from 'tar';
import type { Unpacker } from './unpacker';

const HEADER_BYTES = 512;
const DEFAULT_MODE = 0o644;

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
export async function packTar(source: string, archive: string, level: number | undefined): Promise<void> {
  // Without a cache that remembers, hard links are stored as files: the library can hang on many of them.
  const linkCache = Object.assign(new Map(), { get: () => undefined });
  const pack = new Pack({ cwd: dirname(source), strict: true, portable: true, linkCache });
  pack.add(basename(source)).end();
  await pipeline(pack, createGzip({ level }), createWriteStream(archive));
}

async function unpackEntry(entry: ReadEntry, into: Unpacker): Promise<void> {
  const { type, path, linkpath = '', mode = DEFAULT_MODE } = entry;
  if (type === 'File' || type === 'OldFile' || type === 'ContiguousFile') return into.file(path, mode, entry);
  entry.resume();
  if (type === 'Directory') await into.folder(path, mode);
  if (type === 'Link') await into.hardLink(path, linkpath);
  if (type === 'SymbolicLink') await into.symbolicLink(path, linkpath);
}

/** Devices and pipes are left out. */
export async function unpackTar(archive: string, into: Unpacker): Promise<void> {
  const source = createReadStream(archive);
  const unzipped = createGunzip();
  let written = Promise.resolve();
  try {
    await new Promise<void>((resolve, reject) => {
      const onReadEntry = (entry: ReadEntry): void => {
        written = written.then(() => unpackEntry(entry, into));
        written.catch(reject);
      };
      const parser = new Parser({ strict: true, onReadEntry });
      parser.on('error', reject).on('end', resolve);
      source.on('error', reject).pipe(unzipped).on('error', reject).pipe(parser);
    });
    await written;
  } finally {
    source.destroy();
    unzipped.destroy();
  }
}
