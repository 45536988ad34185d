// One narrow row for each run, in list order, that every filter can be answered from. SQLite and PostgreSQL share it.

import { RUN_PHASES } from '@/lib/model/phases';
import {
  addCounts,
  countsOf,
  scopedTemplates,
  searchableText,
  searchWords,
  selectableLabels,
} from '@/lib/model/run-filter';
import { firstPage, LATEST_MS, lastStartMs, listPosition, pageStart } from '@/lib/model/run-order';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunOrder, RunPage, RunQuery } from '@/lib/model/run-query';
import { parseSelector, type Requirement } from '@/lib/model/selectors';
import type { RunSummary } from '@/lib/model/summary';
import { type Dialect, join, raw, type Sql, type SqlRow, type SqlValue, sql } from './sql';

export const FACET_COLUMNS = {
  namespace: 'namespace',
  template: 'templates',
  label: 'labels',
  parameter: 'parameters',
};
/** A facet is counted over the newest runs, until so many different sets of its values have been seen. */
export const FACET_ROWS = 5000;

export type ReadRows = (query: Sql) => Promise<SqlRow[]>;

/** The runs that have an object, or those that have none; with `kept`, only those in the history. */
export interface RunScope {
  readonly live: boolean;
  readonly kept?: boolean;
}

export function within({ live, kept }: RunScope): Sql {
  return raw(`live = ${Number(live)}${kept ? ' AND kept = 1' : ''}`);
}

export interface RunIndex {
  list(query: RunQuery, scope: RunScope): Promise<RunPage>;
  count(filter: RunFilter, scope: RunScope): Promise<PhaseCounts>;
  countBy(facet: Facet, filter: RunFilter, scope: RunScope): Promise<FacetCounts>;
}

/** For a database server, which plans for itself and holds nobody up. */
export function plainRunIndex(read: ReadRows, dialect: Dialect): RunIndex {
  const queries = new RunIndexQueries(dialect);
  return {
    list: async (query, scope) => firstPage((await read(queries.page(query, within(scope)))).map(readSummary), query),
    count: async (filter, scope) => readCounts(await read(queries.counts(filter, within(scope)))),
    countBy: async (facet, filter, scope) => readFacet(facet, await read(queries.facet(facet, filter, within(scope)))),
  };
}

/** Lines of `key=value`, each between two newlines, so that a plain search for text finds an exact pair. */
function pairLines(pairs: readonly string[]): string {
  return `\n${pairs.join('\n')}\n`;
}

function parameterPair([name, value]: [string, string]): string {
  return `${JSON.stringify(name)}=${JSON.stringify(value)}`;
}

export function indexColumns(run: RunSummary): Readonly<Record<string, SqlValue>> {
  return {
    position: listPosition(run),
    phase: run.phase,
    namespace: run.namespace,
    name: run.name,
    uid: run.uid,
    finished_ms: wholeOrNull(run.finishedMs),
    expires_ms: wholeOrNull(run.expiresMs),
    started_ms: wholeOrNull(lastStartMs(run)),
    ran_before_ms: wholeOrNull(run.ranBeforeMs ?? 0),
    templates: pairLines(run.templates ?? []),
    labels: pairLines(Object.entries(selectableLabels(run)).map((pair) => pair.join('='))),
    search: searchableText(run),
    parameters: pairLines(Object.entries(run.parameters).map(parameterPair)),
  };
}

function wholeOrNull(ms: number | undefined): number | null {
  return ms === undefined ? null : Math.min(Math.floor(ms), Number.MAX_SAFE_INTEGER);
}

/** Queries on `run_index`. `scope` is an extra condition from the caller. */
export class RunIndexQueries {
  constructor(private readonly dialect: Dialect) {}

  /** The `summary` and `live` columns of a page, and of one run more. */
  page(query: RunQuery, scope: Sql, hint = sql``): Sql {
    const { order } = query;
    const start = pageStart(query);
    const key = order && this.sortKey(order);
    const older = start ? sql`position < ${start.position}` : sql`TRUE`;
    const after =
      key && start?.value !== undefined
        ? sql`(${key} ${raw(order.descending ? '<' : '>')} ${start.value} OR (${key} = ${start.value} AND ${older}))`
        : older;
    const sorted = sql`ORDER BY ${key ? sql`${key} ${raw(order.descending ? 'DESC' : 'ASC')},` : sql``} position DESC`;
    const found = sql`FROM run_index ${hint} WHERE ${after} AND ${this.where(query, scope)} ${sorted} LIMIT ${query.limit + 1}`;
    // A sort would otherwise read the summary of every run that it looks at.
    const rows = key ? sql`FROM (SELECT * ${found}) AS page ${sorted}` : found;
    return sql`SELECT live, (SELECT summary FROM runs WHERE runs.id = run_id) AS summary ${rows}`;
  }

  /** One row, for `readCounts`. Grouping by phase would sort the runs. */
  counts(filter: RunFilter, scope: Sql, hint = sql``): Sql {
    const columns = RUN_PHASES.map((phase) => raw(`count(*) FILTER (WHERE phase = '${phase}') AS "${phase}"`));
    return sql`SELECT ${join(columns, ', ')} FROM run_index ${hint} WHERE ${this.where(filter, scope)}`;
  }

  /** Rows for `readFacet`. */
  facet(facet: Facet, filter: RunFilter, scope: Sql, hint = sql``): Sql {
    const column = raw(FACET_COLUMNS[facet]);
    return sql`SELECT ${column} AS lines, count(*) AS runs FROM run_index ${hint} WHERE ${this.where(filter, scope)}
      GROUP BY ${column} ORDER BY max(position) DESC LIMIT ${FACET_ROWS}`;
  }

  /** As it is written in its index. */
  sortKey({ by }: RunOrder): Sql {
    if (by === 'duration') return durationBy(raw(String(LATEST_MS)));
    return raw({ status: 'phase', name: `name${this.dialect.bytewise}`, started: 'started_ms' }[by]);
  }

  where(filter: RunFilter, scope: Sql): Sql {
    const { overMs, underMs, nowMs = 0 } = filter.duration ?? {};
    const conditions = [
      scope,
      ifDefined(filter.namespaces, (namespaces) => oneOf('namespace', namespaces)),
      ifDefined(filter.phases, (phases) => oneOf('phase', phases)),
      ifDefined(filter.name, (name) => sql`name = ${name}`),
      ifDefined(filter.uids, (uids) => oneOf('uid', uids)),
      ifDefined(filter.namePrefix, (prefix) => sql`${this.find('name', prefix)} = 1`),
      ifDefined(filter.templates, (templates) => this.hasLine('templates', templates.flatMap(scopedTemplates))),
      ifDefined(filter.createdAfterMs, (ms) => sql`position >= ${positionAt(ms)}`),
      ifDefined(filter.createdBeforeMs, (ms) => sql`position < ${positionAt(ms)}`),
      ifDefined(filter.activeAfterMs, (ms) => sql`(finished_ms IS NULL OR finished_ms >= ${Math.ceil(ms)})`),
      ifDefined(overMs, (ms) => sql`${durationBy(Math.floor(nowMs))} > ${Math.floor(ms)}`),
      ifDefined(underMs, (ms) => sql`${durationBy(Math.floor(nowMs))} < ${Math.ceil(ms)}`),
      ifDefined(filter.finishedBeforeMs, (ms) => sql`finished_ms < ${Math.ceil(ms)}`),
      ifDefined(filter.expiresBeforeMs, (ms) => sql`expires_ms < ${Math.ceil(ms)}`),
      ...parseSelector(filter.labelSelector).map((requirement) => this.label(requirement)),
      ...Object.entries(filter.parameters ?? {}).map((pair) => this.has('parameters', `\n${parameterPair(pair)}\n`)),
      ...searchWords(filter.text).map((word) => this.has('search', word)),
    ];
    return join(
      conditions.filter((condition) => condition !== undefined),
      ' AND ',
    );
  }

  private label(requirement: Requirement): Sql {
    const start = `\n${requirement.key}=`;
    switch (requirement.operator) {
      case 'exists':
        return this.has('labels', start);
      case 'absent':
        return sql`NOT ${this.has('labels', start)}`;
      case 'in':
      case 'notin': {
        const pairs = requirement.values.map((value) => `${requirement.key}=${value}`);
        return sql`${raw(requirement.operator === 'in' ? '' : 'NOT')} ${this.hasLine('labels', pairs)}`;
      }
      case '>':
      case '<': {
        const rest = sql`substr(labels, ${this.find('labels', start)} + ${start.length})`;
        const value = sql`substr(${rest}, 1, ${raw(this.dialect.find)}(${rest}, ${'\n'}) - 1)`;
        return sql`CASE WHEN ${this.has('labels', start)} AND ${value} <> '' AND ltrim(${value}, '0123456789') = ''
          THEN CAST(${value} AS NUMERIC) ${raw(requirement.operator)} ${requirement.bound} ELSE FALSE END`;
      }
    }
  }

  private find(column: string, text: string): Sql {
    return sql`${raw(this.dialect.find)}(${raw(column)}, ${text})`;
  }

  private hasLine(column: string, anyOf: readonly string[]): Sql {
    return sql`(${join([sql`FALSE`, ...anyOf.map((line) => this.has(column, `\n${line}\n`))], ' OR ')})`;
  }

  private has(column: string, text: string): Sql {
    return sql`(${this.find(column, text)} > 0)`;
  }
}

function durationBy(nowMs: Sql | number): Sql {
  return sql`(coalesce(finished_ms, ${nowMs}) - started_ms + ran_before_ms)`;
}

/** The lowest list position of a run created at this time or later. */
export function positionAt(ms: number): string {
  return listPosition({ createdMs: Math.min(Math.max(0, Math.ceil(ms)), LATEST_MS), uid: '' });
}

function ifDefined<T>(value: T | undefined, condition: (value: T) => Sql): Sql | undefined {
  return value === undefined ? undefined : condition(value);
}

function oneOf(column: string, values: readonly string[]): Sql {
  return values.length === 0 ? sql`FALSE` : sql`${raw(column)} IN (${join(values, ', ')})`;
}

export function readSummary(row: SqlRow): RunSummary {
  const summary: RunSummary = JSON.parse(String(row.summary));
  return row.live ? summary : { ...summary, historical: true };
}

export function readCounts([row]: readonly SqlRow[]): PhaseCounts {
  return countsOf((phase) => Number(row?.[phase]));
}

export function readFacet(facet: Facet, rows: readonly SqlRow[]): FacetCounts {
  const valueOf = (line: string): string =>
    facet === 'parameter' ? JSON.parse(`[${line.replace(/^("(?:[^"\\]|\\.)*")=/, '$1,')}]`).join('=') : line;
  return addCounts(
    rows.flatMap(({ lines, runs }) =>
      [...new Set(String(lines).split('\n'))].filter(Boolean).map((line) => [valueOf(line), Number(runs)] as const),
    ),
  );
}
