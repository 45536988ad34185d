import type { HistoryScope } from '@/controller/ports/history';
import { addCounts, countsOf } from '@/lib/model/run-filter';
import { mergePages } from '@/lib/model/run-order';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';
import type { ReadRows, RunIndex, RunScope } from '../sql/run-index';
import { sql } from '../sql/sql';

export const KEPT = sql`kept = 1`;

/** The index is ordered within live and historical runs, not across them. */
async function inScopes<T>({ historical }: HistoryScope, ask: (scope: RunScope) => Promise<T>): Promise<T[]> {
  const answers: T[] = [];
  for (const live of historical === undefined ? [true, false] : [!historical])
    answers.push(await ask({ live, kept: true }));
  return answers;
}

/** The part of a history that its table `run_index` can answer. */
export class IndexedHistory {
  constructor(
    private readonly index: RunIndex,
    protected readonly runQuery: ReadRows,
  ) {}

  async has(uid: string): Promise<boolean> {
    return (await this.runQuery(sql`SELECT 1 FROM run_index WHERE uid = ${uid} AND ${KEPT}`)).length > 0;
  }

  async list(query: RunQuery & HistoryScope): Promise<RunPage> {
    return mergePages(await inScopes(query, (scope) => this.index.list(query, scope)), query);
  }

  async count(filter: RunFilter & HistoryScope): Promise<PhaseCounts> {
    const counts = await inScopes(filter, (scope) => this.index.count(filter, scope));
    return countsOf((phase) => counts.reduce((sum, each) => sum + each[phase], 0));
  }

  async countBy(facet: Facet, filter: RunFilter & HistoryScope): Promise<FacetCounts> {
    const counts = await inScopes(filter, (scope) => this.index.countBy(facet, filter, scope));
    return addCounts(counts.flatMap((each) => [...each]));
  }
}
