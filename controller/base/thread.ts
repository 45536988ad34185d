// Work that could hold the event loop for long runs in a thread of its own, which ends with it.
import { join } from 'node:path';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import pLimit from 'p-limit';
import { PACKAGE_ROOT } from './package-root';

const THREADS_PER_PROGRAM = 2;
const HEAP_MB = 512;

export interface ThreadOptions {
  /** Called as the thread starts, after any wait for its turn. The thread is ended when the signal aborts. */
  readonly signal?: () => AbortSignal;
}

/** `program` is the name in dist/ of a file that calls `serveThread`; scripts/build.ts lists them. */
export function threadOf<Input, Output>(program: string): (input: Input, options?: ThreadOptions) => Promise<Output> {
  const inTurn = pLimit(THREADS_PER_PROGRAM);
  return (input, options) =>
    inTurn(async () => {
      const signal = options?.signal?.();
      signal?.throwIfAborted();
      const worker = new Worker(join(PACKAGE_ROOT, 'dist', `${program}.js`), {
        workerData: input,
        resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
      });
      try {
        return await new Promise<Output>((resolve, reject) => {
          worker.once('message', resolve).on('error', reject);
          worker.once('exit', () => reject(new Error(`the thread ${program} ended without an answer`)));
          signal?.addEventListener('abort', () => reject(signal.reason), { once: true });
        });
      } finally {
        void worker.terminate();
      }
    });
}

export async function serveThread<Input, Output>(work: (input: Input) => Output | Promise<Output>): Promise<void> {
  parentPort?.postMessage(await work(workerData));
}
