import pg from 'pg';
import { type Connections, type Postgresql, sslModeOf } from '@/controller/config/database';
import { HeadwayError } from '@/lib/model/errors';
import type { Sql, SqlRow } from '../sql/sql';
import { addressOf, connectTimeoutMs, type DatabaseAccess, QUERY_TIMEOUT_MS, readSecret, unavailable } from './access';

const DEFAULT_PORT = 5432;
const AZURE_SCOPE = 'https://ossrdbms-aad.database.windows.net/.default';
const REJECTED_BY_HBA = '28000';
/** A serialization failure, and a deadlock. */
const CONFLICTS = ['40001', '40P01'];
const UNCHECKED = { rejectUnauthorized: false };

/** What each mode tries, in order, as libpq has them. */
const TLS_CHOICES: Readonly<Record<string, readonly pg.PoolConfig['ssl'][]>> = {
  disable: [false],
  allow: [false, UNCHECKED],
  prefer: [UNCHECKED, false],
  require: [UNCHECKED],
  'verify-ca': [{ checkServerIdentity: () => undefined }],
  'verify-full': [true],
};

/** A statement without values may be several. */
export type Query = (statement: Sql, timeoutMs?: number) => Promise<SqlRow[]>;

/** Connections to one server. They are made on first use, so that workflows run on during an outage. */
export class Postgres {
  /** One for each of the mode's choices. */
  private pools?: Promise<pg.Pool[]>;
  private readonly address: { host: string; port: number };

  /** `purpose` starts the message of an error, as in "the history". */
  constructor(
    private readonly purpose: string,
    private readonly server: Postgresql,
    private readonly connections: Connections,
    private readonly access: DatabaseAccess,
  ) {
    this.address = addressOf(server, DEFAULT_PORT);
  }

  /** `begin` is what starts it. Rejects with Conflict if it clashed with another, and otherwise with Unavailable. */
  async transaction<T>(begin: string, work: (query: Query) => Promise<T>): Promise<T> {
    let client: pg.PoolClient | undefined;
    try {
      const connected = await this.connect();
      client = connected;
      await client.query(begin);
      const result = await work(async ({ text, values }, timeoutMs) => {
        const query = {
          text: values.length > 0 ? numbered(text) : text,
          values: [...values],
          query_timeout: timeoutMs,
        };
        return (await connected.query(query)).rows;
      });
      await client.query('COMMIT');
      client.release();
      return result;
    } catch (cause) {
      // Closing the connection rolls back, whatever state it is in.
      client?.release(true);
      const what = `${this.purpose} in PostgreSQL at ${this.server.host}`;
      if (cause instanceof pg.DatabaseError && CONFLICTS.includes(cause.code ?? ''))
        throw new HeadwayError('Conflict', `${what} is busy: ${cause.message}`, { cause });
      throw unavailable(what, cause);
    }
  }

  async close(): Promise<void> {
    await Promise.all(((await this.pools?.catch(() => undefined)) ?? []).map((pool) => pool.end()));
  }

  private async connect(): Promise<pg.PoolClient> {
    this.pools ??= this.openPools().catch((error) => {
      this.pools = undefined;
      throw error;
    });
    // The choice that has worked goes first for as long as it has connections.
    const [first, second] = (await this.pools).toSorted((a, b) => b.totalCount - a.totalCount) as [pg.Pool, pg.Pool?];
    return first.connect().catch((error) => {
      if (!second || !isWrongChoice(error)) throw error;
      return second.connect().catch((next) => Promise.reject(lacksTls(next) ? error : next));
    });
  }

  private async openPools(): Promise<pg.Pool[]> {
    const { server, connections, access } = this;
    const user = await readSecret(access, server.userNameSecret);
    return (TLS_CHOICES[sslModeOf(server)] ?? []).map((ssl) => {
      const pool = new pg.Pool({
        ...this.address,
        database: server.database,
        ssl,
        user,
        // Asked for each connection, so that a rotated password or an expired token needs no restart.
        password: () => this.password(user),
        application_name: 'headway',
        max: connections.connectionPool?.maxOpenConns || undefined,
        maxLifetimeSeconds: (connections.connectionPool?.connMaxLifetime ?? 0) / 1000,
        connectionTimeoutMillis: connectTimeoutMs(connections),
        query_timeout: QUERY_TIMEOUT_MS,
      });
      pool.on('error', (error) => access.log.warn({ error: error.message }, 'an idle connection to PostgreSQL broke'));
      // Without a listener, a connection that breaks while in use ends the process. Its query fails by itself.
      pool.on('connect', (client) => client.on('error', () => {}));
      return pool;
    });
  }

  private async password(user: string): Promise<string> {
    const { awsRDSToken: aws, azureToken: azure, passwordSecret } = this.server;
    if (azure?.enabled) return (await import('../cloud/azure')).azureToken(azure.scope || AZURE_SCOPE);
    if (aws?.enabled)
      return (await import('../cloud/rds')).rdsToken({ ...this.address, user }, aws.region || undefined);
    return passwordSecret ? readSecret(this.access, passwordSecret) : '';
  }
}

function lacksTls(error: unknown): boolean {
  return error instanceof Error && error.message === 'The server does not support SSL connections';
}

function isWrongChoice(error: unknown): boolean {
  return lacksTls(error) || (error instanceof pg.DatabaseError && error.code === REJECTED_BY_HBA);
}

function numbered(text: string): string {
  let count = 0;
  return text.replaceAll('?', () => `$${++count}`);
}
