// Loaded into a server by `probe.ts`. On SIGUSR2 it prints what the process holds. It needs Linux's /proc.
import { readdirSync } from 'node:fs';
import { getHeapCodeStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { isMainThread } from 'node:worker_threads';
import { threadCpuMs } from './usage';

export interface AgentSettings {
  /** How often it looks. A stall may read up to this much too long. */
  readonly tickMs: number;
  /** Whether garbage is collected at each reading, which spares the next trial that work. */
  readonly collects: boolean;
}

export interface Reading {
  /** Of the JavaScript heap and of buffers. */
  readonly heapMb: number;
  /** The part of that which is compiled code. It can grow for a long time, and pass for a leak. */
  readonly codeMb: number;
  /** Open files, pipes and sockets. */
  readonly handles: number;
  readonly timers: number;
  /** The most CPU time that the event loop took without a turn for timers, since the last reading. */
  readonly stallMs: number;
  /** The same by the time of day. */
  readonly wallStallMs: number;
}

declare const SETTINGS: AgentSettings;

if (isMainThread) {
  if (SETTINGS.collects) setFlagsFromString('--expose-gc');
  const collect: (() => void) | undefined = SETTINGS.collects ? runInNewContext('gc') : undefined;
  let [cpuMs, wallMs, stallMs, wallStallMs, count] = [threadCpuMs(), performance.now(), 0, 0, 0];
  const tick = (): void => {
    const [cpuBeforeMs, wallBeforeMs] = [cpuMs, wallMs];
    [cpuMs, wallMs] = [threadCpuMs(), performance.now()];
    stallMs = Math.max(stallMs, cpuMs - cpuBeforeMs);
    wallStallMs = Math.max(wallStallMs, wallMs - wallBeforeMs);
  };
  setInterval(tick, SETTINGS.tickMs).unref();
  process.on('SIGUSR2', () => {
    tick();
    collect?.();
    collect?.();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    const reading: Reading = {
      heapMb: Math.round((heapUsed + arrayBuffers) / 1e5) / 10,
      codeMb: Math.round(getHeapCodeStatistics().code_and_metadata_size / 1e5) / 10,
      handles: readdirSync('/proc/self/fd').length,
      timers: process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length,
      stallMs: Math.round(stallMs),
      wallStallMs: Math.round(wallStallMs),
    };
    console.log(`reading ${++count} ${JSON.stringify(reading)}`);
    [cpuMs, wallMs, stallMs, wallStallMs] = [threadCpuMs(), performance.now(), 0, 0];
  });
}
