import type { DeleteOptions, NewRun, RunEvent, RunStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { Emitter } from '@/lib/base/emitter';
import type { RunNode } from '@/lib/model/node';
import type { ObjectKey } from '@/lib/model/objects';
import { isEmptyPatch, NEW_STATUS, patchHead, type Run, type RunPatch } from '@/lib/model/run';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';
import { NodeTree } from '@/lib/model/tree';
import { sql } from '../../sql/sql';
import { checkVersion, createdMeta, deletingMeta, isFinalized, notFound, updatedMeta, WORKFLOW_KIND } from '../rules';
import type { Commit } from './committer';
import type { StoreParts } from './parts';
import { RunCache } from './run-cache';
import { liveAt, type RunRecord, RunTables } from './run-tables';

const LIVE = { live: true };

export class SqliteRuns implements RunStore {
  private readonly events = new Emitter<RunEvent>();
  private readonly cache = new RunCache();
  private readonly tables: RunTables;

  /** With `keepsHistory`, deleting a run that has ended leaves its rows to the history. */
  constructor(
    private readonly parts: StoreParts,
    private readonly keepsHistory: boolean,
  ) {
    this.tables = new RunTables(parts.database);
    parts.owners.addCollector((uid, commit) => {
      const id = this.tables.findId(sql`uid = ${uid} AND live = 1`);
      if (id !== undefined) this.remove(this.tables.read(id), commit);
    });
  }

  async create({ metadata: given, spec, frozen = {}, status = NEW_STATUS, nodes }: NewRun): Promise<Run> {
    const { committer, source, owners } = this.parts;
    return committer.commit((commit) => {
      const isTaken = (key: ObjectKey): boolean => this.tables.findId(liveAt(key)) !== undefined;
      const metadata = createdMeta(WORKFLOW_KIND, given, source, isTaken);
      const run: Run = { metadata, spec, frozen, status, nodes: nodes ?? NodeTree.empty };
      const record = this.tables.insert(run);
      if (metadata.ownerReferences) owners.record(metadata);
      commit.updateCache(() => this.cache.set(record));
      commit.emit(this.events, { type: 'created', run });
      return run;
    });
  }

  async get(key: ObjectKey): Promise<Run | undefined> {
    return this.find(key)?.run;
  }

  async write(patch: RunPatch): Promise<Run> {
    const { committer, source } = this.parts;
    const { before, after } = patch;
    const record = this.require(before.metadata);
    checkVersion(WORKFLOW_KIND, record.run.metadata, before.metadata);
    if (isEmptyPatch(patch)) return record.run;
    return committer.commit((commit) => {
      const specChanged = after.spec !== before.spec;
      const metadata = updatedMeta(WORKFLOW_KIND, record.run.metadata, after.metadata, { source, specChanged });
      return this.apply(record, { ...patch, after: { ...after, metadata } }, commit);
    });
  }

  async delete(key: ObjectKey, options?: DeleteOptions): Promise<void> {
    this.parts.committer.commit((commit) => this.remove(this.require(key), commit, options));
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

  async retiredNodes(key: ObjectKey): Promise<RunNode[]> {
    const id = this.tables.findId(liveAt(key));
    return id === undefined ? [] : this.tables.retiredNodes(id);
  }

  watch(listener: (event: RunEvent) => void): Unsubscribe {
    return this.events.subscribe(listener);
  }

  private remove(record: RunRecord, commit: Commit, options?: DeleteOptions): void {
    const metadata = deletingMeta(record.run.metadata, this.parts.source, options);
    if (metadata) this.apply(record, patchHead(record.run, { metadata }), commit);
  }

  private apply(record: RunRecord, patch: RunPatch, commit: Commit): Run {
    const { owners } = this.parts;
    const { before, after: run } = patch;
    const { metadata } = run;
    const updated = this.tables.update(record, patch);
    if (isFinalized(metadata)) {
      if (!this.keepsHistory) this.tables.drop(metadata.uid, 'kept');
      this.tables.drop(metadata.uid, 'live');
      commit.updateCache(() => this.cache.delete(metadata));
      commit.emit(this.events, { type: 'deleted', run });
      owners.release(metadata.uid, commit);
      return run;
    }
    if (metadata.ownerReferences !== before.metadata.ownerReferences) owners.record(metadata);
    const touchedIds = [...new Set([...patch.changedIds, ...patch.retired.map(({ id }) => id)])];
    const changedIds = touchedIds.filter((id) => run.nodes.get(id));
    const removedIds = touchedIds.filter((id) => !run.nodes.get(id));
    commit.updateCache(() => this.cache.set(updated));
    commit.emit(this.events, { type: 'changed', run, changedIds, removedIds });
    return run;
  }

  private require(key: ObjectKey): RunRecord {
    const record = this.find(key);
    if (!record) throw notFound(WORKFLOW_KIND, key);
    return record;
  }

  private find(key: ObjectKey): RunRecord | undefined {
    const cached = this.cache.get(key);
    if (cached) return cached;
    const id = this.tables.findId(liveAt(key));
    if (id === undefined) return undefined;
    const record = this.tables.read(id);
    this.cache.set(record);
    return record;
  }
}
