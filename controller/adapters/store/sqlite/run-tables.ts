// How a run is laid out in rows. Nothing here checks a version or notifies a listener.

import { inSlices } from '@/controller/base/slices';
import { atOnce, collect, type Work } from '@/lib/base/work';
import { sameData } from '@/lib/model/json';
import { parseJson, stringifyJson } from '@/lib/model/json-text';
import type { NodeId, RunNode } from '@/lib/model/node';
import type { ObjectKey } from '@/lib/model/objects';
import { hasEnded, isFailure } from '@/lib/model/phases';
import type { Run, RunPatch } from '@/lib/model/run';
import { summarize } from '@/lib/model/summary';
import { NodeTree } from '@/lib/model/tree';
import { corruptError, type Database } from '../../sql/database';
import { indexColumns } from '../../sql/run-index';
import { assignments, insertion, type Sql, type SqlRow, sql } from '../../sql/sql';
import type { Committer } from './committer';

const PARTS = ['spec', 'frozen'] as const;
/** Work on fewer rows than this never pauses. */
const PAGE_ROWS = 250;
/** A page's text is in memory beside its nodes, so where nodes are large, pages stay at about this many characters. */
const PAGE_LENGTH = 1_000_000;
const [FIRST_PAGE_ROWS, PAGE_GROWTH] = [4, 8];

/** A run with what it takes to change its rows. */
export interface RunRecord {
  readonly id: number;
  readonly run: Run;
  /** Its row of `run_index`, which most writes leave as it is. */
  readonly indexed: SqlRow;
}

interface Updated {
  readonly record: RunRecord;
  readonly changedIds: readonly NodeId[];
  readonly removedIds: readonly NodeId[];
}

export function liveAt({ namespace, name }: ObjectKey): Sql {
  return sql`name = ${name} AND namespace = ${namespace} AND live = 1`;
}

export class RunTables {
  /** The reads that are under way. One that a write has overtaken starts again. */
  private readonly readings = new Set<{ readonly id: number; isStale: boolean }>();

  constructor(
    private readonly database: Database,
    private readonly committer: Committer,
  ) {}

  /** `where` is a condition on `run_index`. */
  findId(where: Sql): number | undefined {
    return this.database.first<{ run_id: number }>(sql`SELECT run_id FROM run_index WHERE ${where}`)?.run_id;
  }

  read(id: number): RunRecord {
    return atOnce(this.reading(id));
  }

  /** `onLoaded` is called before any write can follow. */
  load(where: Sql, onLoaded?: (record: RunRecord) => void): Promise<RunRecord | undefined> {
    return this.readInSlices(where, (id) => this.reading(id), onLoaded);
  }

  async retiredNodes(where: Sql): Promise<RunNode[]> {
    const page = (id: number, after: number | string): Sql => sql`
      SELECT sequence AS place, body FROM retired_nodes WHERE run_id = ${id} AND sequence > ${after} ORDER BY sequence`;
    const nodes = (id: number): Iterable<RunNode> => this.nodes((after = 0) => page(id, after));
    return (await this.readInSlices(where, (id) => collect(nodes(id), (node) => node))) ?? [];
  }

  *insert(run: Run): Work<RunRecord> {
    const { database } = this;
    const { head, indexed } = columnsOf(run);
    database.run(sql`INSERT INTO runs ${insertion(head)}`);
    const id = Number(database.first(sql`SELECT last_insert_rowid() AS id`)?.id);
    yield* eachRow(run.nodes.all(), (node) => this.putNode(id, node));
    const kept = Number(hasEnded(run.status.phase));
    database.run(sql`INSERT INTO run_index ${insertion({ ...indexed, run_id: id, live: 1, kept })}`);
    for (const part of PARTS) this.putPart(id, part, run);
    return { id, run, indexed };
  }

  /** Nodes come first, so that no list shows the change while it is paused. */
  *update(record: RunRecord, { before, after, changedIds, retired }: RunPatch): Work<Updated> {
    const { database } = this;
    const { id } = record;
    this.overtakeReadings(id);
    const touchedIds = new Set(changedIds);
    yield* eachRow(retired, (node) => {
      touchedIds.add(node.id);
      database.run(sql`INSERT INTO retired_nodes (run_id, body) VALUES (${id}, ${stringifyJson(node)})`);
    });
    const ids: Record<'changedIds' | 'removedIds', NodeId[]> = { changedIds: [], removedIds: [] };
    yield* eachRow(touchedIds, (nodeId) => {
      const node = after.nodes.get(nodeId);
      ids[node ? 'changedIds' : 'removedIds'].push(nodeId);
      if (node) this.putNode(id, node);
      else database.run(sql`DELETE FROM nodes WHERE run_id = ${id} AND id = ${nodeId}`);
    });
    // The summary of a run that has failed looks through its nodes for the cause.
    if (isFailure(after.status.phase)) yield* after.nodes.ordering();
    const { head, indexed } = columnsOf(after);
    database.run(sql`UPDATE runs SET ${assignments(head)} WHERE id = ${id}`);
    if (!sameData(indexed, record.indexed)) {
      const { position: _, uid = null, ...changing } = indexed;
      const ended = hasEnded(after.status.phase);
      const columns = ended === hasEnded(before.status.phase) ? changing : { ...changing, kept: Number(ended) };
      database.run(sql`UPDATE run_index SET ${assignments(columns)} WHERE uid = ${uid}`);
    }
    for (const part of PARTS) if (after[part] !== before[part]) this.putPart(id, part, after);
    return { record: { id, run: after, indexed }, ...ids };
  }

  /**
   * Takes the run out of the live ones, the history or both, and deletes its rows once it is in neither. Its nodes go
   * first, so that every list has it while this is paused.
   */
  *drop(uid: string, from: 'live' | 'kept' | 'both'): Work {
    const isInNoOther = { live: sql`kept = 0`, kept: sql`live = 0`, both: sql`TRUE` }[from];
    const id = this.findId(sql`uid = ${uid} AND ${isInNoOther}`);
    if (id === undefined) {
      if (from !== 'both')
        this.database.run(sql`UPDATE run_index SET ${assignments({ [from]: 0 })} WHERE uid = ${uid}`);
      return;
    }
    this.overtakeReadings(id);
    for (const table of [sql`nodes`, sql`retired_nodes`]) {
      const page = sql`SELECT rowid FROM ${table} WHERE run_id = ${id} LIMIT ${PAGE_ROWS}`;
      while (this.database.run(sql`DELETE FROM ${table} WHERE rowid IN (${page})`) === PAGE_ROWS) yield;
    }
    this.database.run(sql`DELETE FROM run_index WHERE uid = ${uid}`);
    this.database.run(sql`DELETE FROM runs WHERE id = ${id}`);
  }

  private async readInSlices<T>(
    where: Sql,
    read: (id: number) => Work<T>,
    onRead?: (result: T) => void,
  ): Promise<T | undefined> {
    for (;;) {
      while (this.committer.paused) await this.committer.paused;
      const id = this.findId(where);
      if (id === undefined) return undefined;
      const reading = { id, isStale: false };
      this.readings.add(reading);
      try {
        const result = await inSlices(read(id));
        if (reading.isStale) continue;
        onRead?.(result);
        return result;
      } finally {
        this.readings.delete(reading);
      }
    }
  }

  private overtakeReadings(id: number): void {
    for (const reading of this.readings) reading.isStale ||= reading.id === id;
  }

  private *reading(id: number): Work<RunRecord> {
    const head = this.database.first(sql`
      SELECT metadata, status,
        (SELECT body FROM run_parts WHERE run_id = id AND part = 'spec') AS spec,
        (SELECT body FROM run_parts WHERE run_id = id AND part = 'frozen') AS frozen
      FROM runs WHERE id = ${id}`);
    const run: Run = {
      metadata: this.parse(head?.metadata),
      spec: this.parse(head?.spec),
      frozen: this.parse(head?.frozen),
      status: this.parse(head?.status),
      nodes: yield* NodeTree.empty.applying(
        this.nodes(
          (after = '') => sql`SELECT id AS place, body FROM nodes WHERE run_id = ${id} AND id > ${after} ORDER BY id`,
        ),
      ),
    };
    yield* run.nodes.ordering();
    return { id, run, indexed: indexColumns(summarize(run)) };
  }

  private putPart(id: number, part: (typeof PARTS)[number], run: Run): void {
    this.database.run(sql`
      INSERT INTO run_parts (run_id, part, body) VALUES (${id}, ${part}, ${stringifyJson(run[part])})
      ON CONFLICT DO UPDATE SET body = excluded.body`);
  }

  private putNode(id: number, node: RunNode): void {
    this.database.run(sql`
      INSERT INTO nodes (run_id, id, body) VALUES (${id}, ${node.id}, ${stringifyJson(node)})
      ON CONFLICT DO UPDATE SET body = excluded.body`);
  }

  /** Page by page. `rowsAfter` selects the `place` and the `body` of those that follow a place. */
  private *nodes(rowsAfter: (place?: string | number) => Sql): Generator<RunNode> {
    let place: string | number | undefined;
    let limit = FIRST_PAGE_ROWS;
    do {
      const rows = this.database.all<{ place: typeof place; body: string }>(sql`${rowsAfter(place)} LIMIT ${limit}`);
      for (const { body } of rows) yield this.parse(body);
      place = rows[limit - 1]?.place;
      const length = rows.reduce((sum, { body }) => sum + body.length, 0);
      limit = Math.min(PAGE_ROWS, limit * PAGE_GROWTH, Math.ceil((limit * PAGE_LENGTH) / length));
    } while (place !== undefined);
  }

  private parse<T>(text: unknown): T {
    try {
      return parseJson(typeof text === 'string' ? text : '');
    } catch {
      throw corruptError(this.database.path, 'a part of a run is missing or unreadable');
    }
  }
}

function* eachRow<Item>(items: Iterable<Item>, write: (item: Item) => void): Work {
  let count = 0;
  for (const item of items) {
    write(item);
    if (++count >= PAGE_ROWS) yield;
  }
}

function columnsOf(run: Run): { head: SqlRow; indexed: SqlRow } {
  const summary = summarize(run);
  return {
    head: {
      summary: JSON.stringify(summary),
      metadata: JSON.stringify(run.metadata),
      status: JSON.stringify(run.status),
    },
    indexed: indexColumns(summary),
  };
}
