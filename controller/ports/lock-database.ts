/** One holder of one lock, or one place in its line. */
export interface LockRow {
  /** `mtx/<namespace>/<name>` or `sem/<namespace>/<name>`. */
  readonly lock: string;
  /** `<namespace>/<workflow>`, and for a node `/<its id>`. */
  readonly party: string;
  readonly controller: string;
  readonly held: boolean;
  readonly priority: number;
  /** Of equal priorities, the earlier goes first. */
  readonly timeMs: number;
}

export interface Heartbeat {
  /** Only to be compared with itself: it is by that controller's clock. */
  readonly timeMs: number;
  /** It is younger than `inactiveMs`. */
  readonly isRecent: boolean;
}

export interface LockSnapshot {
  readonly rows: readonly LockRow[];
  /** Of semaphores, by `<namespace>/<name>`. */
  readonly sizes: ReadonlyMap<string, number>;
  readonly heartbeats: ReadonlyMap<string, Heartbeat>;
}

export interface LockChanges {
  readonly put: readonly LockRow[];
  readonly remove: readonly LockRow[];
}

/** Locks that several controllers share, Argo's among them. Any call may reject with Unavailable. */
export interface LockDatabase {
  readonly controller: string;
  readonly pollMs: number;
  readonly heartbeatMs: number;
  readonly inactiveMs: number;
  heartbeat(): Promise<void>;
  read(): Promise<LockSnapshot>;
  /** Stores the changes as if nobody else had run since the snapshot, or rejects with Conflict. */
  update(plan: (snapshot: LockSnapshot) => LockChanges): Promise<void>;
  /** False if there is a size already, for Create, or none, for the others. */
  changeSize(change: 'Create' | 'Update' | 'Delete', name: string, size?: number): Promise<boolean>;
  close(): Promise<void>;
}
