import type { Unsubscribe } from '@/lib/base/emitter';
import type { RunNode } from '@/lib/model/node';
import type { ObjectKey } from '@/lib/model/objects';
import type { LockState, Wait } from '@/lib/model/waits';
import type { Attempt } from './runner';

/** A step's progress that has been reported, and may have to wait for its run's next write. */
export interface UnstoredProgress {
  readonly attempt: Attempt;
  readonly progress: NonNullable<RunNode['progress']>;
}

export type InsightEvent =
  | { readonly type: 'locks' }
  | { readonly type: 'write'; readonly key: ObjectKey }
  | ({ readonly type: 'progress' } & UnstoredProgress);

/** What only the running controller knows, because it is not or cannot be stored. */
export interface Insight {
  /** Set while the run's passes fail, or while it is for another process to take the run up. */
  writeWait(key: ObjectKey): Wait | undefined;
  locks(): LockState[];
  watch(listener: (event: InsightEvent) => void): Unsubscribe;
}
