import pg from 'pg';
import type { Postgresql } from '@/controller/config/database';
import type { Persistence } from '@/controller/config/persistence';
import { HeadwayError } from '@/lib/model/errors';
import type { DatabaseAccess } from '../database/access';
import { Postgres, type Query } from '../database/postgres';
import { POSTGRES, raw, type Sql, type SqlRow, sql } from '../sql/sql';
import { historyMigrations, type SqlClient } from './copies';

const MIGRATIONS = historyMigrations(POSTGRES);
/** A migration may rewrite every row. */
const MIGRATION_TIMEOUT_MS = 3_600_000;

/** It connects, and migrates, on first use: workflows run on during a database outage. */
export class PostgresClient implements SqlClient {
  readonly dialect = POSTGRES;
  private readonly postgres: Postgres;
  private migrated?: Promise<void>;

  /** `schema` holds our tables, apart from Argo's and from other controllers'. */
  constructor(
    readonly schema: string,
    persistence: Persistence & { readonly postgresql: Postgresql },
    access: DatabaseAccess,
  ) {
    this.postgres = new Postgres('the history', persistence.postgresql, persistence, access);
  }

  read(query: Sql): Promise<SqlRow[]> {
    return this.execute([query]);
  }

  async write(...statements: readonly Sql[]): Promise<void> {
    await this.execute(statements);
  }

  /** Whether a history has been kept here before. It changes nothing. */
  async exists(): Promise<boolean> {
    const found = sql`SELECT 1 FROM pg_tables WHERE schemaname = ${this.schema} AND tablename = 'migrations'`;
    return (await this.postgres.transaction('BEGIN READ ONLY', (query) => query(found))).length > 0;
  }

  close(): Promise<void> {
    return this.postgres.close();
  }

  private async execute(statements: readonly Sql[]): Promise<SqlRow[]> {
    this.migrated ??= this.transaction((query) => this.migrate(query)).catch((error) => {
      this.migrated = undefined;
      throw error;
    });
    await this.migrated;
    return this.transaction(async (query) => {
      let rows: SqlRow[] = [];
      for (const statement of statements) rows = await query(statement);
      return rows;
    });
  }

  private transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    // LOCAL, because a pooler such as PgBouncer keeps no setting from one transaction to the next.
    return this.postgres.transaction(`BEGIN; SET LOCAL search_path = ${pg.escapeIdentifier(this.schema)}`, work);
  }

  private async migrate(query: Query): Promise<void> {
    const { schema } = this;
    // Replicas start together.
    await query(sql`SELECT pg_advisory_xact_lock(hashtext(${schema}))`);
    // IF NOT EXISTS would need the right to make schemas even where an administrator has made this one.
    const found = await query(sql`SELECT 1 FROM pg_namespace WHERE nspname = ${schema}`);
    if (found.length === 0) await query(raw(`CREATE SCHEMA ${pg.escapeIdentifier(schema)}`));
    await query(sql`CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)`);
    const version = (await query(sql`SELECT version FROM migrations`)).length;
    if (version > MIGRATIONS.length) {
      throw new HeadwayError('Unsupported', `the schema ${schema} in PostgreSQL was written by a newer Headway`);
    }
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index >= version)
        await query(raw(`${migration}; INSERT INTO migrations VALUES (${index + 1})`), MIGRATION_TIMEOUT_MS);
    }
  }
}
