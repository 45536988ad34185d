import type { FileHandle } from 'node:fs/promises';
import type { LogLine } from '@/controller/ports/logs';
import { BLOCK_BYTES } from './line-index';

export const LINE_LIMIT_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

/** Cuts a growing file into lines, from a given one on, holding no more than a block and one line in memory. */
export class LineReader {
  /** Some line was longer than the limit. */
  shortened = false;
  private offset: number;
  private number: number;
  private parts: Buffer[] = [];
  private lineBytes = 0;

  constructor(
    private readonly file: FileHandle,
    start: { readonly offset: number; readonly line: number },
    private readonly from: number,
    private readonly timeAt: (offset: number) => number | undefined,
  ) {
    this.offset = start.offset;
    this.number = start.line;
  }

  /** The lines that end in the next block, or `undefined` at the end of the file. */
  async next(): Promise<LogLine[] | undefined> {
    const { buffer, bytesRead } = await this.file.read(Buffer.allocUnsafe(BLOCK_BYTES), 0, BLOCK_BYTES, this.offset);
    if (bytesRead === 0) return undefined;
    const block = buffer.subarray(0, bytesRead);
    const lines: LogLine[] = [];
    let start = 0;
    for (let end = block.indexOf(NEWLINE); end >= 0; start = end + 1, end = block.indexOf(NEWLINE, start)) {
      this.add(block.subarray(start, end));
      lines.push(...this.take(this.offset + end + 1));
    }
    // A copy, so that a line that trickles in does not hold a block for each of its parts.
    this.add(Buffer.from(block.subarray(start)));
    this.offset += bytesRead;
    return lines;
  }

  /** The text after the last newline, once no more will come. */
  rest(): LogLine[] {
    return this.lineBytes > 0 ? this.take(this.offset) : [];
  }

  private add(part: Buffer): void {
    if (this.lineBytes < LINE_LIMIT_BYTES && this.number >= this.from) this.parts.push(part);
    this.lineBytes += part.length;
  }

  private take(endOffset: number): LogLine[] {
    const { parts, lineBytes } = this;
    const number = this.number++;
    this.parts = [];
    this.lineBytes = 0;
    if (number < this.from) return [];
    const left = lineBytes - LINE_LIMIT_BYTES;
    this.shortened ||= left > 0;
    const text = Buffer.concat(parts).toString('utf8', 0, LINE_LIMIT_BYTES).replace(/\r$/, '');
    return [{ number, text: left > 0 ? `${text} [${left} more bytes]` : text, timeMs: this.timeAt(endOffset) }];
  }
}
