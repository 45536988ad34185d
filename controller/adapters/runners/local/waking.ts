import { watch } from 'node:fs';
import type { Unsubscribe } from '@/controller/ports/store';

const FALLBACK_POLL_MS = 250;

/** Wakes one waiter. A ring that comes while nobody waits is kept, so none is lost between a look and a wait. */
export class Bell {
  private rung = false;
  private wake?: () => void;

  readonly ring = (): void => {
    this.rung = true;
    this.wake?.();
  };

  async wait(timeoutMs?: number): Promise<void> {
    if (!this.rung) {
      const timer = timeoutMs === undefined ? undefined : setTimeout(this.ring, timeoutMs);
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      clearTimeout(timer);
    }
    this.rung = false;
  }
}

/** Tells of changes in a folder, with the file's name if it is known. Polls where the system has no watch to give. */
export function watchFolder(folder: string, listener: (name?: string) => void): Unsubscribe {
  let poller: NodeJS.Timeout | undefined;
  const poll = (): void => {
    poller ??= setInterval(listener, FALLBACK_POLL_MS);
  };
  try {
    const watcher = watch(folder, (_event, name) => listener(name ?? undefined)).on('error', poll);
    return () => {
      watcher.close();
      clearInterval(poller);
    };
  } catch {
    poll();
    return () => clearInterval(poller);
  }
}
