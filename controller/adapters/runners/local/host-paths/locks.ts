import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin, readJsonFile } from '@/controller/adapters/executor/files';
import { type CancelTimer, systemClock } from '@/controller/base/clock';
import type { Step } from '@/controller/ports/runner';
import type { StepHold } from '@/lib/model/waits';
import { AttemptFolder, type FolderLayout, namesIn } from '../layout';
import { readJournal } from '../supervisor/journal';
import { currentProcess, isAlive, type ProcessId } from '../supervisor/process-table';
import { markLockLost } from './paths';

/** Not under `TMPDIR` or the data folder: all of a user's servers and `headway run` commands must find the same one. */
const LOCK_FOLDER = `/tmp/headway-locks-${process.getuid?.()}`;
/** Another process does not notify us when it releases a lock. */
const POLL_MS = 500;

interface PathLock {
  readonly paths: readonly string[];
  /** The path of the attempt's folder. */
  readonly folder: string;
  readonly runUid: string;
  readonly nodeName: string;
  readonly daemon: boolean;
  readonly server: ProcessId;
}

interface PathWaiter {
  readonly lock: PathLock;
  readonly onHold: (hold: StepHold) => void;
  readonly resolve: () => void;
  readonly reject: (reason: unknown) => void;
  detail?: string;
}

interface PathConflict {
  readonly holder: PathLock;
  readonly path: string;
}

/**
 * Makes plain processes take turns at the paths that they declare. Each lock is also a file, so it outlives a restart
 * and holds against other Headway processes. A step gets all of its paths at once, or none.
 */
export class PathLocks {
  /** By the name of the lock's file. */
  private readonly held = new Map<string, PathLock>();
  private readonly waiters = new Set<PathWaiter>();
  private cancelPoll?: CancelTimer;

  constructor(private readonly layout: FolderLayout) {}

  tryAcquire(step: Step, paths: readonly string[]): boolean {
    return paths.length === 0 || this.attempt(this.lockOf(step, paths), () => this.readOthers()) === undefined;
  }

  /** Rejects if `signal` aborts, or if the wait might never end. */
  acquire(step: Step, paths: readonly string[], signal: AbortSignal, onHold: PathWaiter['onHold']): Promise<void> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const waiter = { lock: this.lockOf(step, paths), onHold, resolve, reject };
      signal.addEventListener('abort', () => this.waiters.delete(waiter) && reject(signal.reason));
      this.waiters.add(waiter);
      this.wakeIn(0);
    });
  }

  /** For a step that is adopted, and so has had its paths all along. */
  seize(step: Step, paths: readonly string[]): void {
    if (paths.length > 0) this.write(this.lockOf(step, paths));
  }

  /** A daemon that has ended is about to be released, so it can be waited for like any other step. */
  markEnded({ id }: AttemptFolder): void {
    const lock = this.held.get(id);
    if (lock?.daemon) this.write({ ...lock, daemon: false });
  }

  release({ id }: AttemptFolder): void {
    rmSync(join(LOCK_FOLDER, id), { force: true });
    this.held.delete(id);
    this.wakeIn(0);
  }

  private lockOf({ attempt, nodeName, template }: Step, paths: readonly string[]): PathLock {
    const folder = this.layout.attempt(attempt).path;
    const daemon = Boolean(template.daemon);
    return { paths, folder, runUid: attempt.run.uid, nodeName, daemon, server: currentProcess() };
  }

  private wakeIn(delayMs: number): void {
    this.cancelPoll?.();
    this.cancelPoll = this.waiters.size > 0 ? systemClock.after(delayMs, () => this.serveWaiters()) : undefined;
  }

  private serveWaiters(): void {
    const named = new Set<string>();
    let others: PathLock[] | undefined;
    const readOthers = (): PathLock[] => (others ??= this.readOthers());
    for (const waiter of this.waiters) {
      try {
        const conflict = this.attempt(waiter.lock, readOthers);
        if (conflict) {
          if (conflict.holder.daemon) refuseDeadlock(waiter.lock, conflict, [...this.held.values(), ...readOthers()]);
          // Only the next in line names the holder. Otherwise each turn would change every waiting node.
          const user = named.has(conflict.holder.folder) ? 'earlier steps' : conflict.holder.nodeName;
          named.add(conflict.holder.folder);
          const detail = `${conflict.path} is in use by ${user}`;
          if (detail !== waiter.detail) waiter.onHold({ kind: 'path', detail });
          waiter.detail = detail;
          continue;
        }
        waiter.resolve();
      } catch (error) {
        waiter.reject(error);
      }
      this.waiters.delete(waiter);
    }
    this.wakeIn(POLL_MS);
  }

  /** Takes the lock, or gives what is in the way. */
  private attempt(lock: PathLock, readOthers: () => PathLock[]): PathConflict | undefined {
    const known = conflictOf(lock, this.held.values()) ?? conflictOf(lock, readOthers());
    if (known) return known;
    // Write, then read again: of two processes that race, at least one sees the other.
    const id = this.write(lock);
    const raced = conflictOf(lock, this.readOthers());
    if (raced) {
      rmSync(join(LOCK_FOLDER, id));
      this.held.delete(id);
    } else this.breakStale(lock);
    return raced;
  }

  private write(lock: PathLock): string {
    const { id } = new AttemptFolder(lock.folder);
    writeFileSync(join(lockFolder(), id), JSON.stringify(lock));
    this.held.set(id, lock);
    return id;
  }

  private readFiles(): PathLock[] {
    const ids = namesIn(lockFolder()).filter((id) => !this.held.has(id));
    return ids.flatMap((id) => readJsonFile<PathLock>(join(LOCK_FOLDER, id)) ?? []);
  }

  /** The locks of other processes, and those of this data folder's steps that have yet to be adopted. */
  private readOthers(): PathLock[] {
    return this.readFiles().filter((lock) => this.isValid(lock));
  }

  private isValid({ folder, server }: PathLock): boolean {
    const attempt = new AttemptFolder(folder);
    if (isWithin(this.layout.steps, folder)) return attempt.isAdoptable;
    return isAlive(server) || attempt.journals().some(({ path }) => isAlive(readJournal(path)?.claim));
  }

  /** A step whose server is gone must not later take our files for its outputs. */
  private breakStale(lock: PathLock): void {
    for (const stale of this.readFiles().filter((each) => conflictOf(lock, [each]) && !this.isValid(each))) {
      const folder = new AttemptFolder(stale.folder);
      markLockLost(folder);
      rmSync(join(LOCK_FOLDER, folder.id), { force: true });
    }
  }
}

/** Anybody can create names in /tmp, so the folder is only trusted if it is ours. */
function lockFolder(): string {
  mkdirSync(LOCK_FOLDER, { recursive: true, mode: 0o700 });
  const stats = lstatSync(LOCK_FOLDER);
  if (stats.isDirectory() && stats.uid === process.getuid?.()) return LOCK_FOLDER;
  throw new Error(`${LOCK_FOLDER} must be a folder of this user's; remove it`);
}

function overlaps(a: string, b: string): boolean {
  // By default, macOS does not tell cases apart.
  const [x, y] = process.platform === 'darwin' ? [a.toLowerCase(), b.toLowerCase()] : [a, b];
  return isWithin(x, y) || isWithin(y, x);
}

function conflictOf({ paths }: PathLock, holders: Iterable<PathLock>): PathConflict | undefined {
  for (const holder of holders) {
    const path = paths.find((mine) => holder.paths.some((theirs) => overlaps(mine, theirs)));
    if (path !== undefined) return { holder, path };
  }
  return undefined;
}

/** A daemon lives until later steps of its run have ended. So a run that has one with paths must not wait for any. */
function refuseDeadlock({ runUid }: PathLock, { holder, path }: PathConflict, all: readonly PathLock[]): void {
  if (!all.some((lock) => lock.daemon && lock.runUid === runUid)) return;
  throw new Error(
    `${path} is in use by the daemon ${holder.nodeName}, and plain processes share this machine's files; use another path, or a relative one`,
  );
}
