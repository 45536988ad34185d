// Who holds each lock and who is next. Holders are derived from the claims that runs have stored, so a lock needs no
// release: it is free as soon as its owner has ended, and the table is rebuilt from the runs after a restart.

import { getOrInsert } from '@/lib/base/maps';
import { sameData } from '@/lib/model/json';
import { type LockClaim, type NodeId, TOP } from '@/lib/model/node';
import { keyText } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { type Run, specOf } from '@/lib/model/run';
import { type DatabaseLock, type LockParty, type LockRef, type LockState, lockKey } from '@/lib/model/waits';

export interface Claimant {
  readonly runKey: string;
  readonly uid: string;
  readonly nodeId: NodeId;
  readonly claim: LockClaim;
  readonly shown: LockParty;
  readonly priority: number;
  readonly createdMs: number;
  /** Lower goes first: higher priority, then the older run, then the older claim, then declared order. */
  readonly rank: readonly (number | string)[];
}

interface Lock {
  readonly ref: LockRef;
  readonly holders: Set<Claimant>;
  readonly queue: Claimant[];
}

/** Those who hold a lock in the database, or wait for it, through other controllers. */
export interface Rivals extends Pick<LockState, 'holders' | 'queue'> {
  /** How many of the queue go before this claimant. */
  ahead(claimant: Claimant): number;
}

export interface LockLimit extends Pick<LockState, 'limit' | 'problem' | 'isSizeUnknown'> {
  readonly rivals?: Rivals;
  /** Nothing may be granted for now. */
  readonly isClosed?: boolean;
}

export function databaseLocksOf({ claim }: Claimant): DatabaseLock[] {
  return claim.locks.filter((lock) => lock.kind === 'database');
}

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
  const [priority, createdMs] = [specOf(run).priority ?? 0, Date.parse(creationTimestamp)];
  const rank = [-priority, createdMs, claim.sinceMs, uid, node?.index ?? -1, nodeId];
  const shown = { namespace, workflow: name, nodeId: node?.id, displayName: node?.displayName };
  return { runKey: keyText(run.metadata), uid, nodeId, claim, shown, priority, createdMs, rank };
}

export class LockTable {
  private readonly locks = new Map<string, Lock>();
  private readonly claimantsByRun = new Map<string, Map<NodeId, Claimant>>();
  /** Granted, but not yet stored as held. */
  private readonly granted = new Set<Claimant>();
  /** Granted, but the lock database has yet to agree. */
  private readonly trials = new Set<Claimant>();
  /** Holders from which another controller has taken this lock. */
  private readonly losses = new Map<Claimant, DatabaseLock>();
  private readonly dirtyLocks = new Set<Lock>();

  /** With `onSharedChange`, which hears of each change to a lock in the database, those are granted on trial. */
  constructor(
    private readonly limitOf: (lock: LockRef) => LockLimit,
    private readonly onSharedChange?: () => void,
  ) {}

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
      if ([known, stored].some((each) => each && this.isShared(each))) this.onSharedChange?.();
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

  lostBy(runKey: string): { nodeId: NodeId; lock: DatabaseLock }[] {
    return [...this.losses].flatMap(([claimant, lock]) =>
      claimant.runKey === runKey ? [{ nodeId: claimant.nodeId, lock }] : [],
    );
  }

  /** The claimants of locks in the database. */
  sharing(): Claimant[] {
    const shared = [...this.locks.values()].filter(({ ref }) => ref.kind === 'database');
    return [...new Set(shared.flatMap(({ holders, queue }) => [...holders, ...queue]))];
  }

  placeOf(claimant: Claimant): 'lost' | 'onTrial' | 'holding' | 'heldBack' | 'waiting' {
    if (this.losses.has(claimant)) return 'lost';
    if (this.trials.has(claimant)) return 'onTrial';
    if (claimant.claim.held || this.granted.has(claimant)) return 'holding';
    return this.isHeldBack(claimant) ? 'heldBack' : 'waiting';
  }

  onTrial(): Claimant[] {
    return [...this.trials];
  }

  /** Puts those who are on trial back in line, for `grant` to decide again. Returns whether there were any. */
  endTrials(): boolean {
    const claimants = this.onTrial();
    for (const claimant of claimants) {
      this.leave(claimant);
      this.join(claimant, false);
    }
    return claimants.length > 0;
  }

  /** False if it has left meanwhile. */
  confirm(claimant: Claimant): boolean {
    if (!this.trials.delete(claimant)) return false;
    this.granted.add(claimant);
    return true;
  }

  /** Whether rivals have taken room that our holders need. */
  isOverfull(ref: DatabaseLock): boolean {
    const { limit, rivals } = this.limitOf(ref);
    const own = [...(this.locks.get(lockKey(ref))?.holders ?? [])].filter(
      (each) => this.losses.get(each) === undefined,
    );
    return Boolean(rivals?.holders.length) && own.length + (rivals?.holders.length ?? 0) > limit;
  }

  lose(claimant: Claimant, lock: DatabaseLock): void {
    this.granted.delete(claimant);
    this.losses.set(claimant, lock);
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
        if (this.isShared(claimant)) {
          this.trials.add(claimant);
          this.onSharedChange?.();
        } else {
          this.granted.add(claimant);
          woken.add(claimant.runKey);
        }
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
    return [...this.locks.values()].map(({ ref, holders, queue }) => {
      const { rivals, isClosed: _, ...size } = this.limitOf(ref);
      const own = [...holders].sort(compareClaimants).map(({ shown }) => shown);
      const line = [...(rivals?.queue ?? [])];
      for (const [index, claimant] of queue.entries())
        line.splice(index + (rivals?.ahead(claimant) ?? 0), 0, claimant.shown);
      return { lock: ref, ...size, holders: [...(rivals?.holders ?? []), ...own], queue: line };
    });
  }

  private isShared(claimant: Claimant): boolean {
    return this.onSharedChange !== undefined && databaseLocksOf(claimant).length > 0;
  }

  private isHeldBack(claimant: Claimant): boolean {
    return this.locksOf(claimant).some((each) => isParallelism(each) && this.freeSlots(each) <= 0);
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
    for (const each of [this.granted, this.trials, this.losses]) each.delete(claimant);
    for (const lock of this.locksOf(claimant)) {
      if (!lock.holders.delete(claimant)) lock.queue.splice(placeInQueue(lock.queue, claimant), 1);
      this.dirtyLocks.add(lock);
    }
  }

  private freeSlots({ ref, holders }: Lock): number {
    const { limit, rivals, isClosed } = this.limitOf(ref);
    return isClosed ? 0 : limit - holders.size - (rivals?.holders.length ?? 0);
  }

  /**
   * The claimants for which a mutex or semaphore reserves its free slots: the first in the queue, so that one that
   * needs several locks is not starved. None is reserved for a run blocked by parallelism, since the runs ahead of it
   * may need them.
   */
  private front(lock: Lock): Set<Claimant> {
    const front = new Set<Claimant>();
    const freeSlots = this.freeSlots(lock);
    const { rivals } = this.limitOf(lock.ref);
    for (const claimant of lock.queue) {
      if (front.size + (rivals?.ahead(claimant) ?? 0) >= freeSlots) break;
      if (!this.isHeldBack(claimant)) front.add(claimant);
    }
    return front;
  }

  /** Parallelism reserves no slots: a run that waits for a mutex blocks no other. */
  private nextFor(lock: Lock): Claimant | undefined {
    if (this.freeSlots(lock) <= 0) return undefined;
    const fronts = new Map<Lock, Set<Claimant>>();
    const frontOf = (each: Lock): Set<Claimant> => getOrInsert(fronts, each, () => this.front(each));
    const canAcquire = (claimant: Claimant): boolean =>
      !claimant.claim.isPartial &&
      this.locksOf(claimant).every((each) =>
        isParallelism(each) ? this.freeSlots(each) > 0 : frontOf(each).has(claimant),
      );
    return (isParallelism(lock) ? lock.queue : [...frontOf(lock)]).find(canAcquire);
  }
}
