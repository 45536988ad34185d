import { Worker } from 'node:worker_threads';

const NAME_BYTES = 252;

/** It counts CPU time, so a process that is frozen or starved does not look like one that hangs. */
const SCRIPT = `
const { rmSync, writeFileSync } = require('node:fs');
const { memory, folder, suffix, heldMs } = require('node:worker_threads').workerData;
const cpuMs = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1000;
let seen, sinceMs, file;
setInterval(() => {
  const turn = Atomics.load(new Int32Array(memory), 0);
  if (turn !== seen) {
    if (file) rmSync(file, { force: true });
    [seen, sinceMs, file] = [turn, cpuMs(), undefined];
  } else if (turn % 2 !== 0 && !file && cpuMs() - sinceMs > heldMs) {
    file = folder + '/' + Buffer.from(memory, 4).toString().split('\\0')[0] + suffix;
    writeFileSync(file, '');
  }
}, heldMs / 20);
`;

/** A thread that keeps a file, named after what holds the main thread, for as long as that has held it too long. */
export class Watchdog {
  private readonly memory = new SharedArrayBuffer(4 + NAME_BYTES);
  /** Odd while something named has the thread. */
  private readonly turn = new Int32Array(this.memory, 0, 1);
  private readonly name = Buffer.from(this.memory, 4);
  private readonly worker: Worker;

  constructor(options: { folder: string; suffix: string; heldMs: number }, onError: (error: unknown) => void) {
    this.worker = new Worker(SCRIPT, { eval: true, execArgv: [], workerData: { ...options, memory: this.memory } });
    this.worker.on('error', onError).unref();
  }

  enter(name: string): void {
    this.name.write(`${name}\0`);
    Atomics.add(this.turn, 0, 1);
  }

  leave(): void {
    Atomics.add(this.turn, 0, 1);
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }
}
