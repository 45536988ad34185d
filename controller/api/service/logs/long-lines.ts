// A match cannot be paused, and a large pattern may take seconds over one long line. Such lines queue for one thread.
import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { type CancelTimer, systemClock } from '@/controller/base/clock';
import { PACKAGE_ROOT } from '@/controller/base/package-root';
import type { Line } from '@/lib/views/logs';

const IDLE_MS = 1000;

const inTurn = pLimit(1);
let worker: Worker | undefined;
let cancelEnd: CancelTimer | undefined;

function endWorker(): void {
  void worker?.terminate();
  worker = undefined;
}

export function regexSpanInThread(pattern: string, text: string, signal: AbortSignal): Promise<Line['span']> {
  return inTurn(async () => {
    signal.throwIfAborted();
    cancelEnd?.();
    worker ??= new Worker(join(PACKAGE_ROOT, 'dist', 'regex-thread.js'));
    worker.postMessage([pattern, text]);
    try {
      const [span] = await once(worker, 'message', { signal });
      cancelEnd = systemClock.after(IDLE_MS, endWorker);
      return span;
    } catch (error) {
      endWorker();
      throw error;
    }
  });
}
