import pg from 'pg';
import type { Log } from '@/controller/base/log';
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { POSTGRES, type Sql, type SqlRow } from '../sql/sql';
import { historyMigrations, type SqlClient } from './copies';

const MIGRATIONS = historyMigrations(POSTGRES);
const TIMEOUTS = { connectionTimeoutMillis: 5000, query_timeout: 60_000 };
/** A migration may rewrite every row. */
const MIGRATION_TIMEOUT_MS = 3_600_000;

export interface PostgresSettings {
  /** Holds our tables, apart from Argo's and from other controllers'. */
  readonly schema: string;
  readonly connection: Pick<pg.PoolConfig, 'host' | 'port' | 'database' | 'ssl' | 'max'>;
  readonly credentials: () => Promise<{ user: string; password: string }>;
}

/** It connects, and migrates, on first use: workflows run on during a database outage. */
export class PostgresClient implements SqlClient {
  readonly dialect = POSTGRES;
  private pool?: Promise<pg.Pool>;

  constructor(
    private readonly settings: PostgresSettings,
    private readonly log: Log,
  ) {}

  read(query: Sql): Promise<SqlRow[]> {
    return this.execute([query]);
  }

  async write(...statements: readonly Sql[]): Promise<void> {
    await this.execute(statements);
  }

  async close(): Promise<void> {
    await (await this.pool?.catch(() => undefined))?.end();
  }

  private async execute(statements: readonly Sql[]): Promise<SqlRow[]> {
    try {
      this.pool ??= this.connect().catch((error) => {
        this.pool = undefined;
        throw error;
      });
      return await this.transaction(await this.pool, async (client) => {
        let rows: SqlRow[] = [];
        for (const { text, values } of statements) ({ rows } = await client.query(numbered(text), [...values]));
        return rows;
      });
    } catch (cause) {
      if (isHeadwayError(cause)) throw cause;
      const message = `the history in PostgreSQL at ${this.settings.connection.host} cannot be used: ${messageOf(cause)}`;
      throw new HeadwayError('Unavailable', message, { cause });
    }
  }

  private async connect(): Promise<pg.Pool> {
    const { connection, credentials } = this.settings;
    const { user } = await credentials();
    // Read for each connection, so that a rotated password needs no restart.
    const password = async (): Promise<string> => (await credentials()).password;
    const pool = new pg.Pool({ ...connection, ...TIMEOUTS, user, password, application_name: 'headway' });
    pool.on('error', (error) => this.log.warn({ error: error.message }, 'an idle connection to PostgreSQL broke'));
    // Without a listener, a connection that breaks while in use ends the process. Its query fails by itself.
    pool.on('connect', (client) => client.on('error', () => {}));
    try {
      await this.transaction(pool, (client) => this.migrate(client));
      return pool;
    } catch (error) {
      await pool.end();
      throw error;
    }
  }

  private async transaction<T>(pool: pg.Pool, work: (client: pg.PoolClient) => Promise<T>): Promise<T> {
    const client = await pool.connect();
    try {
      // LOCAL, because a pooler such as PgBouncer keeps no setting from one transaction to the next.
      await client.query(`BEGIN; SET LOCAL search_path = ${pg.escapeIdentifier(this.settings.schema)}`);
      const result = await work(client);
      await client.query('COMMIT');
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, whatever state it is in.
      client.release(true);
      throw error;
    }
  }

  private async migrate(client: pg.PoolClient): Promise<void> {
    const { schema } = this.settings;
    // Replicas start together.
    await client.query('SELECT pg_advisory_xact_lock(hashtext($1))', [schema]);
    // IF NOT EXISTS would need the right to make schemas even where an administrator has made this one.
    const { rowCount } = await client.query('SELECT 1 FROM pg_namespace WHERE nspname = $1', [schema]);
    if (rowCount === 0) await client.query(`CREATE SCHEMA ${pg.escapeIdentifier(schema)}`);
    await client.query('CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)');
    const version = (await client.query('SELECT version FROM migrations')).rows.length;
    if (version > MIGRATIONS.length) {
      throw new HeadwayError('Unsupported', `the schema ${schema} in PostgreSQL was written by a newer Headway`);
    }
    for (const [index, migration] of MIGRATIONS.entries()) {
      const text = `${migration}; INSERT INTO migrations VALUES (${index + 1})`;
      if (index >= version) await client.query({ text, query_timeout: MIGRATION_TIMEOUT_MS } as pg.QueryConfig);
    }
  }
}

function numbered(text: string): string {
  let count = 0;
  return text.replaceAll('?', () => `$${++count}`);
}
