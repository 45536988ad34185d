import type { Unsubscribe } from '@/lib/base/emitter';
import type { ObjectKey } from '@/lib/model/objects';
import type { LockState, Wait } from '@/lib/model/waits';

export type InsightEvent = { readonly type: 'locks' } | { readonly type: 'write'; readonly key: ObjectKey };

/** What only the running controller knows, because it is not or cannot be stored. */
export interface Insight {
  /** Set while the run's passes fail, or while it is for another process to take the run up. */
  writeWait(key: ObjectKey): Wait | undefined;
  locks(): LockState[];
  watch(listener: (event: InsightEvent) => void): Unsubscribe;
}
