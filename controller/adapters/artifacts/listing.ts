// What an artifact holds, apart from the times and the order in which its files were packed.

import { createGunzip } from 'node:zlib';
import { Parser } from 'tar';
import { sha256 } from '@/controller/base/digest';
import type { Content } from '@/controller/ports/artifact-store';
import { formatBytes } from '@/lib/format/quantities';
import { isGzip, isTar } from './preview';

const DIGEST_LENGTH = 12;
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
      lines.push(lineOf(path, await bytesOf(await openWithin(() => open(path), budget), budget)));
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

function lineOf(name: string, bytes: Buffer): string {
  const digest = sha256(bytes, DIGEST_LENGTH);
  return `${name && `${name}: `}${formatBytes(bytes.length)}, SHA-256 ${digest}`;
}

async function linesOfFile(stored: Buffer, budget: ReadBudget): Promise<string[]> {
  if (stored.toString('latin1', 0, 4) === 'PK\u0003\u0004') throw new Error('a zip file changes with its files’ times');
  const bytes = isGzip(stored) ? await bytesOf({ kind: 'file', stream: createGunzip().end(stored) }, budget) : stored;
  if (!isTar(bytes)) return [lineOf('', bytes)];
  const lines: string[] = [];
  const parser = new Parser({
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on('data', (chunk) => chunks.push(chunk));
      entry.on('end', () =>
        lines.push(
          entry.type === 'File'
            ? lineOf(entry.path, Buffer.concat(chunks))
            : `${entry.path} ${entry.linkpath ?? ''}`.trim(),
        ),
      );
    },
  });
  parser.write(bytes);
  return lines;
}
