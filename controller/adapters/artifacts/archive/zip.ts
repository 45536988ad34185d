import { constants, createWriteStream } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import yauzl from 'yauzl';
import yazl from 'yazl';
import { type TreeEntry, textOf } from '../../executor/file-names';
import type { Unpacker } from './unpacker';

const MAX_LINK_BYTES = 4096;
const UTF8_FLAG = 0x800;
const MADE_ON_UNIX = 3;
const ENTRIES_PER_TURN = 200;

/** The archive holds `source` under its own name. Links are stored, not followed. */
export async function packZip(source: string, entries: readonly TreeEntry[], archive: string): Promise<void> {
  const zip = new yazl.ZipFile() as yazl.ZipFile & { entries: { utf8FileName: Buffer }[] };
  const failed = new AbortController();
  zip.on('error', (error) => failed.abort(error));
  for (const { name, path, stats } of entries) {
    const { mode, mtime } = stats;
    // Its `addFile` passes the path on to `fs`, which takes bytes.
    if (stats.isFile()) zip.addFile(path as unknown as string, 'unnamed', { mode });
    else
      zip.addBuffer(stats.isDirectory() ? Buffer.alloc(0) : await readlink(path, 'buffer'), 'unnamed', { mode, mtime });
    // The library would turn a backslash into a slash. It reads an entry's name only after this turn.
    const entry = zip.entries.at(-1);
    if (entry) entry.utf8FileName = Buffer.from(join(basename(source), name, stats.isDirectory() ? '/' : ''));
    if (zip.entries.length % ENTRIES_PER_TURN === 0) await nextTurn();
  }
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(archive), failed).catch((error) => {
    throw failed.signal.reason ?? error;
  });
}

/** On Unix a backslash is a character like any other, and a name without the UTF-8 flag is the file's own bytes. */
function nameOf({ versionMadeBy, generalPurposeBitFlag: flags, fileNameRaw, extraFields }: yauzl.Entry): string {
  const isUnix = versionMadeBy >> 8 === MADE_ON_UNIX;
  if (isUnix && !(flags & UTF8_FLAG)) return textOf(fileNameRaw);
  return yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, isUnix);
}

async function unpackEntry(zip: yauzl.ZipFile, entry: yauzl.Entry, into: Unpacker): Promise<void> {
  const { externalFileAttributes, uncompressedSize } = entry;
  const fileName = nameOf(entry);
  const mode = externalFileAttributes >>> 16;
  const mtime = entry.getLastModDate();
  if (fileName.endsWith('/')) return into.folder(fileName, { mode: mode || 0o755, mtime });
  const content = await promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip))(entry);
  const isLink = (mode & constants.S_IFMT) === constants.S_IFLNK && uncompressedSize <= MAX_LINK_BYTES;
  return isLink
    ? into.symbolicLink(fileName, textOf(await buffer(content)))
    : into.file(fileName, { mode: mode || 0o644, mtime }, content);
}

export async function unpackZip(archive: string, into: Unpacker): Promise<void> {
  const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(archive, {
    lazyEntries: true,
    decodeStrings: false,
  });
  try {
    await new Promise((resolve, reject) => {
      zip.on('entry', (entry) => void unpackEntry(zip, entry, into).then(() => zip.readEntry(), reject));
      zip.on('end', resolve).on('error', reject).readEntry();
    });
  } finally {
    zip.close();
  }
}
