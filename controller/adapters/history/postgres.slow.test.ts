import pg from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SECRET } from '@/lib/model/kinds';
import { describeHistoryMigrations } from '@/testing/contracts/history-migrations';
import { describeHistoryContract } from '@/testing/contracts/store/history';
import { CREDENTIALS, TestPostgres, testAccess } from '@/testing/postgres';
import { openTestHistory } from '@/testing/stores/history';
import { endRun, startRun } from '@/testing/stores/samples';
import { openTestStore } from '@/testing/stores/sqlite';
import { eventually } from '@/testing/stores/subject';
import { POSTGRES } from '../sql/sql';
import { PostgresClient } from './postgres-client';

let postgres;
let clusters = 0;

beforeAll(async () => {
  postgres = await TestPostgres.create();
});
afterAll(() => postgres?.remove());

async function controller(password = CREDENTIALS.password) {
  const store = await openTestStore({ keepsHistory: false });
  const stringData = { ...CREDENTIALS, password };
  await store.objects.create(SECRET, { metadata: { namespace: 'test', name: 'database' }, stringData });
  const persistence = { clusterName: `Cluster-${++clusters}`, postgresql: postgres.settings };
  return { runs: store.runs, open: () => openTestHistory(store, { persistence }) };
}

async function endAndDelete(runs, name) {
  const { metadata } = await endRun(runs, await startRun(runs, { namespace: 'test', name }), 'Succeeded');
  await runs.delete(metadata);
}

const namesIn = async (allRuns) => (await allRuns.list({ limit: 9 })).runs.map(({ name }) => name);

describeHistoryContract('PostgreSQL', () => controller());

describeHistoryMigrations(POSTGRES, async (script) => {
  const { host, port, database } = postgres.settings;
  const connection = { host, port, database };
  const first = new pg.Client({ ...connection, ...CREDENTIALS });
  await first.connect();
  await first.query(`CREATE SCHEMA format_1; SET search_path = format_1; ${script};
    CREATE TABLE migrations (version INTEGER PRIMARY KEY); INSERT INTO migrations VALUES (1)`);
  await first.end();
  return new PostgresClient('format_1', { postgresql: postgres.settings }, testAccess());
});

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
  await postgres.stop();
  await endAndDelete(runs, 'meanwhile');
  await startRun(runs, { namespace: 'test', name: 'live' });
  expect(await namesIn(allRuns)).toEqual(['live']);
  await postgres.start();
  await eventually(async () => expect(await namesIn(allRuns)).toEqual(['live', 'meanwhile']));
});

test('a wrong password gets a clear message', async () => {
  const { allRuns } = await (await controller('wrong')).open();
  await expect(allRuns.history.count({})).rejects.toThrow(/history in PostgreSQL .* password authentication failed/);
});
