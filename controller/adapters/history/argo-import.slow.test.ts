import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import { SECRET } from '@/lib/model/kinds';
import { archive, createArgoTables, endedWorkflow } from '@/testing/argo-tables';
import { temporaryFolder } from '@/testing/folder';
import { TestMariadb } from '@/testing/mariadb';
import { CREDENTIALS, TestPostgres, testAccess } from '@/testing/postgres';
import { openTestStore } from '@/testing/stores/sqlite';
import { eventually } from '@/testing/stores/subject';
import { ArgoDatabase } from '../argo-database';
import { sql } from '../sql/sql';
import { readArgoStatus } from '../store/kubernetes/codec';
import { ArgoImport } from './argo-import';
import { CopiedHistory } from './copies';
import { openHistory } from './index';
import { openHistoryFile } from './sqlite-client';

const servers = {};
let clusters = 0;

beforeAll(async () => {
  servers.postgresql = await TestPostgres.create();
  servers.mysql = await TestMariadb.create(['--default-time-zone=+00:00']);
  await createArgoTables(servers.postgresql, 'jsonb');
  await createArgoTables(servers.mysql, 'json');
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.remove())));

const namesIn = async (runs) => (await runs.list({ limit: 99 })).runs.map(({ name }) => name).sort();

function argoOf(kind, more = {}, scope = {}) {
  const cluster = `cluster${++clusters}`;
  const persistence = { clusterName: cluster, [kind]: { ...servers[kind].settings, tableName: 'offloads', ...more } };
  const argo = ArgoDatabase.of(persistence, testAccess(), scope);
  onTestFinished(() => argo.close());
  const put = (workflow, options) => archive(servers[kind], workflow, { cluster, ...options });
  return { cluster, persistence, argo, put };
}

function importerOf(argo, parts = {}) {
  const client = openHistoryFile(temporaryFolder());
  onTestFinished(() => client.close());
  const [history, warn] = [new CopiedHistory(client), vi.fn()];
  const log = { ...silentLog, warn };
  const importer = new ArgoImport({
    argo,
    history,
    liveAmong: async () => new Set(),
    clock: systemClock,
    log,
    ...parts,
  });
  return { client, history, importer, warn };
}

describe.each(['postgresql', 'mysql'])("Argo's archive in %s", (kind) => {
  test('is copied for this cluster, instance and namespace, whole, and only once', async () => {
    const { argo, put } = argoOf(kind, {}, { namespace: 'test' });
    const odd = endedWorkflow('odd', undefined, "naïve 🚀 ' ? \0");
    const body = JSON.stringify(odd).replaceAll(
      '\\u0000',
      kind === 'mysql' ? '\\u0000' : 'ARGO_POSTGRES_NULL_REPLACEMENT',
    );
    await put(odd, { body });
    await put(endedWorkflow('live'));
    await put(endedWorkflow('of-another-cluster'), { cluster: 'west' });
    await put(endedWorkflow('of-another-instance'), { instance: 'blue' });
    await put({ ...endedWorkflow('x'), metadata: { ...endedWorkflow('x').metadata, namespace: 'other' } });
    const { history, importer } = importerOf(argo, { liveAmong: async () => new Set(['live']) });
    expect(await importer.copy()).toEqual({ copied: 2, known: 0, unreadable: 0 });
    expect((await history.get('odd')).nodes.get('odd').message).toBe(odd.status.message);
    const { runs } = await history.list({ historical: true, labelSelector: 'team=data', limit: 9 });
    expect(runs).toMatchObject([{ name: 'odd', phase: 'Failed' }]);
    const fetch = vi.spyOn(argo, 'workflows');
    expect(await importer.copy()).toEqual({ copied: 0, known: 2, unreadable: 0 });
    expect(fetch).not.toHaveBeenCalled();
  });

  test('does not bring back what was deleted or has expired, unless it ends again', async () => {
    const { argo, put } = argoOf(kind);
    await put(endedWorkflow('deleted'));
    await put(endedWorkflow('expired', '2001-01-01T00:00:00Z'));
    const { client, history, importer } = importerOf(argo, { archiveTtlMs: Date.now() - Date.parse('2020-01-01') });
    await importer.copy();
    await history.delete('deleted');
    await importer.copy();
    expect(await namesIn(history)).toEqual([]);
    expect(JSON.stringify(await client.read(sql`SELECT * FROM run_index LEFT JOIN runs ON id = uid`))).not.toContain(
      'team',
    );
    await put(endedWorkflow('deleted', '2025-03-02T00:00:00Z'));
    await importer.copy();
    expect(await namesIn(history)).toEqual(['deleted']);
  });

  test('completes a copy that lacks its offloaded nodes, and such a copy never replaces a whole one', async () => {
    const { argo, put } = argoOf(kind);
    const workflow = endedWorkflow('huge');
    const bare = await readArgoStatus({
      ...workflow,
      status: { ...workflow.status, offloadNodeStatusVersion: 'fnv:1' },
    });
    const { history, importer } = importerOf(argo);
    await history.put(bare, []);
    await put(workflow);
    expect((await importer.copy()).copied).toBe(1);
    await history.put(bare, [], 'live');
    expect([bare.nodes.size, (await history.get('huge')).nodes.size]).toEqual([0, 1]);
  });

  test('skips a row that is no run, and says so once', async () => {
    const { argo, put } = argoOf(kind);
    await put(endedWorkflow('bad'), { body: '[1]' });
    await put(endedWorkflow('good'));
    const { history, importer, warn } = importerOf(argo);
    expect(await importer.copy()).toEqual({ copied: 1, known: 0, unreadable: 1 });
    await importer.copy();
    expect(warn.mock.calls).toEqual([
      [expect.objectContaining({ run: 'test/bad' }), expect.stringContaining('skipped')],
    ]);
    expect(await namesIn(history)).toEqual(['good']);
  });

  test('has offloaded nodes by version, and a missing table is no outage', async () => {
    const { argo, cluster } = argoOf(kind);
    await servers[kind].query("INSERT INTO offloads VALUES (?, 'u', 'fnv:1', '{\"é\": 1}')", [cluster]);
    expect(JSON.parse(await argo.offloadedNodes('u', 'fnv:1'))).toEqual({ é: 1 });
    expect(await argo.offloadedNodes('u', 'fnv:2')).toBeUndefined();
    expect(await argoOf(kind, { tableName: 'missing' }).argo.offloadedNodes('u', 'fnv:1')).toBeUndefined();
  });
});

test('an archive of several pages is copied whole, and later passes look only at its end', async () => {
  const { argo, cluster, put } = argoOf('postgresql');
  await servers.postgresql.query(
    `INSERT INTO argo_archived_workflows SELECT ?, '', 'u' || n, 'test', 'n' || n, '2025-03-01 10:00:00', ?::jsonb
     FROM generate_series(1, 520) AS n`,
    [cluster, JSON.stringify(endedWorkflow('n'))],
  );
  await put(endedWorkflow('latest', '2025-04-01T00:00:00Z'));
  const { history, importer } = importerOf(argo);
  await importer.reconcile();
  expect((await history.count({})).Failed).toBe(521);
  await put(endedWorkflow('new', '2025-04-02T00:00:00Z'));
  const entries = vi.spyOn(argo, 'entries');
  await importer.reconcile();
  expect(await history.has('new')).toBe(true);
  expect((await entries.mock.results[0].value).map(({ name }) => name)).toEqual(['latest', 'new']);
});

test("MySQL's tls option is honoured", async () => {
  const read = (tls) => argoOf('mysql', { options: { tls } }).argo.offloadedNodes('u', 'v');
  expect(await read('preferred')).toBeUndefined();
  await expect(read('skip-verify')).rejects.toThrow(/in MySQL at 127.0.0.1 .*secure connection/);
});

test('attach mode makes nothing in the database; its history follows to cluster mode, and stays readable on the way back', async () => {
  const { argo, persistence, put } = argoOf('postgresql');
  const store = await openTestStore({ keepsHistory: false });
  await store.objects.create(SECRET, { metadata: { namespace: 'test', name: 'database' }, stringData: CREDENTIALS });
  const dataDir = temporaryFolder();
  const relations = () =>
    servers.postgresql.query('SELECT oid FROM pg_class UNION SELECT oid FROM pg_namespace ORDER BY 1');
  async function serving(isAttached, expected, work) {
    const place = { store: { ...store, history: undefined }, namespace: 'test', dataDir, log: silentLog };
    const history = await openHistory({ ...place, persistence, argo, isAttached });
    const importing = await history.startImport({ clock: systemClock, log: silentLog });
    await eventually(async () => expect(await namesIn(history.allRuns)).toEqual(expected));
    await work?.(history);
    await importing.stop();
    await history.close();
  }
  const attempt = { run: { uid: 'kept' }, nodeId: 'kept', epoch: 0 };
  const before = await relations();
  for (const name of ['deleted', 'kept']) await put(endedWorkflow(name));
  await serving(true, ['deleted', 'kept'], async ({ allRuns, logs }) => {
    await allRuns.unarchive({ namespace: 'test', name: 'deleted', uid: 'deleted' });
    await logs.put(attempt, 'a log');
  });
  expect(await relations()).toEqual(before);

  await servers.postgresql.query("DELETE FROM argo_archived_workflows WHERE uid = 'kept'");
  await put(endedWorkflow('later'));
  await serving(false, ['kept', 'later']);
  await serving(true, ['kept', 'later'], async ({ logs }) => expect(await logs.get(attempt)).toBe('a log'));
  expect(existsSync(join(dataDir, 'history.db'))).toBe(false);
});
