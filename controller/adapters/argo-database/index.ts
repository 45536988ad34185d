// Argo's archive and its offloaded nodes. Every statement runs in a read-only transaction.
import pLimit from 'p-limit';
import { systemClock } from '@/controller/base/clock';
import type { Persistence } from '@/controller/config/persistence';
import { isRecord } from '@/lib/model/json';
import type { DatabaseAccess } from '../database/access';
import { join, raw, type Sql, type SqlRow, sql } from '../sql/sql';

const PURPOSE = "Argo's database";
const DEFAULT_NODES_TABLE = 'argo_workflows';
/** What Argo stores for \u0000, which PostgreSQL's jsonb does not take. */
const NUL_STAND_IN = 'ARGO_POSTGRES_NULL_REPLACEMENT';
const NO_SUCH_TABLE = ['42P01', 'ER_NO_SUCH_TABLE'];
const MAX_CONCURRENT_READS = 4;
/** In an outage, a thousand offloaded runs must not each wait for a connection to time out. */
const FAIL_FAST_MS = 2000;

interface Reader {
  /** The type that gives a JSON or time column as text. */
  readonly text: Sql;
  read(query: Sql): Promise<SqlRow[]>;
  close(): Promise<void>;
}

export interface ArchiveScope {
  /** All when absent. */
  readonly namespace?: string;
  readonly instanceId?: string;
}

export interface ArchiveEntry {
  readonly uid: string;
  readonly namespace: string;
  readonly name: string;
  /** Read as UTC, which it is unless Argo's pod or MySQL was given another zone. */
  readonly finishedMs: number;
}

export class ArgoDatabase {
  private readonly cluster: string;
  private readonly limit = pLimit(MAX_CONCURRENT_READS);
  private reader?: Promise<Reader>;
  private failure?: { readonly error: unknown; readonly atMs: number };

  private constructor(
    private readonly persistence: Persistence,
    private readonly access: DatabaseAccess,
    private readonly scope: ArchiveScope,
  ) {
    this.cluster = persistence.clusterName || 'default';
  }

  /** It loads its driver, and connects, on first use. */
  static of(
    persistence: Persistence | undefined,
    access: DatabaseAccess,
    scope: ArchiveScope,
  ): ArgoDatabase | undefined {
    return persistence?.postgresql || persistence?.mysql ? new ArgoDatabase(persistence, access, scope) : undefined;
  }

  /** A page of the archive in the order of its uids, or nothing if the database has no archive. */
  async entries(page: { afterUid: string; sinceMs: number; size: number }): Promise<ArchiveEntry[] | undefined> {
    const since = new Date(page.sinceMs).toISOString().slice(0, 19).replace('T', ' ');
    const rows = await this.read(
      (text) => sql`
        SELECT uid, namespace, name, CAST(finishedat AS ${text}) AS finished FROM argo_archived_workflows
        WHERE ${this.ours()} AND uid > ${page.afterUid} AND finishedat >= ${since}
        ORDER BY uid LIMIT ${raw(String(page.size))}`,
    );
    return rows?.map((row) => ({
      uid: String(row.uid),
      namespace: String(row.namespace),
      name: String(row.name),
      finishedMs: Date.parse(`${String(row.finished).replace(' ', 'T')}Z`),
    }));
  }

  /** As JSON text, by uid. */
  async workflows(uids: readonly string[]): Promise<Map<string, string>> {
    const rows = await this.read(
      (text) => sql`SELECT uid, CAST(workflow AS ${text}) AS body FROM argo_archived_workflows
                    WHERE ${this.ours()} AND uid IN (${join(uids, ', ')})`,
    );
    return new Map(rows?.map(({ uid, body }) => [String(uid), String(body).replaceAll(NUL_STAND_IN, '\\u0000')]));
  }

  /** As JSON text. */
  async offloadedNodes(uid: string, version: string): Promise<string | undefined> {
    const { postgresql, mysql } = this.persistence;
    const table = raw((postgresql ?? mysql)?.tableName || DEFAULT_NODES_TABLE);
    const rows = await this.read(
      (text) => sql`SELECT CAST(nodes AS ${text}) AS body FROM ${table}
                    WHERE clustername = ${this.cluster} AND uid = ${uid} AND version = ${version}`,
    );
    return rows?.[0] && String(rows[0].body);
  }

  async close(): Promise<void> {
    await (await this.reader)?.close();
  }

  private ours(): Sql {
    const { namespace, instanceId = '' } = this.scope;
    const own = sql`clustername = ${this.cluster} AND instanceid = ${instanceId}`;
    return namespace ? sql`${own} AND namespace = ${namespace}` : own;
  }

  /** Nothing if the table is missing. */
  private read(query: (text: Sql) => Sql): Promise<SqlRow[] | undefined> {
    return this.limit(async () => {
      if (this.failure && Math.abs(systemClock.now() - this.failure.atMs) < FAIL_FAST_MS) throw this.failure.error;
      const reader = await (this.reader ??= openReader(this.persistence, this.access));
      try {
        return await reader.read(query(reader.text));
      } catch (error) {
        if (isRecord(error) && isRecord(error.cause) && NO_SUCH_TABLE.includes(String(error.cause.code)))
          return undefined;
        this.failure = { error, atMs: systemClock.now() };
        throw error;
      }
    });
  }
}

async function openReader(persistence: Persistence, access: DatabaseAccess): Promise<Reader> {
  const { postgresql, mysql } = persistence;
  if (postgresql) {
    const postgres = new (await import('../database/postgres')).Postgres(PURPOSE, postgresql, persistence, access);
    const begin = 'BEGIN READ ONLY; SET LOCAL DateStyle = ISO';
    return {
      text: sql`text`,
      read: (query) => postgres.transaction(begin, (run) => run(query)),
      close: () => postgres.close(),
    };
  }
  if (!mysql) throw new TypeError('no database is configured');
  const reader = new (await import('../database/mysql')).MysqlReader(PURPOSE, mysql, persistence, access);
  return { text: sql`char`, read: (query) => reader.read(query), close: async () => {} };
}
