import { semaphoreLimit } from '@/controller/engine/claims';
import type { Change, Settings } from '@/controller/engine/types';
import type { ObjectStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { CONFIG_MAP } from '@/lib/model/kinds';
import type { NodeId } from '@/lib/model/node';
import { type ConfigMap, keyText } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { nodesProblem, type Run } from '@/lib/model/run';
import { type LockRef, type LockState, lockKey } from '@/lib/model/waits';
import { type LockLimit, LockTable } from './lock-table';
import { SharedLocks, type SharedLocksParts } from './shared-locks';

type Semaphore = Extract<LockRef, { kind: 'semaphore' }>;

const UNKNOWN_SIZE: LockLimit = { limit: 0, isSizeUnknown: true };
const NO_DATABASE: LockLimit = { limit: 0, problem: "the server's config has no synchronization.postgresql" };
const OF_ARGO: LockLimit = { ...UNKNOWN_SIZE, problem: "it is in Argo's database, where its holders cannot be read" };

/** The lock table, kept up with the sizes of semaphores, and waking the runs whose turn has come. */
export class Locks {
  private readonly table = new LockTable(
    (lock) => this.limitOf(lock),
    () => this.shared?.requestRound(),
  );
  private readonly shared?: SharedLocks;
  private readonly sizes = new Map<string, LockLimit>();
  private watching?: Promise<Unsubscribe>;
  private granting = false;

  constructor(
    private readonly objects: ObjectStore,
    private readonly settings: Settings,
    private readonly listener: { wake(runKey: string): void; changed(): void },
    sharing?: SharedLocksParts,
  ) {
    const changed = (): void => {
      this.table.reviewAll();
      this.grant();
    };
    this.shared = sharing && new SharedLocks(this.table, sharing, { wake: (key) => listener.wake(key), changed });
  }

  /** Nothing is granted before every open run has been synced, since any of them may hold a lock. */
  open(): void {
    this.granting = true;
    this.grant();
    this.shared?.start();
  }

  /** `lastPasses` may still free locks in the database. On a cluster that is left to the next leader, which may be at work. */
  async close(lastPasses?: Promise<unknown>): Promise<void> {
    this.granting = false;
    const isAlone = this.settings.mode === 'local';
    if (this.shared && isAlone) await lastPasses;
    await this.shared?.stop(isAlone);
    (await this.watching?.catch(() => undefined))?.();
  }

  sync(runKey: string, run: Run | undefined, changedIds?: readonly NodeId[]): void {
    const isUnread = run && !hasEnded(run.status.phase) && nodesProblem(run) !== undefined;
    this.shared?.unreadRuns[isUnread ? 'add' : 'delete'](runKey);
    if (this.table.sync(runKey, run, changedIds)) this.grant();
  }

  changesFor(runKey: string): Change[] {
    return [
      ...this.table.grantedTo(runKey).map((nodeId): Change => ({ kind: 'granted', nodeId })),
      ...this.table.lostBy(runKey).map((loss): Change => ({ kind: 'lost', ...loss })),
    ];
  }

  states(): LockState[] {
    return this.table.states();
  }

  /** Reads the sizes of the semaphores that have just come into use. */
  async readNewSizes(): Promise<void> {
    for (const semaphore of this.semaphores().filter((each) => !this.sizes.has(lockKey(each)))) {
      await this.watchSizes();
      const configMap = await this.objects.get(CONFIG_MAP, semaphore);
      // The watch may have brought something newer in the meantime.
      if (!this.sizes.has(lockKey(semaphore))) this.resize(semaphore, configMap);
    }
  }

  private semaphores(): Semaphore[] {
    return this.table.refs().filter((lock) => lock.kind === 'semaphore');
  }

  private async watchSizes(): Promise<void> {
    this.watching ??= this.objects.watch(CONFIG_MAP, ({ type, object }) => {
      for (const semaphore of this.semaphores()) {
        if (keyText(semaphore) === keyText(object.metadata))
          this.resize(semaphore, type === 'put' ? object : undefined);
      }
    });
    try {
      await this.watching;
    } catch (error) {
      this.watching = undefined;
      throw error;
    }
  }

  /** A semaphore whose size has become unreadable keeps its last one. */
  private resize(semaphore: Semaphore, configMap: ConfigMap | undefined): void {
    const limit = semaphoreLimit(configMap?.data?.[semaphore.key]);
    const problem = `the ConfigMap '${semaphore.name}' has no whole number under '${semaphore.key}'`;
    this.sizes.set(
      lockKey(semaphore),
      limit === undefined ? { limit: this.limitOf(semaphore).limit, problem } : { limit },
    );
    this.table.reviewAll();
    this.grant();
  }

  private limitOf(lock: LockRef): LockLimit {
    if (lock.kind === 'mutex') return { limit: 1 };
    if (lock.kind === 'database')
      return this.shared?.limitOf(lock) ?? (this.settings.mode === 'attach' ? OF_ARGO : NO_DATABASE);
    if (lock.kind === 'semaphore') return this.sizes.get(lockKey(lock)) ?? UNKNOWN_SIZE;
    const { parallelism, namespaceParallelism } = this.settings;
    return { limit: (lock.namespace ? namespaceParallelism : parallelism) || Number.MAX_SAFE_INTEGER };
  }

  private grant(): void {
    if (!this.granting) return;
    for (const runKey of this.table.grant()) this.listener.wake(runKey);
    const inUse = new Set(this.semaphores().map(lockKey));
    for (const key of this.sizes.keys()) if (!inUse.has(key)) this.sizes.delete(key);
    this.listener.changed();
  }
}
