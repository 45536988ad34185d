import type { CancelTimer } from '@/controller/base/clock';
import type { RunEvent } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { getOrInsert } from '@/lib/base/maps';
import { keyText, type ObjectKey } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import type { Context } from '../context';
import { RunJournal } from './run-journal';

/** A browser reconnects whenever a tab navigates. Keeping the journal this long saves sending a new snapshot. */
const IDLE_CLOSE_MS = 15_000;

const followedByRuns = new WeakMap<Context['allRuns'], Map<string, FollowedRun>>();

/** Keeps the journal of the run with a given name while it has readers. */
export class FollowedRun {
  private journal: RunJournal | undefined;
  private readonly readers = new Set<() => void>();
  private readonly watches: Unsubscribe[];
  private events = 0;
  private cancelClosing: CancelTimer | undefined;

  static of(context: Context, key: ObjectKey): FollowedRun {
    const all = getOrInsert(followedByRuns, context.allRuns, () => new Map());
    return getOrInsert(all, keyText(key), () => new FollowedRun(context, key));
  }

  private constructor(
    private readonly context: Context,
    private readonly key: ObjectKey,
  ) {
    const isOurs = ({ namespace, name }: ObjectKey): boolean => name === key.name && namespace === key.namespace;
    this.watches = [
      context.allRuns.watch((event) => isOurs(event.run.metadata) && this.handleEvent(event)),
      context.insight.watch((event) => {
        if (event.type === 'locks' || !isOurs(event.type === 'write' ? event.key : event.attempt.run)) return;
        if (event.type === 'write') this.journal?.recordWriteWait(context.insight.writeWait(key));
        else this.journal?.recordProgress(event);
        this.notifyReaders();
      }),
    ];
  }

  /** `undefined` if there is no such run. One whose object was deleted may still be in the history. */
  async current(): Promise<RunJournal | undefined> {
    if (this.journal) return this.journal;
    const eventsBefore = this.events;
    const run = await this.context.allRuns.get(this.key);
    // An event that arrived during the read is newer than its result.
    if (this.events !== eventsBefore) return this.current();
    this.journal ??= run && this.newJournal(run);
    return this.journal;
  }

  addReader(notify: () => void): Unsubscribe {
    this.cancelClosing?.();
    this.readers.add(notify);
    return () => {
      this.readers.delete(notify);
      if (this.readers.size === 0) this.cancelClosing = this.context.clock.after(IDLE_CLOSE_MS, () => this.close());
    };
  }

  private handleEvent(event: RunEvent): void {
    this.events++;
    if (event.type === 'changed' && this.journal?.uid === event.run.metadata.uid) {
      this.journal.recordWrite(event.run, [...event.removedIds, ...event.changedIds]);
    } else {
      this.journal = event.type === 'deleted' ? undefined : this.newJournal(event.run);
    }
    this.notifyReaders();
  }

  private newJournal(run: Run): RunJournal {
    return new RunJournal(run, this.context.insight.writeWait(this.key));
  }

  private notifyReaders(): void {
    for (const notify of this.readers) notify();
  }

  private close(): void {
    for (const unsubscribe of this.watches) unsubscribe();
    followedByRuns.get(this.context.allRuns)?.delete(keyText(this.key));
  }
}
