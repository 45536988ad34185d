// Loaded into a server by `probe.ts`. On SIGUSR2 it prints what the process holds. It needs Linux's /proc.
import { readdirSync, readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { isMainThread } from 'node:worker_threads';

export interface Reading {
  /** Of the JavaScript heap and of buffers, after a collection. */
  readonly heapMb: number;
  /** Open files, pipes and sockets. */
  readonly handles: number;
  readonly timers: number;
  /** The most CPU time that the event loop took without a turn for timers, since the last reading. */
  readonly stallMs: number;
}

const TICK_MS = 10;

/** Of this thread alone, and unlike the time of day, the same on a busy machine. */
function threadCpuMs(): number {
  return Number.parseInt(readFileSync('/proc/thread-self/schedstat', 'latin1'), 10) / 1e6;
}

if (isMainThread) {
  setFlagsFromString('--expose-gc');
  const collect: () => void = runInNewContext('gc');
  let [tickMs, stallMs, count] = [threadCpuMs(), 0, 0];
  const tick = (): void => {
    const nowMs = threadCpuMs();
    stallMs = Math.max(stallMs, nowMs - tickMs);
    tickMs = nowMs;
  };
  setInterval(tick, TICK_MS).unref();
  process.on('SIGUSR2', () => {
    tick();
    collect();
    collect();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    const reading: Reading = {
      heapMb: Math.round((heapUsed + arrayBuffers) / 1e5) / 10,
      handles: readdirSync('/proc/self/fd').length,
      timers: process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length,
      stallMs: Math.round(stallMs),
    };
    console.log(`reading ${++count} ${JSON.stringify(reading)}`);
    [tickMs, stallMs] = [threadCpuMs(), 0];
  });
}
