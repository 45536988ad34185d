import type { Insight, InsightEvent } from '@/controller/ports/insight';
import type { LockDatabase } from '@/controller/ports/lock-database';
import type { RunEvent, Store } from '@/controller/ports/store';
import { Locks } from '@/controller/reconcilers/workflow/locks';
import type { Unsubscribe } from '@/lib/base/emitter';
import { Emitter } from '@/lib/base/emitter';
import { messageOf } from '@/lib/model/json';
import { keyText, type ObjectKey, parseKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { LockState, Wait } from '@/lib/model/waits';
import type { Setup } from './backend';

/** For a process that may not be the one that drives the runs. Locks are worked out from the claims that are stored. */
export class ReplicaInsight implements Insight {
  private readonly table: Locks;
  private readonly events = new Emitter<InsightEvent>();
  /** When each run that no controller has picked up was created. */
  private readonly unstarted = new Map<string, number>();
  private leader?: Insight;
  private unwatch?: Unsubscribe;

  constructor(
    private readonly setup: Setup,
    private readonly store: Store,
    database: LockDatabase | undefined,
    private readonly otherLeader?: () => string | undefined,
  ) {
    const { parallelism, namespaceParallelism } = setup.config;
    const listener = { wake: () => {}, changed: () => this.events.emit({ type: 'locks' }) };
    const sharing = database && { database, clock: setup.clock, log: setup.log, isObserver: true };
    this.table = new Locks(store.objects, { mode: setup.mode, parallelism, namespaceParallelism }, listener, sharing);
  }

  async start(): Promise<void> {
    const { runs } = this.store;
    this.unwatch = runs.watch((event) => this.handleEvent(event));
    for (const key of await runs.openKeys()) {
      const run = await runs.get(key);
      if (run) this.handleEvent({ type: 'created', run });
    }
    this.table.open();
  }

  async close(): Promise<void> {
    this.unwatch?.();
    await this.table.close();
  }

  /** Adds what only the leader knows, while this replica leads. */
  follow(leader: Insight): Unsubscribe {
    this.leader = leader;
    const unwatch = leader.watch((event) => event.type !== 'locks' && this.events.emit(event));
    return () => {
      this.leader = undefined;
      unwatch();
    };
  }

  writeWait(key: ObjectKey): Wait | undefined {
    const [holder, sinceMs] = [this.otherLeader?.(), this.unstarted.get(keyText(key))];
    const detail = holder
      ? `${holder} holds the lease`
      : this.setup.drain && 'this one is draining, and starts no new run';
    if (detail && sinceMs !== undefined) return { kind: 'controller', detail, sinceMs };
    return this.leader?.writeWait(key);
  }

  locks(): LockState[] {
    return this.table.states();
  }

  watch(listener: (event: InsightEvent) => void): Unsubscribe {
    return this.events.subscribe(listener);
  }

  private handleEvent(event: RunEvent): void {
    const { metadata, status, nodes } = event.run;
    const key = keyText(metadata);
    const isOpen = event.type !== 'deleted' && !hasEnded(status.phase);
    const changedIds = isOpen && event.type === 'changed' ? [...event.changedIds, ...event.removedIds] : undefined;
    this.table.sync(key, isOpen ? event.run : undefined, changedIds);
    if (isOpen && (status.claim || !nodes.group('claiming').isEmpty())) this.readSizes();
    if (isOpen && status.startedMs === undefined && !status.waits) {
      this.unstarted.set(key, Date.parse(metadata.creationTimestamp));
    } else if (this.unstarted.delete(key) && (this.otherLeader?.() || this.setup.drain))
      this.events.emit({ type: 'write', key: parseKey(key) });
  }

  private readSizes(): void {
    this.table
      .readNewSizes()
      .catch((error) => this.setup.log.warn({ error: messageOf(error) }, "a semaphore's size could not be read"));
  }
}
