// Who holds each lock and who is next. Holders are derived from the claims that runs have stored, so a lock needs no
// release: it is free as soon as its owner has ended, and the table is rebuilt from the runs after a restart.

import { getOrInsert } from '@/lib/base/maps';
import { sameData } from '@/lib/model/json';
import { type LockClaim, type NodeId, TOP } from '@/lib/model/node';
import { keyText } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { type Run, specOf } from '@/lib/model/run';
import { type LockParty, type LockRef, type LockState, lockKey } from '@/lib/model/waits';

interface Party {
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
  readonly holders: Set<Party>;
  readonly queue: Party[];
}

export interface LockLimit {
  readonly limit: number;
  readonly problem?: string;
}

function isParallelism({ ref }: Lock): boolean {
  return ref.kind === 'parallelism';
}

function compareParties(a: Party, b: Party): number {
  const fork = a.rank.findIndex((each, i) => each !== b.rank[i]);
  return fork < 0 ? 0 : (a.rank[fork] ?? 0) < (b.rank[fork] ?? 0) ? -1 : 1;
}

function placeInQueue(queue: readonly Party[], party: Party): number {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareParties(queue[middle] ?? party, party) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

function partyOf(run: Run, nodeId: NodeId): Party | undefined {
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
  private readonly partiesByRun = new Map<string, Map<NodeId, Party>>();
  /** Set aside for them, and not yet stored as held. */
  private readonly granted = new Set<Party>();
  private readonly toReview = new Set<Lock>();

  constructor(private readonly limitOf: (lock: LockRef) => LockLimit) {}

  /** Takes over a stored run's claims: those of the nodes named, or all. Says whether anything changed. */
  sync(runKey: string, run: Run | undefined, changedIds?: readonly NodeId[]): boolean {
    const parties = this.partiesByRun.get(runKey) ?? new Map<NodeId, Party>();
    const ids = changedIds ?? [...parties.keys(), ...(run?.nodes.group('claiming') ?? [])];
    let changed = false;
    for (const id of new Set([TOP, ...ids])) {
      const [known, stored] = [parties.get(id), run && partyOf(run, id)];
      if (known?.uid === stored?.uid && sameData(known?.claim, stored?.claim)) continue;
      changed = true;
      if (known) this.leave(known);
      if (stored) this.join(stored, stored.claim.held);
      if (stored) parties.set(id, stored);
      else parties.delete(id);
    }
    if (parties.size > 0) this.partiesByRun.set(runKey, parties);
    else this.partiesByRun.delete(runKey);
    return changed;
  }

  grantedTo(runKey: string): NodeId[] {
    return [...this.granted].filter((party) => party.runKey === runKey).map(({ nodeId }) => nodeId);
  }

  /** For when limits have changed. */
  reviewAll(): void {
    for (const lock of this.locks.values()) this.toReview.add(lock);
  }

  /** Hands out what is free, and gives the runs that got something. */
  grant(): Set<string> {
    const woken = new Set<string>();
    for (const lock of this.toReview) {
      this.toReview.delete(lock);
      for (let party = this.nextFor(lock); party; party = this.nextFor(lock)) {
        this.leave(party);
        this.join(party, true);
        this.granted.add(party);
        woken.add(party.runKey);
      }
      // With its last place taken, the runs in its queue give up the places that other locks kept for them.
      if (isParallelism(lock) && this.room(lock) <= 0) {
        for (const each of this.locks.values()) if (!isParallelism(each)) this.toReview.add(each);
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
      holders: [...holders].sort(compareParties).map(({ shown }) => shown),
      queue: queue.map(({ shown }) => shown),
    }));
  }

  private locksOf({ claim }: Party): Lock[] {
    return claim.locks.map((ref) =>
      getOrInsert(this.locks, lockKey(ref), () => ({ ref, holders: new Set(), queue: [] })),
    );
  }

  private join(party: Party, holds: boolean): void {
    for (const lock of this.locksOf(party)) {
      if (holds) lock.holders.add(party);
      else lock.queue.splice(placeInQueue(lock.queue, party), 0, party);
      this.toReview.add(lock);
    }
  }

  private leave(party: Party): void {
    this.granted.delete(party);
    for (const lock of this.locksOf(party)) {
      if (!lock.holders.delete(party)) lock.queue.splice(placeInQueue(lock.queue, party), 1);
      this.toReview.add(lock);
    }
  }

  private room({ ref, holders }: Lock): number {
    return this.limitOf(ref).limit - holders.size;
  }

  /**
   * Those for whom a mutex or a semaphore keeps its free places: the first in line, so that one who needs several
   * locks is not starved. It keeps none for a run that parallelism holds back: the runs in its way may need them.
   */
  private front(lock: Lock): Set<Party> {
    const front = new Set<Party>();
    const room = this.room(lock);
    for (const party of lock.queue) {
      if (front.size >= room) break;
      if (!this.locksOf(party).some((each) => isParallelism(each) && this.room(each) <= 0)) front.add(party);
    }
    return front;
  }

  /** Parallelism keeps no places: a run that waits for a mutex blocks no other. */
  private nextFor(lock: Lock): Party | undefined {
    if (this.room(lock) <= 0) return undefined;
    const fronts = new Map<Lock, Set<Party>>();
    const frontOf = (each: Lock): Set<Party> => getOrInsert(fronts, each, () => this.front(each));
    const hasRoom = (party: Party): boolean =>
      this.locksOf(party).every((each) => (isParallelism(each) ? this.room(each) > 0 : frontOf(each).has(party)));
    return (isParallelism(lock) ? lock.queue : [...frontOf(lock)]).find(hasRoom);
  }
}
