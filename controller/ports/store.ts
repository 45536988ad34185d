import type { Unsubscribe } from '@/lib/base/emitter';
import type { Kind } from '@/lib/model/kinds';
import type { RunNode } from '@/lib/model/node';
import type { KubeObject, ObjectKey, ObjectMeta, Stored } from '@/lib/model/objects';
import type { Run, RunPatch } from '@/lib/model/run';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';

/**
 * Where objects live. Expected failures are `HeadwayError`s: NotFound, AlreadyExists, Conflict, TooLarge, Invalid,
 * Forbidden, Unavailable. A write that failed as Unavailable may still have been stored.
 */
export interface Store {
  readonly objects: ObjectStore;
  readonly runs: RunStore;
  close(): Promise<void>;
}

export interface DeleteOptions {
  /** Leave the object alone unless it has this uid. */
  readonly uid?: string;
  /** Do not wait for finalizers. */
  readonly force?: boolean;
}

export interface RunDeleteOptions extends DeleteOptions {
  /** Leave the run alone if it is open, as after a retry. */
  readonly onlyIfEnded?: boolean;
}

export interface ObjectEvent<T extends KubeObject> {
  readonly type: 'put' | 'deleted';
  readonly object: Stored<T>;
}

/** Every kind but Workflow, with Kubernetes' rules for generated names, versions, finalizers and owners. */
export interface ObjectStore {
  get<T extends KubeObject>(kind: Kind<T>, key: ObjectKey): Promise<Stored<T> | undefined>;
  list<T extends KubeObject>(
    kind: Kind<T>,
    filter?: { namespace?: string; labelSelector?: string },
  ): Promise<Stored<T>[]>;
  create<T extends KubeObject>(kind: Kind<T>, object: T): Promise<Stored<T>>;
  /** Conflict if the object carries a `resourceVersion` that is not the stored one. */
  update<T extends KubeObject>(kind: Kind<T>, object: T): Promise<Stored<T>>;
  /** The same for the status alone. */
  updateStatus<T extends KubeObject>(kind: Kind<T>, object: Stored<T>): Promise<Stored<T>>;
  delete(kind: Kind, key: ObjectKey, options?: DeleteOptions): Promise<void>;
  /** Resolves once every later change will reach the listener. Changes to one object may be merged. */
  watch<T extends KubeObject>(kind: Kind<T>, listener: (event: ObjectEvent<T>) => void): Promise<Unsubscribe>;
}

/** A run before the store has named and numbered it. One that comes with nodes must have a name. */
export type NewRun = Pick<Run, 'spec'> & Partial<Omit<Run, 'metadata'>> & { readonly metadata: ObjectMeta };

export type RunEvent =
  | { readonly type: 'created'; readonly run: Run }
  /** `changedIds` and `removedIds` lead from the run of the event before to this one. */
  | {
      readonly type: 'changed';
      readonly run: Run;
      readonly changedIds: readonly string[];
      readonly removedIds: readonly string[];
    }
  | { readonly type: 'deleted'; readonly run: Run };

export interface RunStore {
  /** For a store whose writes are O(run size): resolves when the controller may write this run again. */
  waitForThrottle?(key: ObjectKey): Promise<void>;
  create(run: NewRun): Promise<Run>;
  /** Cheap for an open run. It may lag behind other writers, but never behind this store's own writes. */
  get(key: ObjectKey): Promise<Run | undefined>;
  /** Stores `patch.after`, whole or not at all, if the stored run is still `patch.before`; otherwise Conflict. */
  write(patch: RunPatch): Promise<Run>;
  delete(key: ObjectKey, options?: RunDeleteOptions): Promise<void>;
  list(query: RunQuery): Promise<RunPage>;
  count(filter: RunFilter): Promise<PhaseCounts>;
  countBy(facet: Facet, filter: RunFilter): Promise<FacetCounts>;
  /** Every run that has not ended. */
  openKeys(): Promise<ObjectKey[]>;
  /** The nodes that retries took out of a run, oldest first. */
  retiredNodes(key: ObjectKey): Promise<RunNode[]>;
  /** Reports every later change, this store's own writes included, in order for each run. */
  watch(listener: (event: RunEvent) => void): Unsubscribe;
}
