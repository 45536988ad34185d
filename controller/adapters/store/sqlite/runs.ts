import type { NewRun, RunDeleteOptions, RunEvent, RunStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { Emitter } from '@/lib/base/emitter';
import { getOrInsert } from '@/lib/base/maps';
import { atOnce, type Work } from '@/lib/base/work';
import type { RunNode } from '@/lib/model/node';
import { keyText, type ObjectKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { isEmptyPatch, NEW_STATUS, patchHead, type Run, type RunPatch } from '@/lib/model/run';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';
import { NodeTree } from '@/lib/model/tree';
import { sql } from '../../sql/sql';
import { checkVersion, createdMeta, deletingMeta, isFinalized, notFound, updatedMeta, WORKFLOW_KIND } from '../rules';
import type { Commit } from './committer';
import type { StoreParts } from './parts';
import { RunCache } from './run-cache';
import { liveAt, type RunRecord, type RunTables } from './run-tables';

const LIVE = { live: true };

export class SqliteRuns implements RunStore {
  private readonly events = new Emitter<RunEvent>();
  private readonly cache = new RunCache();
  /** Those who ask for a run while it is being read share that read. */
  private readonly loads = new Map<string, Promise<RunRecord | undefined>>();
  private readonly tables: RunTables;

  /** With `keepsHistory`, deleting a run that has ended leaves its rows to the history. */
  constructor(
    private readonly parts: StoreParts,
    private readonly keepsHistory: boolean,
  ) {
    this.tables = parts.tables;
    parts.owners.addCollector((uid, commit) => {
      const id = this.tables.findId(sql`uid = ${uid} AND live = 1`);
      if (id !== undefined) atOnce(this.remove(this.tables.read(id), commit));
    });
  }

  create(run: NewRun): Promise<Run> {
    return this.parts.committer.commitInSlices((commit) => this.insert(run, commit));
  }

  async get(key: ObjectKey): Promise<Run | undefined> {
    return (this.cache.get(key) ?? (await this.load(key)))?.run;
  }

  async write(patch: RunPatch): Promise<Run> {
    const key = patch.before.metadata;
    const record = this.cache.get(key) ?? (await this.load(key));
    if (!record) throw notFound(WORKFLOW_KIND, key);
    checkVersion(WORKFLOW_KIND, record.run.metadata, key);
    if (isEmptyPatch(patch)) return record.run;
    return this.parts.committer.commitInSlices((commit) => this.update(patch, commit));
  }

  async delete(key: ObjectKey, options?: RunDeleteOptions): Promise<void> {
    if (!this.cache.get(key)) await this.load(key);
    await this.parts.committer.commitInSlices((commit) => this.remove(this.require(key), commit, options));
  }

  async list(query: RunQuery): Promise<RunPage> {
    return this.parts.index.list(query, LIVE);
  }

  async count(filter: RunFilter): Promise<PhaseCounts> {
    return this.parts.index.count(filter, LIVE);
  }

  async countBy(facet: Facet, filter: RunFilter): Promise<FacetCounts> {
    return this.parts.index.countBy(facet, filter, LIVE);
  }

  async openKeys(): Promise<ObjectKey[]> {
    return this.parts.database.all<ObjectKey>(sql`
      SELECT namespace, name FROM run_index INDEXED BY run_index_open
      WHERE phase IN ('Pending', 'Running') ORDER BY position`);
  }

  retiredNodes(key: ObjectKey): Promise<RunNode[]> {
    return this.tables.retiredNodes(liveAt(key));
  }

  watch(listener: (event: RunEvent) => void): Unsubscribe {
    return this.events.subscribe(listener);
  }

  private *insert(
    { metadata: given, spec, frozen = {}, status = NEW_STATUS, nodes }: NewRun,
    commit: Commit,
  ): Work<Run> {
    const { source, owners } = this.parts;
    const isTaken = (key: ObjectKey): boolean => this.tables.findId(liveAt(key)) !== undefined;
    const metadata = createdMeta(WORKFLOW_KIND, given, source, isTaken);
    const run: Run = { metadata, spec, frozen, status, nodes: nodes ?? NodeTree.empty };
    const record = yield* this.tables.insert(run);
    if (metadata.ownerReferences) owners.record(metadata);
    commit.updateCache(() => this.cache.set(record));
    commit.emit(this.events, { type: 'created', run });
    return run;
  }

  private update(patch: RunPatch, commit: Commit): Work<Run> {
    const { before, after } = patch;
    // It may have had to wait for another write.
    const record = this.require(before.metadata);
    checkVersion(WORKFLOW_KIND, record.run.metadata, before.metadata);
    const rules = { source: this.parts.source, specChanged: after.spec !== before.spec };
    const metadata = updatedMeta(WORKFLOW_KIND, record.run.metadata, after.metadata, rules);
    return this.apply(record, { ...patch, after: { ...after, metadata } }, commit);
  }

  private *remove(record: RunRecord, commit: Commit, options?: RunDeleteOptions): Work {
    if (options?.onlyIfEnded && !hasEnded(record.run.status.phase)) return;
    const metadata = deletingMeta(record.run.metadata, this.parts.source, options);
    if (metadata) yield* this.apply(record, patchHead(record.run, { metadata }), commit);
  }

  private *apply(record: RunRecord, patch: RunPatch, commit: Commit): Work<Run> {
    const { owners } = this.parts;
    const { before, after: run } = patch;
    const { metadata } = run;
    const { record: updated, changedIds, removedIds } = yield* this.tables.update(record, patch);
    if (isFinalized(metadata)) {
      yield* this.tables.drop(metadata.uid, this.keepsHistory ? 'live' : 'both');
      commit.updateCache(() => this.cache.delete(metadata));
      commit.emit(this.events, { type: 'deleted', run });
      owners.release(metadata.uid, commit);
      return run;
    }
    if (metadata.ownerReferences !== before.metadata.ownerReferences) owners.record(metadata);
    commit.updateCache(() => this.cache.set(updated));
    commit.emit(this.events, { type: 'changed', run, changedIds, removedIds });
    return run;
  }

  private load(key: ObjectKey): Promise<RunRecord | undefined> {
    return getOrInsert(this.loads, keyText(key), () =>
      this.tables.load(liveAt(key), (record) => this.cache.set(record)).finally(() => this.loads.delete(keyText(key))),
    );
  }

  /** Within a transaction. The run has been loaded just before, so it is all but always in the cache. */
  private require(key: ObjectKey): RunRecord {
    const cached = this.cache.get(key);
    if (cached) return cached;
    const id = this.tables.findId(liveAt(key));
    if (id === undefined) throw notFound(WORKFLOW_KIND, key);
    return this.tables.read(id);
  }
}
