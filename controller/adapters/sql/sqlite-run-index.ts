// SQLite answers on the thread that serves everything, so no statement here reads more than a bounded number of rows.
// Indexes only choose which rows of `run_index` to look at; the filter is then applied to each, as in PostgreSQL.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { RUN_PHASES } from '@/lib/model/phases';
import { addCounts, countsOf } from '@/lib/model/run-filter';
import { firstPage, pageStart, sortRuns } from '@/lib/model/run-order';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunOrder, RunPage, RunQuery } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';
import { candidatesByKey, candidatesByWords } from './run-candidates';
import {
  FACET_COLUMNS,
  FACET_ROWS,
  positionAt,
  type ReadRows,
  type RunIndex,
  RunIndexQueries,
  type RunScope,
  readCounts,
  readFacet,
  readSummary,
  within,
} from './run-index';
import { raw, SQLITE, type Sql, sql } from './sql';

/** How many rows one statement reads: neighbours, groups, and rows that it has to look up one by one. */
const SLICE_SIZES = { runs: 16_000, groups: 4000, lookups: 8000 };
/** Slices begin this much smaller, since most pages are found in the newest runs. */
const FIRST_SLICE_DIVISOR = 32;
/** Looking a row up costs as much as reading this many neighbours. */
const LOOKUP_COST = 6;
const DAY_DIGITS = 5;

/** List positions, or days, from `from` up to but not including `below`. */
interface Range {
  readonly from: string;
  readonly below: string;
}

const queries = new RunIndexQueries(SQLITE);

export class SqliteRunIndex implements RunIndex {
  private readonly hint: Sql;

  /** `byPosition` names the table's index on `live` and `position`. */
  constructor(
    private readonly read: ReadRows,
    byPosition: string,
    private readonly sizes = SLICE_SIZES,
  ) {
    this.hint = raw(`INDEXED BY ${byPosition}`);
  }

  async list(query: RunQuery, scope: RunScope): Promise<RunPage> {
    return firstPage(await this.firstRuns(query, scope), query);
  }

  async count(filter: RunFilter, scope: RunScope): Promise<PhaseCounts> {
    const counts: (readonly [string, number])[] = [];
    if (isAboutGroups(filter)) counts.push(...(await this.countLines(this.groupCounts('phase', filter, scope))));
    else
      for await (const part of this.parts(filter, scope, rangeOf(filter)))
        counts.push(...Object.entries(readCounts(await this.read(queries.counts(timeless(filter), part, this.hint)))));
    const sums = addCounts(counts);
    return countsOf((phase) => sums.get(phase) ?? 0);
  }

  async countBy(facet: Facet, filter: RunFilter, scope: RunScope): Promise<FacetCounts> {
    const statements =
      facet !== 'parameter' && isAboutGroups(filter)
        ? this.groupCounts(FACET_COLUMNS[facet], filter, scope)
        : this.runCounts(facet, filter, scope);
    return readFacet(
      facet,
      [...(await this.countLines(statements))].map(([lines, runs]) => ({ lines, runs })),
    );
  }

  /** The runs of a page, and one more if there is one. */
  private async firstRuns(query: RunQuery, scope: RunScope): Promise<RunSummary[]> {
    const { order, limit } = query;
    const start = pageStart(query);
    if (order?.by === 'status') return this.firstRunsByStatus(query, scope);
    const nearest = order && (await this.nearestInOrder(query, order, scope));
    if (nearest && nearest.length > limit) return nearest;
    // A second bound on the position, beside that of a part, could be the one that SQLite starts reading from.
    const unbounded = { ...timeless(query), cursor: order && query.cursor };
    const range = overlap(rangeOf(query), { from: '', below: (!order && start?.position) || '~' });
    let runs: RunSummary[] = [];
    for await (const part of this.parts(query, scope, range)) {
      const rest = { ...unbounded, limit: order ? limit : Math.max(1, limit - runs.length) };
      runs = runs.concat((await this.read(queries.page(rest, part, this.hint))).map(readSummary));
      if (order) runs = sortRuns(runs, order).slice(0, limit + 1);
      else if (runs.length > limit) break;
    }
    return runs;
  }

  private async firstRunsByStatus({ order, ...query }: RunQuery, scope: RunScope): Promise<RunSummary[]> {
    const start = pageStart({ ...query, order });
    const isAhead = (phase: string): boolean =>
      start?.value === undefined || (order?.descending ? phase <= start.value : phase >= start.value);
    const phases = RUN_PHASES.filter((phase) => isAhead(phase) && (query.phases?.includes(phase) ?? true)).sort();
    let runs: RunSummary[] = [];
    for (const phase of order?.descending ? phases.reverse() : phases) {
      const cursor = phase === start?.value ? start.position : undefined;
      const found = await this.firstRuns({ ...query, phases: [phase], cursor }, scope);
      // A run may have gone on to this phase since an earlier one was read.
      const uids = new Set(found.map(({ uid }) => uid));
      runs = runs.filter(({ uid }) => !uids.has(uid)).concat(found);
      if (runs.length > query.limit) break;
    }
    return runs;
  }

  /** Looks only at the next runs in the order's own index. If those fill the page, no other can come before them. */
  private async nearestInOrder(query: RunQuery, order: RunOrder, scope: RunScope): Promise<RunSummary[]> {
    const key = queries.sortKey(order);
    const [onward, before, direction] = order.descending ? ['<=', '>', 'DESC'] : ['>=', '<', 'ASC'];
    const start = pageStart(query)?.value;
    const ahead = sql`FROM run_index ${raw(`INDEXED BY run_index_by_${order.by}`)}
      WHERE ${start === undefined ? sql`TRUE` : sql`${key} ${raw(onward)} ${start}`}`;
    const edge = sql`SELECT ${key} ${ahead} ORDER BY ${key} ${raw(direction)} LIMIT 1 OFFSET ${this.sizes.lookups >> 2}`;
    const { from, below } = rangeOf(query);
    const part = sql`${within(scope)} AND position IN (
      SELECT position ${ahead} AND ${key} ${raw(before)} (${edge}) AND position >= ${from} AND position < ${below})`;
    return (await this.read(queries.page(timeless(query), part, this.hint))).map(readSummary);
  }

  /** Conditions on `run_index`, the newest runs first, that between them cover every match in the range once. */
  private async *parts(filter: RunFilter, scope: RunScope, range: Range): AsyncGenerator<Sql> {
    const { lookups } = this.sizes;
    const inScope = within(scope);
    const among = (positions: Sql): Sql => sql`${inScope} AND position IN (${positions})`;
    for await (const candidates of this.candidates(filter, range)) {
      const [found] = await this.read(sql`
        SELECT json_group_array(position) FILTER (WHERE ${inRange('position', range)}) AS positions
        FROM (${candidates} LIMIT ${lookups + 1}) HAVING count(*) <= ${lookups}`);
      if (found) return yield among(sql`SELECT value FROM json_each(${found.positions ?? null})`);
    }
    const matches = queries.where(groupFilter(filter), sql`TRUE`);
    for await (const days of this.days(range)) {
      const groups = sql`FROM run_groups WHERE ${inRange('day', days)} AND ${inScope}`;
      const [sums] = await this.read(
        sql`SELECT sum(runs) FILTER (WHERE ${matches}) AS few, sum(runs) AS every ${groups}`,
      );
      const [few, span] = [Number(sums?.few), overlap(days, range)];
      if (few === 0) continue;
      if (few <= lookups && few * LOOKUP_COST < Number(sums?.every)) {
        yield among(sql`SELECT position FROM run_members
          WHERE group_id IN (SELECT id ${groups} AND ${matches}) AND ${inRange('position', span)}`);
        continue;
      }
      const runs = sql`run_index ${this.hint} WHERE live = ${Number(scope.live)} AND`;
      for await (const slice of this.slices(runs, 'position', span, this.sizes.runs))
        yield sql`${inScope} AND ${inRange('position', slice)}`;
    }
  }

  private async *candidates(filter: RunFilter, { from, below }: Range): AsyncGenerator<Sql> {
    yield* candidatesByKey(filter);
    const byWords = candidatesByWords(filter);
    // Reading a day or two, or a small table, is quicker than asking the index of all words.
    if (!byWords || Number(below.slice(0, DAY_DIGITS)) - Number(from.slice(0, DAY_DIGITS)) <= 1) return;
    const [members] = await this.read(sql`SELECT max(id) AS most FROM run_members`);
    if (Number(members?.most) <= this.sizes.runs) return;
    await nextTurn();
    yield byWords;
  }

  private days({ from, below }: Range): AsyncGenerator<Range> {
    return this.slices(sql`run_groups WHERE`, 'day', { from: from.slice(0, DAY_DIGITS), below }, this.sizes.groups);
  }

  /** Cuts a range into slices of about `maxRows` rows, the newest first, and lets other work go on between them. */
  private async *slices(rows: Sql, column: string, { from, below }: Range, maxRows: number): AsyncGenerator<Range> {
    for (let size = Math.ceil(maxRows / FIRST_SLICE_DIVISOR); ; size = Math.min(size * 4, maxRows)) {
      const [last] = await this.read(sql`
        SELECT ${raw(column)} AS edge FROM ${rows} ${inRange(column, { from, below })}
        ORDER BY ${raw(column)} DESC LIMIT 1 OFFSET ${size}`);
      yield { from: last ? String(last.edge) : from, below };
      if (!last) return;
      below = String(last.edge);
      await nextTurn();
    }
  }

  /** Only on a day that the range cuts through do the members of a group have to be counted. */
  private async *groupCounts(column: string, filter: RunFilter, scope: RunScope): AsyncGenerator<Sql> {
    const range = rangeOf(filter);
    const runs = sql`CASE WHEN ${inRange('day', { ...range, below: range.below.slice(0, DAY_DIGITS) })} THEN runs
      ELSE (SELECT count(*) FROM run_members WHERE group_id = run_groups.id AND ${inRange('position', range)}) END`;
    for await (const days of this.days(range))
      yield sql`SELECT ${raw(column)} AS lines, sum(${runs}) AS runs FROM run_groups
        WHERE ${inRange('day', days)} AND ${queries.where(groupFilter(filter), within(scope))} GROUP BY 1`;
  }

  private async *runCounts(facet: Facet, filter: RunFilter, scope: RunScope): AsyncGenerator<Sql> {
    for await (const part of this.parts(filter, scope, rangeOf(filter)))
      yield queries.facet(facet, timeless(filter), part, this.hint);
  }

  private async countLines(statements: AsyncIterable<Sql>): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    for await (const statement of statements) {
      for (const { lines, runs } of await this.read(statement))
        if (runs) counts.set(String(lines), (counts.get(String(lines)) ?? 0) + Number(runs));
      if (counts.size >= FACET_ROWS) break;
    }
    return counts;
  }
}

function groupFilter({ namespaces, phases, templates, labelSelector }: RunFilter): RunFilter {
  return { namespaces, phases, templates, labelSelector };
}

function timeless<Filter extends RunFilter>(filter: Filter): Filter {
  return { ...filter, createdAfterMs: undefined, createdBeforeMs: undefined };
}

/** Whether it asks for nothing that a group and a time do not tell. */
function isAboutGroups(filter: RunFilter): boolean {
  const textOf = (each: RunFilter): string => queries.where(each, sql`TRUE`).text;
  return textOf(timeless(filter)) === textOf(groupFilter(filter));
}

function rangeOf({ createdAfterMs, createdBeforeMs }: RunFilter): Range {
  return {
    from: createdAfterMs === undefined ? '' : positionAt(createdAfterMs),
    below: createdBeforeMs === undefined ? '~' : positionAt(createdBeforeMs),
  };
}

function overlap(a: Range, b: Range): Range {
  return { from: a.from > b.from ? a.from : b.from, below: a.below < b.below ? a.below : b.below };
}

function inRange(column: string, { from, below }: Range): Sql {
  return sql`${raw(column)} >= ${from} AND ${raw(column)} < ${below}`;
}
