import { posix } from 'node:path';
import { constants, createGunzip } from 'node:zlib';
import { Header, Parser, type ReadEntry } from 'tar';
import type { Content } from '@/controller/ports/artifact-store';
import type { ArtifactPreview, FileView, PreviewFile } from '@/lib/views/artifact-preview';

/** Of an artifact as stored, and again once unzipped, so that neither a huge file nor a zip bomb costs more. */
const READ_BYTES = 4 * 2 ** 20;
const TEXT_BYTES = 128 * 2 ** 10;
const MAX_FILES = 100;
const TAR_HEADER_BYTES = 512;
const TAR_SLICE_BYTES = 64 * 2 ** 10;
const IMAGE_TYPES: Partial<Record<string, string>> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.svg': 'image/svg+xml',
};

interface Prefix {
  readonly bytes: Buffer;
  readonly cut: boolean;
}

/** `name` is for a single file, and decides by its extension how that is shown. */
export async function previewOf(content: Content, name: string): Promise<ArtifactPreview> {
  if (content.kind === 'folder') {
    return {
      files: content.files.slice(0, MAX_FILES).map((file) => ({ name: file })),
      cut: content.files.length > MAX_FILES,
    };
  }
  const stored = await startOf(content.stream);
  const start = isGzip(stored.bytes) ? await unzipped(stored) : stored;
  if (isTar(start.bytes)) return filesOfTar(start);
  return { files: [{ name, size: content.size, view: viewOf(name, start) }], cut: false };
}

async function startOf(chunks: AsyncIterable<Uint8Array>): Promise<Prefix> {
  const read: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    read.push(chunk);
    size += chunk.length;
    if (size > READ_BYTES) break;
  }
  return { bytes: Buffer.concat(read), cut: size > READ_BYTES };
}

export function isGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

export function isTar(bytes: Buffer): boolean {
  try {
    return bytes.length >= TAR_HEADER_BYTES && new Header(bytes).cksumValid;
  } catch {
    return false;
  }
}

/** Data that only begins like gzip stays as it is. */
async function unzipped(stored: Prefix): Promise<Prefix> {
  const unzip = createGunzip({ finishFlush: constants.Z_SYNC_FLUSH });
  return startOf(unzip.end(stored.bytes)).then(
    ({ bytes, cut }) => ({ bytes, cut: cut || stored.cut }),
    () => stored,
  );
}

/** The parser takes each slice at once, and gives what there is of a file that is cut short. */
function filesOfTar({ bytes, cut }: Prefix): ArtifactPreview {
  const entries: { entry: ReadEntry; chunks: Buffer[] }[] = [];
  const parser = new Parser({
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      if (entry.type === 'File') entries.push({ entry, chunks });
      entry.on('data', (chunk) => chunks.push(chunk));
    },
  });
  for (let at = 0; at < bytes.length && entries.length <= MAX_FILES; at += TAR_SLICE_BYTES)
    parser.write(bytes.subarray(at, at + TAR_SLICE_BYTES));
  const files = entries.slice(0, MAX_FILES).map(({ entry: { path, size }, chunks }): PreviewFile => {
    const data = Buffer.concat(chunks);
    return { name: path, size, view: viewOf(path, { bytes: data, cut: data.length < size }) };
  });
  return { files, cut: cut || entries.length > MAX_FILES };
}

function viewOf(name: string, { bytes, cut }: Prefix): FileView {
  const extension = posix.extname(name).toLowerCase();
  const imageType = IMAGE_TYPES[extension];
  if (imageType)
    return cut
      ? { kind: 'opaque' }
      : { kind: 'image', dataUrl: `data:${imageType};base64,${bytes.toString('base64')}` };
  if (bytes.subarray(0, TEXT_BYTES).includes(0)) return { kind: 'opaque' };
  if (extension === '.html' || extension === '.htm') return { kind: 'html', text: bytes.toString(), cut };
  return { kind: 'text', text: bytes.toString('utf8', 0, TEXT_BYTES), cut: cut || bytes.length > TEXT_BYTES };
}
