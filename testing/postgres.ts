import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import type { DatabaseAccess } from '@/controller/adapters/database/access';
import { silentLog } from '@/controller/base/log';
import type { Postgresql } from '@/controller/config/database';
import { freePort } from './server';
import { eventually } from './stores/subject';

const DEBIAN_FOLDER = '/usr/lib/postgresql';
// PostgreSQL refuses to run as root.
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

/** What the Secret `database` must hold. */
export const CREDENTIALS = { user: 'headway', password: 'only for this test' };

export const SECRET_KEYS = {
  userNameSecret: { name: 'database', key: 'user' },
  passwordSecret: { name: 'database', key: 'password' },
};

/** With that Secret, and no store. */
export function testAccess(credentials: Record<string, string> = CREDENTIALS): DatabaseAccess {
  const data = Object.fromEntries(Object.entries(credentials).map(([key, value]) => [key, btoa(value)]));
  return { objects: { get: async () => ({ data }) as never }, namespace: 'test', log: silentLog };
}

function program(name: string): string {
  return existsSync(DEBIAN_FOLDER) ? join(DEBIAN_FOLDER, readdirSync(DEBIAN_FOLDER).at(-1) ?? '', 'bin', name) : name;
}

export class TestPostgres {
  private server?: ChildProcess;

  private constructor(
    private readonly folder: string,
    private readonly port: number,
  ) {}

  static async create(): Promise<TestPostgres> {
    const folder = join(mkdtempSync(join(tmpdir(), 'headway-postgres-')), 'server');
    mkdirSync(folder);
    chmodSync(join(folder, '..'), 0o755);
    chmodSync(folder, 0o777);
    writeFileSync(join(folder, 'password'), CREDENTIALS.password, { mode: 0o644 });
    const options = ['-D', 'data', '-U', 'headway', '-A', 'scram-sha-256', '--pwfile', 'password', '-E', 'UTF8', '-N'];
    execFileSync(program('initdb'), options, { ...NOBODY, cwd: folder, stdio: 'pipe' });
    const postgres = new TestPostgres(folder, await freePort());
    await postgres.start();
    return postgres;
  }

  get settings(): Postgresql {
    return { host: '127.0.0.1', port: this.port, database: 'postgres', ...SECRET_KEYS };
  }

  /** Each `?` stands for one of the values. */
  async query(text: string, values: string[] = []): Promise<Record<string, unknown>[]> {
    const client = new pg.Client({ host: '127.0.0.1', port: this.port, database: 'postgres', ...CREDENTIALS });
    let count = 0;
    await client.connect();
    try {
      return (
        await client.query(
          text.replaceAll('?', () => `$${++count}`),
          values,
        )
      ).rows;
    } finally {
      await client.end();
    }
  }

  /** Puts a file that only the server can read into its data folder. It counts from the next start. */
  putFile(name: string, text: string): void {
    const path = join(this.folder, 'data', name);
    writeFileSync(path, text, { mode: 0o600 });
    if (NOBODY.uid) chownSync(path, NOBODY.uid, NOBODY.gid);
  }

  async start(): Promise<void> {
    const address = ['-h', '127.0.0.1', '-p', String(this.port)];
    const options = ['-D', 'data', ...address, '-k', '', '-F'];
    this.server = spawn(program('postgres'), options, { ...NOBODY, cwd: this.folder, stdio: 'ignore' });
    await eventually(() => execFileSync(program('pg_isready'), address));
  }

  async stop(): Promise<void> {
    if (this.server?.kill('SIGINT')) await once(this.server, 'exit');
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(join(this.folder, '..'), { recursive: true });
  }
}
