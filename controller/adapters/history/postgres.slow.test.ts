import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SECRET } from '@/lib/model/kinds';
import { describeHistoryContract } from '@/testing/contracts/store/history';
import { endRun, startRun } from '@/testing/contracts/store/samples';
import { eventually } from '@/testing/contracts/store/subject';
import { freePort } from '@/testing/server';
import { openTestHistory } from '@/testing/stores/history';
import { openTestStore } from '@/testing/stores/sqlite';

const DEBIAN_FOLDER = '/usr/lib/postgresql';
const PASSWORD = 'only for this test';
// PostgreSQL refuses to run as root.
const NOBODY = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

let folder;
let port;
let server;
let clusters = 0;

function program(name) {
  return existsSync(DEBIAN_FOLDER) ? join(DEBIAN_FOLDER, readdirSync(DEBIAN_FOLDER).at(-1), 'bin', name) : name;
}

async function startServer() {
  const options = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', '', '-F'];
  server = spawn(program('postgres'), options, { ...NOBODY, cwd: folder, stdio: 'ignore' });
  await eventually(() => execFileSync(program('pg_isready'), ['-h', '127.0.0.1', '-p', String(port)]));
}

async function stopServer() {
  server.kill('SIGINT');
  await once(server, 'exit');
}

beforeAll(async () => {
  folder = join(mkdtempSync(join(tmpdir(), 'headway-postgres-')), 'server');
  mkdirSync(folder);
  chmodSync(join(folder, '..'), 0o755);
  chmodSync(folder, 0o777);
  writeFileSync(join(folder, 'password'), PASSWORD, { mode: 0o644 });
  const options = ['-D', 'data', '-U', 'headway', '-A', 'scram-sha-256', '--pwfile', 'password', '-E', 'UTF8', '-N'];
  execFileSync(program('initdb'), options, { ...NOBODY, cwd: folder, stdio: 'pipe' });
  port = await freePort();
  await startServer();
});

afterAll(async () => {
  if (server) await stopServer();
  rmSync(join(folder, '..'), { recursive: true });
});

async function controller(password = PASSWORD) {
  const store = await openTestStore({ keepsHistory: false });
  const stringData = { user: 'headway', password };
  await store.objects.create(SECRET, { metadata: { namespace: 'test', name: 'database' }, stringData });
  const secrets = {
    userNameSecret: { name: 'database', key: 'user' },
    passwordSecret: { name: 'database', key: 'password' },
  };
  const postgresql = { host: '127.0.0.1', port, database: 'postgres', ...secrets };
  const persistence = { clusterName: `Cluster-${++clusters}`, postgresql };
  return { runs: store.runs, open: () => openTestHistory(store, { persistence }) };
}

async function endAndDelete(runs, name) {
  const { metadata } = await endRun(runs, await startRun(runs, { namespace: 'test', name }), 'Succeeded');
  await runs.delete(metadata);
}

const namesIn = async (allRuns) => (await allRuns.list({ limit: 9 })).runs.map(({ name }) => name);

describeHistoryContract('PostgreSQL', () => controller());

test('replicas that start together share one history, which another cluster does not see', async () => {
  const { runs, open } = await controller();
  const replicas = await Promise.all([open(), open(), open()]);
  await endAndDelete(runs, 'shared');
  for (const { allRuns } of replicas) await eventually(async () => expect(await namesIn(allRuns)).toEqual(['shared']));
  expect(await namesIn((await (await controller()).open()).allRuns)).toEqual([]);
});

test('while the database is away the live runs are still listed, and what ended is copied afterwards', async () => {
  const { runs, open } = await controller();
  const { allRuns } = await open();
  await allRuns.history.count({});
  await stopServer();
  await endAndDelete(runs, 'meanwhile');
  await startRun(runs, { namespace: 'test', name: 'live' });
  expect(await namesIn(allRuns)).toEqual(['live']);
  await startServer();
  await eventually(async () => expect(await namesIn(allRuns)).toEqual(['live', 'meanwhile']));
});

test('a wrong password gets a clear message', async () => {
  const { allRuns } = await (await controller('wrong')).open();
  await expect(allRuns.history.count({})).rejects.toThrow(/history in PostgreSQL .* password authentication failed/);
});
