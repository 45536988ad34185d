// Who holds each lock and who is next. Holders are derived from the claims that runs have stored, so a lock needs no
// release: it is free as soon as its owner has ended, and the table is rebuilt from the runs after a restart.

import { getOrInsert } from '@/lib/base/maps';
import { sameData } from '@/lib/model/json';
import { type LockClaim, type NodeId, TOP } from '@/lib/model/node';
import { keyText } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { type Run, specOf } from '@/lib/model/run';
import { type LockParty, type LockRef, type LockState, lockKey } from '@/lib/model/waits';

interface Claimant {
  readonly runKey: string;
  readonly uid: string;
  readonly nodeId: NodeId;
  readonly claim: LockClaim;
  readonly shown: LockParty;
  /** Lower goes first: higher priority, then the older run, then the older claim, then declared order. */
  readonly rank: readonly (number | string)[];
}

interface Lock {
  readonly ref: LockRef;
  readonly holders: Set<Claimant>;
  readonly queue: Claimant[];
}

export type LockLimit = Pick<LockState, 'limit' | 'problem' | 'isSizeUnknown'>;

function isParallelism({ ref }: Lock): boolean {
  return ref.kind === 'parallelism';
}

function compareClaimants(a: Claimant, b: Claimant): number {
  const firstDifference = a.rank.findIndex((each, i) => each !== b.rank[i]);
  return firstDifference < 0 ? 0 : (a.rank[firstDifference] ?? 0) < (b.rank[firstDifference] ?? 0) ? -1 : 1;
}

function placeInQueue(queue: readonly Claimant[], claimant: Claimant): number {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareClaimants(queue[middle] ?? claimant, claimant) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

function claimantOf(run: Run, nodeId: NodeId): Claimant | undefined {
  const { namespace, name, uid, creationTimestamp } = run.metadata;
  const node = run.nodes.get(nodeId);
  const owner = nodeId === TOP ? run.status : node;
  if (!owner?.claim || hasEnded(owner.phase) || hasEnded(run.status.phase)) return undefined;
  const { claim } = owner;
  const rank = [
    -(specOf(run).priority ?? 0),
    Date.parse(creationTimestamp),
    claim.sinceMs,
    uid,
    node?.index ?? -1,
    nodeId,
  ];
  const shown = { namespace, workflow: name, nodeId: node?.id, displayName: node?.displayName };
  return { runKey: keyText(run.metadata), uid, nodeId, claim, shown, rank };
}

export class LockTable {
  private readonly locks = new Map<string, Lock>();
  private readonly claimantsByRun = new Map<string, Map<NodeId, Claimant>>();
  /** Granted, but not yet stored as held. */
  private readonly granted = new Set<Claimant>();
  private readonly dirtyLocks = new Set<Lock>();

  constructor(private readonly limitOf: (lock: LockRef) => LockLimit) {}

  /** Loads a stored run's claims: those of the given nodes, or all. Returns whether anything changed. */
  sync(runKey: string, run: Run | undefined, changedIds?: readonly NodeId[]): boolean {
    const claimants = this.claimantsByRun.get(runKey) ?? new Map<NodeId, Claimant>();
    const ids = changedIds ?? [...claimants.keys(), ...(run?.nodes.group('claiming') ?? [])];
    let changed = false;
    for (const id of new Set([TOP, ...ids])) {
      const [known, stored] = [claimants.get(id), run && claimantOf(run, id)];
      if (known?.uid === stored?.uid && sameData(known?.claim, stored?.claim)) continue;
      changed = true;
      if (known) this.leave(known);
      if (stored) this.join(stored, stored.claim.held);
      if (stored) claimants.set(id, stored);
      else claimants.delete(id);
    }
    if (claimants.size > 0) this.claimantsByRun.set(runKey, claimants);
    else this.claimantsByRun.delete(runKey);
    return changed;
  }

  grantedTo(runKey: string): NodeId[] {
    return [...this.granted].filter((claimant) => claimant.runKey === runKey).map(({ nodeId }) => nodeId);
  }

  /** For when limits have changed. */
  reviewAll(): void {
    for (const lock of this.locks.values()) this.dirtyLocks.add(lock);
  }

  /** Grants the free slots, and returns the runs that got one. */
  grant(): Set<string> {
    const woken = new Set<string>();
    for (const lock of this.dirtyLocks) {
      this.dirtyLocks.delete(lock);
      for (let claimant = this.nextFor(lock); claimant; claimant = this.nextFor(lock)) {
        this.leave(claimant);
        this.join(claimant, true);
        this.granted.add(claimant);
        woken.add(claimant.runKey);
      }
      // Once it is full, the runs in its queue lose the slots that other locks had reserved for them.
      if (isParallelism(lock) && this.freeSlots(lock) <= 0) {
        for (const each of this.locks.values()) if (!isParallelism(each)) this.dirtyLocks.add(each);
      }
      if (lock.holders.size + lock.queue.length === 0) this.locks.delete(lockKey(lock.ref));
    }
    return woken;
  }

  refs(): LockRef[] {
    return [...this.locks.values()].map(({ ref }) => ref);
  }

  states(): LockState[] {
    return [...this.locks.values()].map(({ ref, holders, queue }) => ({
      lock: ref,
      ...this.limitOf(ref),
      holders: [...holders].sort(compareClaimants).map(({ shown }) => shown),
      queue: queue.map(({ shown }) => shown),
    }));
  }

  private locksOf({ claim }: Claimant): Lock[] {
    return claim.locks.map((ref) =>
      getOrInsert(this.locks, lockKey(ref), () => ({ ref, holders: new Set(), queue: [] })),
    );
  }

  private join(claimant: Claimant, holds: boolean): void {
    for (const lock of this.locksOf(claimant)) {
      if (holds) lock.holders.add(claimant);
      else lock.queue.splice(placeInQueue(lock.queue, claimant), 0, claimant);
      this.dirtyLocks.add(lock);
    }
  }

  private leave(claimant: Claimant): void {
    this.granted.delete(claimant);
    for (const lock of this.locksOf(claimant)) {
      if (!lock.holders.delete(claimant)) lock.queue.splice(placeInQueue(lock.queue, claimant), 1);
      this.dirtyLocks.add(lock);
    }
  }

  private freeSlots({ ref, holders }: Lock): number {
    return this.limitOf(ref).limit - holders.size;
  }

  /**
   * The claimants for which a mutex or semaphore reserves its free slots: the first in the queue, so that one that
   * needs several locks is not starved. None is reserved for a run blocked by parallelism, since the runs ahead of it
   * may need them.
   */
  private front(lock: Lock): Set<Claimant> {
    const front = new Set<Claimant>();
    const freeSlots = this.freeSlots(lock);
    for (const claimant of lock.queue) {
      if (front.size >= freeSlots) break;
      if (!this.locksOf(claimant).some((each) => isParallelism(each) && this.freeSlots(each) <= 0)) front.add(claimant);
    }
    return front;
  }

  /** Parallelism reserves no slots: a run that waits for a mutex blocks no other. */
  private nextFor(lock: Lock): Claimant | undefined {
    if (this.freeSlots(lock) <= 0) return undefined;
    const fronts = new Map<Lock, Set<Claimant>>();
    const frontOf = (each: Lock): Set<Claimant> => getOrInsert(fronts, each, () => this.front(each));
    const canAcquire = (claimant: Claimant): boolean =>
      this.locksOf(claimant).every((each) =>
        isParallelism(each) ? this.freeSlots(each) > 0 : frontOf(each).has(claimant),
      );
    return (isParallelism(lock) ? lock.queue : [...frontOf(lock)]).find(canAcquire);
  }
}
