// What running processes have used, from Linux's /proc.
import { readFileSync } from 'node:fs';

/** /proc counts in hundredths of a second, whatever the kernel's own tick. */
const TICK_MS = 10;

export type Pids = readonly (number | string | undefined)[];

function sum(pids: Pids, file: string, read: (text: string) => number): number {
  return pids.reduce<number>((total, pid) => total + read(readFileSync(`/proc/${pid}/${file}`, 'utf8')), 0);
}

export function cpuMs(pids: Pids): number {
  return sum(pids, 'stat', (stat) => {
    const [user, system] = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12);
    return (Number(user) + Number(system)) * TICK_MS;
  });
}

/** Of the calling thread alone, and unlike the time of day, the same on a busy machine. */
export function threadCpuMs(): number {
  // Asking brings the kernel's account of this thread up to date.
  process.cpuUsage();
  return Number.parseInt(readFileSync('/proc/thread-self/schedstat', 'latin1'), 10) / 1e6;
}

/** Resident now (`VmRSS`), or at its peak (`VmHWM`). */
export function memoryMb(pids: Pids, field: 'VmRSS' | 'VmHWM'): number {
  return sum(pids, 'status', (status) => (Number(status.split(`${field}:`)[1]?.split('kB')[0]) * 1024) / 1e6);
}
