// Argo's tables of locks. Argo takes a lock in a serializable transaction that reads the holders and marks its own row.
// So do we, and PostgreSQL lets only one of two such transactions through.
import type { Postgresql } from '@/controller/config/database';
import type { SynchronizationSettings } from '@/controller/config/synchronization';
import type { LockChanges, LockDatabase, LockRow, LockSnapshot } from '@/controller/ports/lock-database';
import type { DatabaseAccess } from '../database/access';
import { Postgres, type Query } from '../database/postgres';
import { raw, type Sql, sql } from '../sql/sql';

/** Argo's times have no zone. Its controller writes UTC, unless its pod is given another zone. */
const NOW = sql`(now() AT TIME ZONE 'UTC')`;
const TIME_MS = sql`extract(epoch FROM time) * 1000 AS time_ms`;
/** A controller that is cut off in a transaction must not keep others from its rows. */
const PATIENCE = "SET LOCAL idle_in_transaction_session_timeout = '30s'";

export class PostgresLocks implements LockDatabase {
  readonly controller: string;
  readonly pollMs: number;
  readonly heartbeatMs: number;
  readonly inactiveMs: number;
  private readonly postgres: Postgres;
  private readonly tables: Readonly<Record<'limit' | 'state' | 'controller', Sql>>;
  private mayLackTables: boolean;

  constructor(settings: SynchronizationSettings & { readonly postgresql: Postgresql }, access: DatabaseAccess) {
    this.controller = settings.controllerName;
    this.pollMs = settings.pollSeconds * 1000;
    this.heartbeatMs = settings.heartbeatSeconds * 1000;
    this.inactiveMs = settings.inactiveControllerSeconds * 1000;
    this.postgres = new Postgres('the lock database', settings.postgresql, settings, access);
    this.tables = {
      limit: raw(settings.limitTableName || 'sync_limit'),
      state: raw(settings.stateTableName || 'sync_state'),
      controller: raw(settings.controllerTableName || 'sync_controller'),
    };
    this.mayLackTables = !settings.skipMigration;
  }

  async heartbeat(): Promise<void> {
    await this.write('BEGIN', (query) =>
      query(sql`INSERT INTO ${this.tables.controller} (controller, time) VALUES (${this.controller}, ${NOW})
                ON CONFLICT (controller) DO UPDATE SET time = excluded.time`),
    );
  }

  read(): Promise<LockSnapshot> {
    return this.postgres.transaction('BEGIN READ ONLY', (query) => this.snapshot(query));
  }

  update(plan: (snapshot: LockSnapshot) => LockChanges): Promise<void> {
    const { state } = this.tables;
    return this.write('BEGIN ISOLATION LEVEL SERIALIZABLE', async (query) => {
      const { put, remove } = plan(await this.snapshot(query));
      if (remove.length > 0) {
        await query(sql`DELETE FROM ${state} WHERE (name, workflowkey, controller) IN
                        (SELECT lock, party, controller FROM ${asTable(remove)})`);
      }
      if (put.length === 0) return;
      await query(sql`
        INSERT INTO ${state} (name, workflowkey, controller, held, priority, time)
        SELECT lock, party, controller, held, priority, timestamp 'epoch' + "timeMs" * interval '1 millisecond'
        FROM ${asTable(put)}
        ON CONFLICT (name, workflowkey, controller)
        DO UPDATE SET held = excluded.held, priority = excluded.priority, time = excluded.time`);
    });
  }

  async changeSize(change: 'Create' | 'Update' | 'Delete', name: string, size = 0): Promise<boolean> {
    const { limit } = this.tables;
    const statement = {
      Create: sql`INSERT INTO ${limit} (name, sizelimit) VALUES (${name}, ${size}) ON CONFLICT DO NOTHING`,
      Update: sql`UPDATE ${limit} SET sizelimit = ${size} WHERE name = ${name}`,
      Delete: sql`DELETE FROM ${limit} WHERE name = ${name}`,
    }[change];
    return (await this.write('BEGIN', (query) => query(sql`${statement} RETURNING name`))).length > 0;
  }

  close(): Promise<void> {
    return this.postgres.close();
  }

  private async snapshot(query: Query): Promise<LockSnapshot> {
    const { limit, state, controller } = this.tables;
    const rows = await query(sql`SELECT name, workflowkey, controller, held, priority, ${TIME_MS} FROM ${state}`);
    const sizes = await query(sql`SELECT name, sizelimit FROM ${limit} WHERE sizelimit IS NOT NULL`);
    const heartbeats = await query(sql`
      SELECT controller, ${TIME_MS}, time > ${NOW} - ${this.inactiveMs} * interval '1 millisecond' AS is_recent
      FROM ${controller}`);
    return {
      rows: rows.map((row) => ({
        lock: String(row.name),
        party: String(row.workflowkey),
        controller: String(row.controller),
        held: Boolean(row.held),
        priority: Number(row.priority),
        timeMs: Number(row.time_ms),
      })),
      sizes: new Map(sizes.map((row) => [String(row.name), Math.max(Number(row.sizelimit), 0)])),
      heartbeats: new Map(
        heartbeats.map((row) => [
          String(row.controller),
          { timeMs: Number(row.time_ms), isRecent: Boolean(row.is_recent) },
        ]),
      ),
    };
  }

  private async write<T>(begin: string, work: (query: Query) => Promise<T>): Promise<T> {
    if (this.mayLackTables) await this.postgres.transaction('BEGIN', (query) => this.createTables(query));
    this.mayLackTables = false;
    return this.postgres.transaction(`${begin}; ${PATIENCE}`, work);
  }

  /** Without Argo's indexes and its record of migrations, so that an Argo that comes later can add both. */
  private async createTables(query: Query): Promise<void> {
    const { limit, state, controller } = this.tables;
    const definitions = new Map([
      [limit, sql`name varchar(256) PRIMARY KEY, sizelimit integer`],
      [controller, sql`controller varchar(64) PRIMARY KEY, time timestamp`],
      [
        state,
        sql`name varchar(256), workflowkey varchar(256), controller varchar(64), held boolean, priority integer,
            time timestamp, PRIMARY KEY (name, workflowkey, controller)`,
      ],
    ]);
    // Controllers start together.
    await query(sql`SELECT pg_advisory_xact_lock(hashtext(${state.text}))`);
    for (const [table, columns] of definitions) {
      // IF NOT EXISTS would need the right to make tables even where they are there.
      const [found] = await query(sql`SELECT to_regclass(${table.text}) AS id`);
      if (!found?.id) await query(sql`CREATE TABLE ${table} (${columns})`);
    }
  }
}

function asTable(rows: readonly LockRow[]): Sql {
  return sql`json_to_recordset(${JSON.stringify(rows)})
             AS given (lock text, party text, controller text, held boolean, priority integer, "timeMs" float8)`;
}
