import { Worker } from 'node:worker_threads';
import { threadFile } from '@/controller/base/thread';

const NAME_BYTES = 252;

interface Options {
  readonly folder: string;
  readonly suffix: string;
  readonly heldMs: number;
}

export interface WatchdogData extends Options {
  /** Odd while something named has the thread. */
  readonly turn: Int32Array;
  /** It ends at the first zero. */
  readonly name: Uint8Array;
}

/** A thread that keeps a file, named after what holds the main thread, for as long as that has held it too long. */
export class Watchdog {
  private readonly turn = new Int32Array(new SharedArrayBuffer(4));
  private readonly name = Buffer.from(new SharedArrayBuffer(NAME_BYTES));
  private readonly worker: Worker;

  constructor(options: Options, onError: (error: unknown) => void) {
    const workerData: WatchdogData = { ...options, turn: this.turn, name: this.name };
    this.worker = new Worker(threadFile('watchdog-thread'), { execArgv: [], workerData });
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
