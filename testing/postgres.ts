import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Persistence } from '@/controller/config/persistence';
import { freePort } from './server';
import { eventually } from './stores/subject';

const DEBIAN_FOLDER = '/usr/lib/postgresql';
// PostgreSQL refuses to run as root.
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

/** What the Secret `database` must hold. */
export const CREDENTIALS = { user: 'headway', password: 'only for this test' };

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

  get settings(): Persistence['postgresql'] {
    const key = (name: string): { name: string; key: string } => ({ name: 'database', key: name });
    return {
      host: '127.0.0.1',
      port: this.port,
      database: 'postgres',
      userNameSecret: key('user'),
      passwordSecret: key('password'),
    };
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
