// A journal is a few lines that the supervisor and the server append, each with one write. A line counts once its
// newline is there, and it fits the block that the claim took, so an exit code is published even on a full disk.
import { appendFileSync, readFileSync } from 'node:fs';
import { isMissing } from '@/controller/adapters/executor/files';
import { type ProcessId, startStampOf } from './process-table';

export interface ProcessJournal {
  /** The supervisor that created the journal. */
  readonly claim?: ProcessId;
  readonly exitCode?: number;
  /** It was told to stop, and gets SIGKILL at this time. */
  readonly killAtMs?: number;
  /** Not all output reached the log. */
  readonly logCut: boolean;
  /** Standard output could not be kept for the result. */
  readonly stdoutLost: boolean;
}

export function readJournal(path: string): ProcessJournal | undefined {
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
  const number = (word: string): number | undefined => {
    const digits = new RegExp(`^${word} (\\d+)\n`, 'm').exec(text)?.[1];
    return digits === undefined ? undefined : Number(digits);
  };
  const [, pid, bootId = '', self = ''] = /^claim (\d+) (\S*) (.*)\n/m.exec(text) ?? [];
  return {
    claim: pid === undefined ? undefined : { pid: Number(pid), bootId, startStamp: startStampOf(self) },
    exitCode: number('exit'),
    killAtMs: number('stop'),
    logCut: text.includes('\ncut\n'),
    stdoutLost: text.includes('\nlost\n'),
  };
}

export function noteStop(path: string, killAtMs: number): void {
  try {
    appendFileSync(path, `stop ${killAtMs}\n`);
  } catch {
    // The note only lets a restarted server keep the deadline. The stop must go ahead without it.
  }
}
