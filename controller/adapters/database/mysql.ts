import { type Connection, createConnection, type RowDataPacket, type SslOptions } from 'mysql2/promise';
import type { Connections, Mysql } from '@/controller/config/database';
import { isRecord } from '@/lib/model/json';
import type { Sql, SqlRow } from '../sql/sql';
import { addressOf, connectTimeoutMs, type DatabaseAccess, QUERY_TIMEOUT_MS, readSecret, unavailable } from './access';

const DEFAULT_PORT = 3306;
const CHECKED: SslOptions = { rejectUnauthorized: true, verifyIdentity: true };
const UNCHECKED: SslOptions = { rejectUnauthorized: false };
const TLS_CHOICES: Readonly<Record<string, SslOptions>> = {
  true: CHECKED,
  1: CHECKED,
  'skip-verify': UNCHECKED,
  preferred: UNCHECKED,
};

/** Reads from MySQL or MariaDB. Each call has a connection of its own: there are few, and none can go stale. */
export class MysqlReader {
  /** `purpose` starts the message of an error. */
  constructor(
    private readonly purpose: string,
    private readonly server: Mysql,
    private readonly connections: Connections,
    private readonly access: DatabaseAccess,
  ) {}

  async read({ text, values }: Sql): Promise<SqlRow[]> {
    let connection: Connection | undefined;
    try {
      connection = await this.connect();
      // Without a listener, a connection that breaks ends the process. Its query fails by itself.
      connection.on('error', () => {});
      await connection.query({ sql: 'START TRANSACTION READ ONLY', timeout: QUERY_TIMEOUT_MS });
      const [rows] = await connection.execute<RowDataPacket[]>({ sql: text, timeout: QUERY_TIMEOUT_MS }, [...values]);
      await connection.end();
      return rows;
    } catch (cause) {
      connection?.destroy();
      throw unavailable(`${this.purpose} in MySQL at ${this.server.host}`, cause);
    }
  }

  private async connect(): Promise<Connection> {
    const { server, access } = this;
    const tls = server.options?.tls ?? 'false';
    const options = {
      ...addressOf(server, DEFAULT_PORT),
      database: server.database,
      user: await readSecret(access, server.userNameSecret),
      password: await readSecret(access, server.passwordSecret),
      connectTimeout: connectTimeoutMs(this.connections),
      charset: 'utf8mb4',
    };
    return createConnection({ ...options, ssl: TLS_CHOICES[tls] }).catch((error: unknown) => {
      if (tls !== 'preferred' || !isRecord(error) || error.code !== 'HANDSHAKE_NO_SSL_SUPPORT') throw error;
      return createConnection(options);
    });
  }
}
