// What an artifact holds, apart from the times and the order in which its files were packed.

import { createHash, type Hash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import { Parser } from 'tar';
import type { Content } from '@/controller/ports/artifact-store';
import { formatBytes } from '@/lib/format/quantities';
import { isGzip, isTar } from './preview';

const DIGEST_LENGTH = 12;
/** In a tar, this is at most 512 files. */
const BYTES_PER_TURN = 256 * 1024;
const TOO_MUCH = 'the runs’ artifacts are too large to read them all';

/** Shared by the artifacts of one request. */
export interface ReadBudget {
  bytes: number;
  files: number;
}

/** A line for each file, with its size and digest. `open` gives the artifact, or with a path one file of a folder. */
export async function listContent(open: (path?: string) => Promise<Content>, budget: ReadBudget): Promise<string> {
  const content = await openWithin(open, budget);
  if (content.kind === 'folder') {
    const lines: string[] = [];
    for (const path of content.files)
      lines.push(await lineOfFile(path, await bytesOf(await openWithin(() => open(path), budget), budget)));
    return lines.sort().join('\n');
  }
  return (await linesOfFile(await bytesOf(content, budget), budget)).sort().join('\n');
}

function openWithin(open: () => Promise<Content>, budget: ReadBudget): Promise<Content> {
  if (budget.files-- <= 0 || budget.bytes <= 0) throw new Error(TOO_MUCH);
  return open();
}

async function bytesOf(content: Content, budget: ReadBudget): Promise<Buffer> {
  if (content.kind === 'folder') return Buffer.alloc(0);
  if ((content.size ?? 0) > budget.bytes) content.stream.destroy(new Error(TOO_MUCH));
  const chunks: Buffer[] = [];
  for await (const chunk of content.stream) {
    budget.bytes -= chunk.length;
    if (budget.bytes < 0) throw new Error(TOO_MUCH);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function inTurns(bytes: Buffer, take: (slice: Buffer) => unknown): Promise<void> {
  for (let start = 0; start < bytes.length; start += BYTES_PER_TURN) {
    take(bytes.subarray(start, start + BYTES_PER_TURN));
    await nextTurn();
  }
}

function lineOf(name: string, size: number, hash: Hash): string {
  return `${name && `${name}: `}${formatBytes(size)}, SHA-256 ${hash.digest('hex').slice(0, DIGEST_LENGTH)}`;
}

async function lineOfFile(name: string, bytes: Buffer): Promise<string> {
  const hash = createHash('sha256');
  await inTurns(bytes, (slice) => hash.update(slice));
  return lineOf(name, bytes.length, hash);
}

async function linesOfFile(stored: Buffer, budget: ReadBudget): Promise<string[]> {
  if (stored.toString('latin1', 0, 4) === 'PK\u0003\u0004') throw new Error('a zip file changes with its files’ times');
  const bytes = isGzip(stored) ? await bytesOf({ kind: 'file', stream: createGunzip().end(stored) }, budget) : stored;
  if (!isTar(bytes)) return [await lineOfFile('', bytes)];
  const lines: string[] = [];
  const parser = new Parser({
    onReadEntry(entry) {
      const hash = createHash('sha256');
      entry.on('data', (chunk) => hash.update(chunk));
      entry.on('end', () =>
        lines.push(
          entry.type === 'File' ? lineOf(entry.path, entry.size, hash) : `${entry.path} ${entry.linkpath ?? ''}`.trim(),
        ),
      );
    },
  });
  await inTurns(bytes, (slice) => parser.write(slice));
  return lines;
}
