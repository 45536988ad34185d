import type { RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { firstPage } from '@/lib/model/run-filter';
import type { PhaseCounts, RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';
import type { History, HistoryScope } from '../history/history';
import { RunIndexQueries, readCounts, readLabels, readSummary } from '../sql/run-index';
import { SQLITE, type Sql, sql } from '../sql/sql';
import type { Database } from './database';
import { RunTables } from './run-tables';

const queries = new RunIndexQueries(SQLITE);

function kept({ historical }: HistoryScope = {}): Sql {
  if (historical === undefined) return sql`kept = 1`;
  return historical ? sql`live = 0` : sql`live = 1 AND kept = 1`;
}

/** The history of a local store is the store's own rows, so nothing is copied and no crash comes between the two. */
export class SqliteHistory implements History {
  private readonly tables: RunTables;

  constructor(private readonly database: Database) {
    this.tables = new RunTables(database);
  }

  async get(uid: string): Promise<Run | undefined> {
    const id = this.idOf(uid);
    return id === undefined ? undefined : this.tables.read(id).run;
  }

  async retiredNodes(uid: string): Promise<RunNode[]> {
    const id = this.idOf(uid);
    return id === undefined ? [] : this.tables.retiredNodes(id);
  }

  async list(query: RunQuery & HistoryScope): Promise<RunPage> {
    return firstPage(this.database.all(queries.page(query, kept(query))).map(readSummary), query.limit);
  }

  async count(filter: RunFilter & HistoryScope): Promise<PhaseCounts> {
    return readCounts(this.database.all(queries.counts(filter, kept(filter))));
  }

  async labels(filter: Pick<RunFilter, 'namespaces'>): Promise<Record<string, string[]>> {
    return readLabels(this.database.all(queries.labels(filter, kept())));
  }

  async delete(uid: string): Promise<void> {
    this.database.transaction(() => this.tables.drop(uid, 'kept'));
  }

  private idOf(uid: string): number | undefined {
    return this.tables.findId(sql`uid = ${uid} AND ${kept()}`);
  }
}
