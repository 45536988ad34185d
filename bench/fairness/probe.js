// Loaded into the server under test. On SIGUSR2 it prints the longest stall of the event loop since the last signal,
// in the thread's CPU time, which a busy machine does not lengthen, and in wall time.
import { openSync, readSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

const TICK_MS = 5;

if (isMainThread) {
  const file = openSync('/proc/thread-self/schedstat');
  const buffer = Buffer.alloc(64);
  const now = () => ({
    cpuMs: Number.parseInt(buffer.toString('latin1', 0, readSync(file, buffer, 0, buffer.length, 0)), 10) / 1e6,
    wallMs: performance.now(),
  });
  let [last, longest, count] = [now(), { cpuMs: 0, wallMs: 0 }, 0];
  const tick = () => {
    const next = now();
    for (const key of ['cpuMs', 'wallMs']) longest[key] = Math.max(longest[key], next[key] - last[key]);
    last = next;
  };
  setInterval(tick, TICK_MS).unref();
  process.on('SIGUSR2', () => {
    tick();
    console.log(`stall ${++count} ${JSON.stringify(longest)}`);
    longest = { cpuMs: 0, wallMs: 0 };
  });
}
