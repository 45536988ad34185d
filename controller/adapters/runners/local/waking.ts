import { watch } from 'node:fs';
import { type CancelTimer, every, systemClock } from '@/controller/base/clock';
import type { Unsubscribe } from '@/lib/base/emitter';

const FALLBACK_POLL_MS = 250;

/** Wakes one waiter. A notification that comes while nobody waits is kept, so none is lost. */
export class ChangeNotifier {
  private pending = false;
  private wake?: () => void;

  readonly notify = (): void => {
    this.pending = true;
    this.wake?.();
  };

  async wait(timeoutMs?: number): Promise<void> {
    if (!this.pending) {
      const cancel = timeoutMs === undefined ? undefined : systemClock.after(timeoutMs, this.notify);
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      cancel?.();
    }
    this.pending = false;
  }
}

/** Tells of changes in a folder, with the file's name if it is known. Polls where the system has no watch to give. */
export function watchFolder(folder: string, listener: (name?: string) => void): Unsubscribe {
  let stopPolling: CancelTimer | undefined;
  const poll = (): void => {
    stopPolling ??= every(systemClock, FALLBACK_POLL_MS, listener);
  };
  try {
    const watcher = watch(folder, (_event, name) => listener(name ?? undefined)).on('error', poll);
    return () => {
      watcher.close();
      stopPolling?.();
    };
  } catch {
    poll();
    return () => stopPolling?.();
  }
}
