import { existsSync, readFileSync } from 'node:fs';

const SCHEDSTAT = `/proc/self/task/${process.pid}/schedstat`;
const isLinux = existsSync(SCHEDSTAT);

/** The CPU time of the thread that runs the event loop, which a busy machine changes little. Outside Linux, of all. */
export function mainThreadMs(): number {
  // Asking also brings the kernel's account of this thread up to date.
  const { user, system } = process.cpuUsage();
  return isLinux ? Number.parseInt(readFileSync(SCHEDSTAT, 'utf8'), 10) / 1e6 : (user + system) / 1000;
}
