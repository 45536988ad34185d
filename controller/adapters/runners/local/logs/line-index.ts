import type { FileHandle } from 'node:fs/promises';

export const BLOCK_BYTES = 64 * 1024;
const BLOCKS_PER_READ = 32;
const NEWLINE = 0x0a;

/** Counts four bytes at a time, which makes the index of a large log several times faster to build. */
function countNewlines(bytes: Uint8Array): number {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  let count = 0;
  for (let i = 0; i < words.length; i++) {
    const zeroed = (words[i] ?? 0) ^ 0x0a0a0a0a;
    const flags = ~((((zeroed & 0x7f7f7f7f) + 0x7f7f7f7f) | zeroed) >>> 7) & 0x01010101;
    count += Math.imul(flags, 0x01010101) >>> 24;
  }
  for (let i = words.length * 4; i < bytes.length; i++) if (bytes[i] === NEWLINE) count++;
  return count;
}

export interface Extent {
  readonly size: number;
  /** Lines that have their newline. */
  readonly lines: number;
  /** Text follows the last newline. */
  readonly unfinished: boolean;
}

/** How many lines end before each block of a file that only grows. */
export class LineIndex {
  private readonly linesBefore = [0];
  private extent: Extent = { size: 0, lines: 0, unfinished: false };
  private queue: Promise<unknown> = Promise.resolve();

  /** Reads what the file has gained since the last call. */
  extend(file: FileHandle, size: number): Promise<Extent> {
    const extended = this.queue.then(() => this.scan(file, size));
    this.queue = extended.catch(() => undefined);
    return extended;
  }

  /** An offset at or before the start of a line, and the number of the line that this offset is in. */
  seek(line: number): { offset: number; line: number } {
    const block = Math.max(
      0,
      this.linesBefore.findLastIndex((ended) => ended < line - 1),
    );
    return { offset: block * BLOCK_BYTES, line: (this.linesBefore[block] ?? 0) + 1 };
  }

  /** The number of the line that an offset is in, if a block that the index has reached begins there. */
  lineAt(offset: number): number | undefined {
    const ended = this.linesBefore[offset / BLOCK_BYTES];
    return ended === undefined ? undefined : ended + 1;
  }

  private async scan(file: FileHandle, size: number): Promise<Extent> {
    let offset = (this.linesBefore.length - 1) * BLOCK_BYTES;
    if (size <= this.extent.size) return this.extent;
    const buffer = new Uint8Array(Math.min(size - offset, BLOCKS_PER_READ * BLOCK_BYTES));
    for (let more = true; more && offset < size; offset += buffer.length) {
      const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, size - offset), offset);
      more = bytesRead === buffer.length;
      for (let start = 0; start < bytesRead; start += BLOCK_BYTES) {
        const block = buffer.subarray(start, Math.min(start + BLOCK_BYTES, bytesRead));
        const lines = (this.linesBefore.at(-1) ?? 0) + countNewlines(block);
        if (block.length === BLOCK_BYTES) this.linesBefore.push(lines);
        this.extent = { size: offset + start + block.length, lines, unfinished: block.at(-1) !== NEWLINE };
      }
    }
    return this.extent;
  }
}
