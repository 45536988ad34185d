import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import type { Mysql } from '@/controller/config/database';
import { CREDENTIALS, SECRET_KEYS } from './postgres';
import { freePort } from './server';
import { eventually } from './stores/subject';

/** Debian keeps the server outside of a user's PATH. */
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };

export class TestMariadb {
  private constructor(
    private readonly folder: string,
    private readonly port: number,
    private readonly server: ChildProcess,
  ) {}

  static async create(more: readonly string[] = []): Promise<TestMariadb> {
    const [folder, port] = [mkdtempSync(join(tmpdir(), 'headway-mariadb-')), await freePort()];
    const common = [
      '--no-defaults',
      `--datadir=${folder}/data`,
      `--user=${userInfo().username}`,
      '--innodb-log-file-size=8M',
    ];
    execFileSync('mariadb-install-db', [...common, '--auth-root-authentication-method=normal', '--skip-test-db'], {
      env,
      stdio: 'pipe',
    });
    const address = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${folder}/socket`];
    const server = spawn('mariadbd', [...common, ...address, '--character-set-server=utf8mb4', ...more], {
      env,
      stdio: 'ignore',
    });
    const root = await eventually(() => createConnection({ socketPath: `${folder}/socket`, user: 'root' }));
    await root.query('CREATE DATABASE argo');
    await root.query("GRANT ALL ON argo.* TO ?@'127.0.0.1' IDENTIFIED BY ?", [CREDENTIALS.user, CREDENTIALS.password]);
    await root.end();
    return new TestMariadb(folder, port, server);
  }

  get settings(): Mysql {
    return { host: '127.0.0.1', port: this.port, database: 'argo', ...SECRET_KEYS };
  }

  async query(text: string, values: string[] = []): Promise<unknown> {
    const connection = await createConnection({ socketPath: `${this.folder}/socket`, user: 'root', database: 'argo' });
    try {
      return (await connection.query(text, values))[0];
    } finally {
      await connection.end();
    }
  }

  async remove(): Promise<void> {
    if (this.server.kill('SIGKILL')) await once(this.server, 'exit');
    rmSync(this.folder, { recursive: true });
  }
}
