import type { Log } from '@/controller/base/log';
import type { AllRuns } from '@/controller/ports/all-runs';
import type { History } from '@/controller/ports/history';
import type { RunFiles, RunId } from '@/controller/ports/runner';
import type { RunEvent, RunStore } from '@/controller/ports/store';
import { Emitter, type Unsubscribe } from '@/lib/base/emitter';
import { hasCode, ignoreCodes } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { RunNode } from '@/lib/model/node';
import type { RunKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { asHistorical, isHistorical, type Run } from '@/lib/model/run';
import { addCounts, countsOf } from '@/lib/model/run-filter';
import { mergePages } from '@/lib/model/run-order';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';

export interface MergedRunsParts {
  readonly runs: RunStore;
  readonly history: History;
  readonly isArchived: (uid: string) => Promise<boolean>;
  readonly files?: RunFiles;
  readonly log: Log;
}

export class MergedRuns implements AllRuns {
  readonly history: History;
  private readonly events = new Emitter<RunEvent>((error) =>
    this.parts.log.error({ error: messageOf(error) }, 'a run listener failed'),
  );
  /** Cached, because a run's page reads it many times. */
  private lastRead?: Run;
  /** Set while events are queued behind a history lookup, which keeps them in order. */
  private backlog?: Promise<void>;

  constructor(private readonly parts: MergedRunsParts) {
    this.history = parts.history;
  }

  async get(key: RunKey): Promise<Run | undefined> {
    const live = await this.parts.runs.get(key);
    return live && (!key.uid || live.metadata.uid === key.uid) ? live : this.lastHistorical(key);
  }

  async retiredNodes(key: RunKey): Promise<RunNode[]> {
    const run = await this.get(key);
    return run && isHistorical(run) ? this.history.retiredNodes(run.metadata.uid) : this.parts.runs.retiredNodes(key);
  }

  async list(query: RunQuery): Promise<RunPage> {
    const live = await this.parts.runs.list(query);
    const historical = await this.unlessUnavailable(this.history.list({ ...query, historical: true }));
    return historical ? mergePages([live, historical], query) : live;
  }

  /** The history comes first, so that a run that moves there meanwhile is not counted twice: retention acts on this. */
  async count(filter: RunFilter): Promise<PhaseCounts> {
    const historical = await this.unlessUnavailable(this.history.count({ ...filter, historical: true }));
    const live = await this.parts.runs.count(filter);
    return countsOf((phase) => live[phase] + (historical?.[phase] ?? 0));
  }

  async countBy(facet: Facet, filter: RunFilter): Promise<FacetCounts> {
    const live = await this.parts.runs.countBy(facet, filter);
    const historical = await this.unlessUnavailable(this.history.countBy(facet, { ...filter, historical: true }));
    return addCounts([...live, ...(historical ?? [])]);
  }

  watch(listener: (event: RunEvent) => void): Unsubscribe {
    return this.events.subscribe(listener);
  }

  async purge(id: RunId): Promise<void> {
    await this.unarchive(id);
    await this.parts.runs.delete(id, { uid: id.uid }).catch(ignoreCodes('NotFound'));
  }

  async unarchive(id: RunId): Promise<void> {
    const { runs, files } = this.parts;
    const isLive = (await runs.get(id))?.metadata.uid === id.uid;
    const run = isLive ? undefined : await this.history.get(id.uid);
    // Files first: after a crash in between, the record is still there to be deleted again.
    if (run) await files?.deleteFiles(id);
    await this.history.delete(id.uid);
    if (run) this.events.emit({ type: 'deleted', run });
  }

  async deleteFilesUnlessKept(id: RunId): Promise<void> {
    const { files, isArchived } = this.parts;
    if (files && !(await isArchived(id.uid))) await files.deleteFiles(id);
  }

  /** To be called with each of the store's events. */
  handleEvent(event: RunEvent): void {
    const mayBeArchived = event.type === 'deleted' && hasEnded(event.run.status.phase);
    if (!mayBeArchived && !this.backlog) {
      this.events.emit(event);
      return;
    }
    const emitted: Promise<void> = Promise.resolve(this.backlog).then(async () => {
      const kept = mayBeArchived && (await this.parts.isArchived(event.run.metadata.uid).catch(() => false));
      this.events.emit(
        kept ? { type: 'changed', run: asHistorical(event.run), changedIds: [], removedIds: [] } : event,
      );
      if (this.backlog === emitted) this.backlog = undefined;
    });
    this.backlog = emitted;
  }

  private async lastHistorical({ namespace, name, uid }: RunKey): Promise<Run | undefined> {
    const uids = uid ? [uid] : undefined;
    const [found] = (await this.history.list({ namespaces: [namespace], name, uids, historical: true, limit: 1 })).runs;
    if (!found) return undefined;
    const run = this.lastRead?.metadata.uid === found.uid ? this.lastRead : await this.history.get(found.uid);
    this.lastRead = run;
    return run;
  }

  /** Live runs must still be listed during an outage of the history's database. */
  private async unlessUnavailable<T>(request: Promise<T>): Promise<T | undefined> {
    try {
      return await request;
    } catch (error) {
      if (!hasCode(error, 'Unavailable')) throw error;
      this.parts.log.warn({ error: error.message }, 'the list of runs leaves out the history');
      return undefined;
    }
  }
}
