// The watchdog's program. It counts CPU time, so a process that is frozen or starved does not look like one that hangs.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { workerData } from 'node:worker_threads';
import { sleep, systemClock } from '@/controller/base/clock';
import type { WatchdogData } from './watchdog';

const { turn, name, folder, suffix, heldMs }: WatchdogData = workerData;

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

let seen: { readonly turn: number; readonly sinceMs: number } | undefined;
let file: string | undefined;
for (;;) {
  await sleep(systemClock, heldMs / 20);
  const current = Atomics.load(turn, 0);
  if (current !== seen?.turn) {
    if (file) rmSync(file, { force: true });
    file = undefined;
    seen = { turn: current, sinceMs: cpuMs() };
  } else if (current % 2 !== 0 && !file && cpuMs() - seen.sinceMs > heldMs) {
    file = join(folder, Buffer.from(name.subarray(0, name.indexOf(0))).toString() + suffix);
    writeFileSync(file, '');
  }
}
