// Work that cannot be paused, and could hold the event loop for long, runs in a thread of its own.
import { once } from 'node:events';
import { join } from 'node:path';
import { parentPort, Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { type CancelTimer, systemClock } from './clock';
import { PACKAGE_ROOT } from './package-root';

const THREADS_PER_PROGRAM = 2;
const HEAP_MB = 512;
/** Jobs tend to come in a row, and starting a thread takes longer than many of them. */
const IDLE_MS = 1000;

export interface ThreadOptions {
  /** Called as the job starts, after any wait for its turn. The thread is ended when the signal aborts. */
  readonly signal?: () => AbortSignal;
}

/** scripts/build.ts lists the programs. */
export function threadFile(program: string): string {
  return join(PACKAGE_ROOT, 'dist', `${program}.js`);
}

/** `program` is one that calls `serveThread`. */
export function threadOf<Input, Output>(program: string): (input: Input, options?: ThreadOptions) => Promise<Output> {
  const inTurn = pLimit(THREADS_PER_PROGRAM);
  const idle = new Map<Worker, CancelTimer>();

  function forget(worker: Worker): void {
    idle.get(worker)?.();
    idle.delete(worker);
  }

  function end(worker: Worker): void {
    forget(worker);
    void worker.terminate();
  }

  function start(): Worker {
    const worker: Worker = new Worker(threadFile(program), {
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    });
    return worker
      .on('error', () => forget(worker))
      .on('exit', () => worker.emit('error', new Error(`the thread ${program} ended without an answer`)));
  }

  return (input, options) =>
    inTurn(async () => {
      const signal = options?.signal?.();
      signal?.throwIfAborted();
      const [worker = start()] = idle.keys();
      forget(worker);
      try {
        worker.postMessage(input);
        const [output] = await once(worker, 'message', { signal });
        idle.set(
          worker,
          systemClock.after(IDLE_MS, () => end(worker)),
        );
        return output;
      } catch (error) {
        end(worker);
        throw signal?.aborted ? signal.reason : error;
      }
    });
}

/** A job that throws ends its thread, and the caller gets the error. */
export function serveThread<Input, Output>(work: (input: Input) => Output | Promise<Output>): void {
  parentPort?.on('message', async (input: Input) => parentPort?.postMessage(await work(input)));
}
