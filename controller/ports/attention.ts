import type { Episode } from '@/lib/attention/concern';
import type { Delivery } from '@/lib/attention/notice';
import type { Unsubscribe } from '@/lib/base/emitter';
import type { ObjectKey } from '@/lib/model/objects';

/** What is remembered of a CronWorkflow. */
export interface ScheduleRecord extends ObjectKey {
  readonly uid: string;
  /** The slots up to this time need nobody any more. */
  readonly settledMs: number;
  /** How many it has skipped or missed since. */
  readonly passed: number;
  readonly lastSuccessMs?: number;
}

export interface AttentionChange {
  /** New or changed. `seenBy` stays as it is stored. */
  readonly episodes?: readonly Episode[];
  readonly clearedIds?: readonly string[];
  /** One whose id is stored already is left as it is. */
  readonly deliveries?: readonly Delivery[];
  readonly schedules?: readonly ScheduleRecord[];
  readonly deletedScheduleUids?: readonly string[];
  /** Every run that had ended by this time has been looked at. */
  readonly checkedMs?: number;
}

/** What needs a person, and the messages about it. Replicas that share a database share this. */
export interface AttentionStore {
  /** Those that have not cleared. What another replica wrote may be a second late. */
  episodes(): Promise<readonly Episode[]>;
  schedules(): Promise<ScheduleRecord[]>;
  checkedMs(): Promise<number | undefined>;
  /** Stores it whole or not at all, so that an episode never lacks its messages. */
  commit(change: AttentionChange): Promise<void>;
  /** Without a name, they are unseen again. */
  markSeen(ids: readonly string[], by: string | undefined): Promise<void>;
  /** Oldest first. */
  pending(receiver: string, limit: number): Promise<Delivery[]>;
  /** By receiver. */
  countPending(): Promise<ReadonlyMap<string, number>>;
  /** Newest first. */
  latestDeliveries(limit: number): Promise<Delivery[]>;
  updateDeliveries(
    ids: readonly string[],
    progress: Pick<Delivery, 'state' | 'messageId' | 'attempts' | 'attemptedMs' | 'error'>,
  ): Promise<void>;
  deleteDeliveriesBefore(createdMs: number): Promise<void>;
  /** Called when anything may have changed. */
  watch(listener: () => void): Unsubscribe;
}
