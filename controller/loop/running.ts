import type { Loop } from './loop';

export interface RunningLoop {
  readonly loop: Loop;
  stop(): Promise<void>;
}

/** Starts a loop that `watches` already feed, and ties their end to its own. */
export async function runLoop(loop: Loop, ...watches: readonly (() => void)[]): Promise<RunningLoop> {
  const stop = (): Promise<void> => {
    for (const unsubscribe of watches) unsubscribe();
    return loop.stop();
  };
  try {
    await loop.start();
  } catch (error) {
    await stop();
    throw error;
  }
  return { loop, stop };
}
