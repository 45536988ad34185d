import { isAscii } from 'node:buffer';
import type { FileHandle } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { LogLine } from '@/controller/ports/logs';
import { BLOCK_BYTES, type LineIndex } from './line-index';

export const LINE_LIMIT_BYTES = 64 * 1024;
const NEWLINE = 0x0a;
const BLOCKS_PER_SEARCH_READ = 16;

/** Cuts a growing file into lines, from a given one on, holding no more than one read and one line in memory. */
export class LineReader {
  /** Some line was longer than the limit. */
  shortened = false;
  private offset: number;
  private number: number;
  private parts: Buffer[] = [];
  private lineBytes = 0;
  /** What has been read from `offset` on. */
  private unread: Buffer = Buffer.alloc(0);
  private buffer?: Buffer;

  constructor(
    private readonly file: FileHandle,
    private readonly index: LineIndex,
    private readonly from: number,
    private readonly timeAt: (offset: number) => number | undefined,
  ) {
    const start = index.seek(from);
    this.offset = start.offset;
    this.number = start.line;
  }

  /** The lines that end in the next block, or `undefined` at the end of the file. */
  async next(): Promise<LogLine[] | undefined> {
    if (!(await this.read(BLOCK_BYTES))) return undefined;
    const lines: LogLine[] = [];
    this.cutBlock(lines);
    return lines;
  }

  /** Like `next`, but it passes over blocks that cannot match, apart from the lines that reach across their edges. */
  async nextMatching(mayMatch: (text: string) => boolean): Promise<LogLine[] | undefined> {
    if (this.unread.length > 0) await nextTurn();
    else if (!(await this.read(BLOCKS_PER_SEARCH_READ * BLOCK_BYTES))) return undefined;
    const lines: LogLine[] = [];
    for (let isWhole = false; !isWhole && this.unread.length > 0; ) isWhole = this.cutBlock(lines, mayMatch);
    return lines;
  }

  /** The text after the last newline, once no more will come. */
  rest(): LogLine[] {
    return this.lineBytes > 0 ? this.take(this.offset) : [];
  }

  private async read(length: number): Promise<boolean> {
    this.buffer ??= Buffer.allocUnsafe(length);
    const { bytesRead } = await this.file.read(this.buffer, 0, length, this.offset);
    this.unread = this.buffer.subarray(0, bytesRead);
    return bytesRead > 0;
  }

  /** Adds the lines that end in the next block, and tells whether those were all of them. */
  private cutBlock(lines: LogLine[], mayMatch?: (text: string) => boolean): boolean {
    const block = this.unread.subarray(0, BLOCK_BYTES);
    const [first, last] = [block.indexOf(NEWLINE), block.lastIndexOf(NEWLINE)];
    const nextNumber = this.index.lineAt(this.offset + block.length);
    const inner = block.subarray(first + 1, last + 1);
    const isPassed = mayMatch && nextNumber && !mayMatch(inner.toString(isAscii(inner) ? 'latin1' : 'utf8'));
    if (first >= 0) {
      this.add(block.subarray(0, first));
      lines.push(...this.take(this.offset + first + 1));
    }
    if (isPassed) this.number = nextNumber;
    for (let start = first + 1; !isPassed && start <= last; this.number++) {
      const end = block.indexOf(NEWLINE, start);
      if (this.number >= this.from)
        lines.push(this.lineOf(this.number, block.toString('utf8', start, end), this.offset + end + 1));
      start = end + 1;
    }
    // A copy, since the buffer is read into again.
    this.add(Buffer.from(block.subarray(last + 1)));
    this.offset += block.length;
    this.unread = this.unread.subarray(block.length);
    return !isPassed;
  }

  private lineOf(number: number, text: string, endOffset: number, note = ''): LogLine {
    return { number, text: (text.endsWith('\r') ? text.slice(0, -1) : text) + note, timeMs: this.timeAt(endOffset) };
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
    const text = Buffer.concat(parts).toString('utf8', 0, LINE_LIMIT_BYTES);
    return [this.lineOf(number, text, endOffset, left > 0 ? ` [${left} more bytes]` : '')];
  }
}
