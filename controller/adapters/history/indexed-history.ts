import type { HistoryScope } from '@/controller/ports/history';
import { firstPage, mergePages } from '@/lib/model/run-order';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';
import { RunIndexQueries, readCounts, readFacet, readSummary } from '../sql/run-index';
import { type Dialect, type Sql, type SqlRow, sql } from '../sql/sql';

export const KEPT = sql`kept = 1`;

function within({ historical }: HistoryScope): Sql {
  return historical === undefined ? KEPT : sql`live = ${Number(!historical)} AND ${KEPT}`;
}

/** The part of a history that its table `run_index` can answer. */
export class IndexedHistory {
  private readonly queries: RunIndexQueries;

  constructor(
    dialect: Dialect,
    protected readonly runQuery: (query: Sql) => Promise<SqlRow[]>,
  ) {
    this.queries = new RunIndexQueries(dialect);
  }

  async has(uid: string): Promise<boolean> {
    return (await this.runQuery(sql`SELECT 1 FROM run_index WHERE uid = ${uid} AND ${KEPT}`)).length > 0;
  }

  async list(query: RunQuery & HistoryScope): Promise<RunPage> {
    if (query.historical === undefined) {
      // The index is ordered within live and historical runs, not across them.
      const pages = [await this.list({ ...query, historical: false }), await this.list({ ...query, historical: true })];
      return mergePages(pages, query);
    }
    return firstPage((await this.runQuery(this.queries.page(query, within(query)))).map(readSummary), query);
  }

  async count(filter: RunFilter & HistoryScope): Promise<PhaseCounts> {
    return readCounts(await this.runQuery(this.queries.counts(filter, within(filter))));
  }

  async countBy(facet: Facet, filter: RunFilter & HistoryScope): Promise<FacetCounts> {
    return readFacet(facet, await this.runQuery(this.queries.facet(facet, filter, within(filter))));
  }
}
