// A log holds only what the step wrote. Beside it we note, now and then, how long it was at what time.

import { appendFileSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { unlessMissing } from '@/controller/adapters/executor/files';
import { type CancelTimer, systemClock } from '@/controller/base/clock';

/** How exact a line's time is. */
const MARK_EVERY_MS = 250;

function timesFileOf(log: string): string {
  return `${log}.times`;
}

export class LogTimer {
  private readonly sizes = new Map<string, number>();
  private cancelMark?: CancelTimer;

  constructor(private readonly logs: readonly string[]) {}

  /** One of the logs may have grown. */
  touch(): void {
    this.cancelMark ??= systemClock.after(MARK_EVERY_MS, () => {
      this.cancelMark = undefined;
      for (const log of this.logs) this.mark(log);
    });
  }

  /** What was written since the last mark takes the time of the file. */
  close(): void {
    this.cancelMark?.();
  }

  private mark(log: string): void {
    try {
      const { size, mtimeMs } = statSync(log);
      if (size > (this.sizes.get(log) ?? 0)) appendFileSync(timesFileOf(log), `${size} ${Math.round(mtimeMs)}\n`);
      this.sizes.set(log, size);
    } catch {
      // The log is not there yet, or the disk is full: its lines get a later time.
    }
  }
}

/** Gives the time by which the log had reached an offset; past the last mark, nothing. */
export async function readTimes(log: string): Promise<(offset: number) => number | undefined> {
  const text = (await readFile(timesFileOf(log), 'latin1').catch(unlessMissing)) ?? '';
  const marks = Array.from(text.matchAll(/^(\d+) (\d+)\n/gm), ([, size, atMs]) => ({
    size: Number(size),
    atMs: Number(atMs),
  }));
  let next = 0;
  // Lines are read in order, so the search goes on from where it was.
  return (offset) => {
    while ((marks[next]?.size ?? Infinity) < offset) next++;
    return marks[next]?.atMs;
  };
}
