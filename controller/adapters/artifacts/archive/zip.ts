import { constants, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import yauzl from 'yauzl';
import yazl from 'yazl';
import { filesUnder } from '../stores/bucket';
import type { Unpacker } from './unpacker';

const MAX_LINK_BYTES = 4096;

/** The archive holds `source` under its own name; of a folder, the regular files. */
export async function packZip(source: string, archive: string): Promise<void> {
  const isFolder = (await stat(source)).isDirectory();
  const files = isFolder ? await filesUnder(source) : [''];
  const zip = new yazl.ZipFile();
  const failed = new AbortController();
  zip.on('error', (error) => failed.abort(error));
  if (isFolder) zip.addEmptyDirectory(basename(source));
  for (const file of files) zip.addFile(join(source, file), join(basename(source), file));
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(archive), failed).catch((error) => {
    throw failed.signal.reason ?? error;
  });
}

async function unpackEntry(zip: yauzl.ZipFile, entry: yauzl.Entry, into: Unpacker): Promise<void> {
  const { fileName, externalFileAttributes, uncompressedSize } = entry;
  const mode = externalFileAttributes >>> 16;
  if (fileName.endsWith('/')) return into.folder(fileName, mode || 0o755);
  const content = await promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip))(entry);
  const isLink = (mode & constants.S_IFMT) === constants.S_IFLNK && uncompressedSize <= MAX_LINK_BYTES;
  return isLink ? into.symbolicLink(fileName, await text(content)) : into.file(fileName, mode || 0o644, content);
}

export async function unpackZip(archive: string, into: Unpacker): Promise<void> {
  const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(archive, { lazyEntries: true });
  try {
    await new Promise((resolve, reject) => {
      zip.on('entry', (entry) => void unpackEntry(zip, entry, into).then(() => zip.readEntry(), reject));
      zip.on('end', resolve).on('error', reject).readEntry();
    });
  } finally {
    zip.close();
  }
}
