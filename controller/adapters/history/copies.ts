import type { History } from '@/controller/ports/history';
import type { RunId } from '@/controller/ports/runner';
import { parseJson, stringifyJson } from '@/lib/model/json-text';
import { LABEL } from '@/lib/model/labels';
import type { RunNode } from '@/lib/model/node';
import { asHistorical, NODES_UNAVAILABLE, nodesProblem, type Run, type RunHead } from '@/lib/model/run';
import { summarize } from '@/lib/model/summary';
import { NodeTree } from '@/lib/model/tree';
import { sortColumnsMigration } from '../sql/index-migrations';
import { indexColumns } from '../sql/run-index';
import { assignments, type Dialect, insertion, join, type Sql, type SqlRow, sql } from '../sql/sql';
import { ATTENTION_TABLES } from './attention-tables';
import { IndexedHistory, KEPT } from './indexed-history';

export interface SqlClient {
  readonly dialect: Dialect;
  read(query: Sql): Promise<SqlRow[]>;
  /** Stores all of the statements' changes, or none. */
  write(...statements: readonly Sql[]): Promise<void>;
  close(): Promise<void>;
}

/** In order, and valid in both SQLite and PostgreSQL. */
export function historyMigrations(dialect: Dialect): string[] {
  return [
    `
    CREATE TABLE runs (id TEXT PRIMARY KEY, summary TEXT NOT NULL, retired TEXT NOT NULL, body TEXT NOT NULL);

    -- live: the run has an object. kept: it has not been deleted from the history.
    CREATE TABLE run_index (
      position TEXT${dialect.bytewise} NOT NULL,
      live INTEGER NOT NULL,
      kept INTEGER NOT NULL,
      phase TEXT NOT NULL,
      namespace TEXT NOT NULL,
      name TEXT NOT NULL,
      uid TEXT PRIMARY KEY,
      run_id TEXT NOT NULL,
      finished_ms BIGINT,
      expires_ms BIGINT,
      template TEXT,
      labels TEXT NOT NULL,
      search TEXT NOT NULL,
      parameters TEXT NOT NULL
    );
    CREATE INDEX run_index_by_position ON run_index (live, position);
    CREATE INDEX run_index_by_name ON run_index (name);`,
    `
    CREATE TABLE logs (
      run_uid TEXT NOT NULL,
      node_id TEXT NOT NULL,
      epoch INTEGER NOT NULL,
      packed TEXT NOT NULL,
      PRIMARY KEY (run_uid, node_id, epoch)
    );
    CREATE TABLE sessions (id TEXT PRIMARY KEY, sealed TEXT NOT NULL, expires_ms BIGINT NOT NULL);`,
    sortColumnsMigration(dialect, 'BIGINT'),
    ATTENTION_TABLES,
  ];
}

/** Argo gives this label to each run that it archives. */
const ARCHIVED_BY_ARGO = `\n${LABEL.archivingStatus}=`;

type Body = RunHead & { readonly nodes: readonly RunNode[] };

/** Argo's form of a run has only whole seconds. */
export function isSameEnd(copiedMs: number | undefined, endMs: number): boolean {
  return copiedMs !== undefined && [copiedMs, copiedMs - (copiedMs % 1000)].includes(Math.floor(endMs));
}

/** A history in a database of its own, which an `Archiver` fills with a copy of each run that ends. */
export class CopiedHistory extends IndexedHistory implements History {
  constructor(private readonly client: SqlClient) {
    super(client.dialect, (query) => client.read(query));
  }

  async get(uid: string): Promise<Run | undefined> {
    const row = await this.copyOf(uid, sql`live, body`);
    if (!row) return undefined;
    const { nodes, ...head }: Body = parseJson(String(row.body));
    const run = { ...head, nodes: NodeTree.of(nodes) };
    return row.live ? run : asHistorical(run);
  }

  async retiredNodes(uid: string): Promise<RunNode[]> {
    return parseJson(String((await this.copyOf(uid, sql`retired`))?.retired ?? '[]'));
  }

  /** While the run has an object its index row stays, so that it is not copied again. */
  async delete(uid: string): Promise<void> {
    await this.client.write(sql`UPDATE run_index SET kept = 0 WHERE uid = ${uid}`, ...cleanupStatements(uid));
  }

  async wasDeleted(uid: string): Promise<boolean> {
    return (await this.runQuery(sql`SELECT 1 FROM run_index WHERE uid = ${uid} AND kept = 0`)).length > 0;
  }

  /** Of those of these runs that it has with their nodes, or had until they were deleted. */
  async endTimes(uids: readonly string[]): Promise<Map<string, number>> {
    if (uids.length === 0) return new Map();
    // The summary is small, and spares nearly every body a search.
    const rows = await this.runQuery(sql`
      SELECT uid, finished_ms FROM run_index LEFT JOIN runs ON id = run_id WHERE uid IN (${join(uids, ', ')})
      AND CASE WHEN summary LIKE '%"total":0}%' THEN body NOT LIKE ${`%"type":"${NODES_UNAVAILABLE}"%`} ELSE TRUE END`);
    return new Map(rows.map((row) => [String(row.uid), Number(row.finished_ms)]));
  }

  /**
   * A run that was deleted from the history comes back only by ending again. `object` is what is known of the run's
   * object. Without it, a new copy counts as having one, and an earlier copy stays as it is.
   */
  async put(run: Run, retired: readonly RunNode[], object?: 'live' | 'gone'): Promise<void> {
    const { uid } = run.metadata;
    const summary = summarize(run);
    const indexed = indexColumns(summary);
    const live = Number(object !== 'gone');
    const body: Body = { ...run, nodes: [...run.nodes.all()] };
    const copy = { summary: JSON.stringify(summary), retired: stringifyJson(retired), body: stringifyJson(body) };
    if (await this.hasFullerCopy(run)) {
      if (object) await this.client.write(sql`UPDATE run_index SET live = ${live} WHERE uid = ${uid}`);
      return;
    }
    await this.client.write(
      sql`INSERT INTO run_index ${insertion({ ...indexed, run_id: uid, live, kept: 1 })}
          ON CONFLICT (uid) DO UPDATE SET ${assignments(object ? { ...indexed, live } : indexed)},
            kept = CASE WHEN run_index.finished_ms <> excluded.finished_ms THEN 1 ELSE run_index.kept END`,
      sql`INSERT INTO runs ${insertion({ id: uid, ...copy })} ON CONFLICT (id) DO UPDATE
          SET summary = excluded.summary, retired = excluded.retired, body = excluded.body`,
      ...cleanupStatements(uid),
    );
  }

  async markGone(uid: string): Promise<void> {
    await this.client.write(sql`UPDATE run_index SET live = 0 WHERE uid = ${uid}`, ...cleanupStatements(uid));
  }

  /** The copies that are still marked as having a live object. */
  async liveCopies(): Promise<(RunId & { readonly finishedMs: number })[]> {
    const rows = await this.runQuery(sql`SELECT namespace, name, uid, finished_ms FROM run_index WHERE live = 1`);
    return rows.map((row) => ({
      namespace: String(row.namespace),
      name: String(row.name),
      uid: String(row.uid),
      finishedMs: Number(row.finished_ms),
    }));
  }

  /** One with the nodes that this one lacks, or one from cluster mode, which knows more than Argo's form tells attach mode. */
  private async hasFullerCopy(run: Run): Promise<boolean> {
    const { metadata, status } = run;
    const endMs = Math.floor(status.finishedMs ?? 0);
    if (endMs % 1000 !== 0 && !nodesProblem(run)) return false;
    const copiedMs = (await this.endTimes([metadata.uid])).get(metadata.uid);
    return isSameEnd(copiedMs, endMs) && (copiedMs !== endMs || nodesProblem(run) !== undefined);
  }

  private async copyOf(uid: string, columns: Sql): Promise<SqlRow | undefined> {
    return (
      await this.runQuery(sql`SELECT ${columns} FROM run_index JOIN runs ON id = run_id WHERE uid = ${uid} AND ${KEPT}`)
    )[0];
  }
}

/** A run that Argo may have archived leaves a bare index row, so that it is not imported again. */
function cleanupStatements(uid: string): Sql[] {
  const isGone = sql`uid = ${uid} AND kept = 0 AND live = 0`;
  const blank = { labels: ARCHIVED_BY_ARGO, search: '', parameters: '', templates: '' };
  return [
    sql`DELETE FROM runs WHERE id IN (SELECT run_id FROM run_index WHERE uid = ${uid} AND kept = 0)`,
    sql`DELETE FROM run_index WHERE ${isGone} AND labels NOT LIKE ${`%${ARCHIVED_BY_ARGO}%`}`,
    sql`UPDATE run_index SET ${assignments(blank)} WHERE ${isGone}`,
  ];
}
