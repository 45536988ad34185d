import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { type Progress, parseProgress } from '@/lib/model/progress';

export const PROGRESS_FILE = 'progress';
const TAIL_BYTES = 512;

/** The last `N/M` in a file that the step appends to or overwrites. */
export function readProgress(file: string): Progress | undefined {
  return readTail(file)
    .map(parseProgress)
    .findLast((progress) => progress !== undefined);
}

function readTail(file: string): string[] {
  let descriptor: number | undefined;
  try {
    // The step owns this name: it could be a link to a file of ours, or a pipe that never opens.
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const start = Math.max(0, fstatSync(descriptor).size - TAIL_BYTES);
    const tail = Buffer.alloc(TAIL_BYTES);
    const lines = tail.toString('latin1', 0, readSync(descriptor, tail, 0, TAIL_BYTES, start)).split('\n');
    return start > 0 ? lines.slice(1) : lines;
  } catch {
    return [];
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
