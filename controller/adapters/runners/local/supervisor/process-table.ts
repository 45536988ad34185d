// The machine's processes: from /proc where there is one, and from `ps` elsewhere.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';

export interface ProcessEntry {
  readonly pid: number;
  readonly parentPid: number;
  /** `ps` knows no sessions everywhere, so there it is the process group. */
  readonly sessionId: number;
  readonly name: string;
  /** When it started, in a form that is only compared. */
  readonly startStamp: string;
}

/** Pids are reused, so it takes all three to identify a process. */
export interface ProcessId {
  readonly pid: number;
  readonly bootId: string;
  readonly startStamp: string;
}

const HAS_PROC = existsSync('/proc/self/stat');
/** Places in /proc/PID/stat, counted from the field after the name. */
const STAT = { state: 0, parent: 1, session: 3, startTime: 19, codeStart: 23 } as const;

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    // It has ended, or is somebody else's.
    return '';
  }
}

export const BOOT_ID = readProc('sys/kernel/random/boot_id').trim();

function statFields(stat: string): string[] {
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** From a line of /proc/PID/stat, or from what `ps -o lstart=` prints. */
export function startStampOf(description: string): string {
  return description.includes(')') ? (statFields(description)[STAT.startTime] ?? '') : description.trim();
}

function fromProc(pid: number): ProcessEntry | undefined {
  const stat = readProc(`${pid}/stat`);
  const fields = statFields(stat);
  if (stat === '' || fields[STAT.state] === 'Z') return undefined;
  return {
    pid,
    parentPid: Number(fields[STAT.parent]),
    sessionId: Number(fields[STAT.session]),
    name: stat.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')')),
    startStamp: fields[STAT.startTime] ?? '',
  };
}

export function listWithPs(): ProcessEntry[] {
  // The supervisor asks in the same locale and zone, whatever its step sets.
  const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC0' };
  const columns = ['pid=', 'ppid=', 'pgid=', 'stat=', 'lstart=', 'comm='].flatMap((column) => ['-o', column]);
  const table = execFileSync('ps', ['-A', ...columns], { encoding: 'utf8', env });
  const rows = table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(\S.*? \d{4}) +(.*)$/gm);
  return Array.from(rows, ([, pid, parent, group, startStamp = '', name = '']) => ({
    pid: Number(pid),
    parentPid: Number(parent),
    sessionId: Number(group),
    name,
    startStamp,
  }));
}

/** A zombie counts as gone. */
function findProcess(pid: number): ProcessEntry | undefined {
  return HAS_PROC ? fromProc(pid) : listWithPs().find((entry) => entry.pid === pid);
}

export function isAlive(id: ProcessId | undefined): boolean {
  return id?.bootId === BOOT_ID && findProcess(id.pid)?.startStamp === id.startStamp;
}

let self: ProcessId | undefined;

export function currentProcess(): ProcessId {
  self ??= { pid: process.pid, bootId: BOOT_ID, startStamp: findProcess(process.pid)?.startStamp ?? '' };
  return self;
}

/**
 * The environment that a process started with, each entry between two NULs; empty if it may not be read. In the middle
 * of an `exec` or an exit, a process has none.
 */
export function environmentOf(pid: number): string | undefined {
  const environment = readProc(`${pid}/environ`);
  if (environment !== '' || !HAS_PROC) return `\0${environment}`;
  const hasProgram = Number(statFields(readProc(`${pid}/stat`))[STAT.codeStart]) > 0;
  return hasProgram ? `\0${readProc(`${pid}/environ`)}` : undefined;
}

function listFrom(lowestPid: number): ProcessEntry[] {
  if (!HAS_PROC) return listWithPs();
  const newestPid = Number(readProc('loadavg').split(' ').at(-1));
  const from = newestPid >= lowestPid ? lowestPid : 0;
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid >= from)
    .flatMap((pid) => fromProc(pid) ?? []);
}

let nextScan: { lowestPid: number; readonly table: Promise<ProcessEntry[]> } | undefined;

/** At least the processes from `lowestPid` up, or all if pids have wrapped. Callers of one moment share a scan. */
export function listProcesses(lowestPid: number): Promise<ProcessEntry[]> {
  nextScan ??= {
    lowestPid,
    table: setImmediate().then(() => {
      const from = nextScan?.lowestPid ?? 0;
      nextScan = undefined;
      return listFrom(from);
    }),
  };
  nextScan.lowestPid = Math.min(nextScan.lowestPid, lowestPid);
  return nextScan.table;
}
