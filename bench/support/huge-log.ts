// A log of 200 MB, and what `grep -c` takes to search it.
import { execFileSync, spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const LINE = '2026-01-05T10:15:32.481Z INFO  [worker-7] stored batch 48213 of the orders table (512 rows) in 38 ms';
const HALF = `yes '${LINE}' | head -n 990000`;

/** Prints the log. */
export const LOG_SOURCE = `${HALF}; echo 'the request timed out after 30 s'; ${HALF}; echo the very end`;

/** Gives the path of a copy, which the caller removes. */
export function writeLog(): string {
  const path = join(tmpdir(), `headway-bench-${process.pid}.log`);
  execFileSync('sh', ['-c', `(${LOG_SOURCE}) > "$0"`, path]);
  return path;
}

/** In milliseconds of CPU. Plain text matches in any case, as it does in the dashboard. */
export function grepCount(path: string, pattern: string, isRegex: boolean): number {
  const timed = ['-c', 'TIMEFORMAT="%U %S"; time grep -c "$@"', 'grep', isRegex ? '-P' : '-iF', pattern, path];
  const [user = 0, system = 0] = spawnSync('bash', timed, { encoding: 'utf8' }).stderr.split(' ').map(Number);
  return Math.round((user + system) * 1000);
}
