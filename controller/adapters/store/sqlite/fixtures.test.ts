import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { resume } from '@/controller/engine/actions';
import { changeRun } from '@/controller/reconcilers/change-run';
import { WorkflowController } from '@/controller/reconcilers/workflow/controller';
import { ledgerOf } from '@/lib/cron/ledger';
import { CRON_WORKFLOW, SECRET, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import { sortRuns } from '@/lib/model/run-order';
import { SORT_KEYS } from '@/lib/model/run-query';
import { temporaryFolder } from '@/testing/folder';
import { ManualClock } from '@/testing/manual-clock';
import { openTestStore } from '@/testing/stores/sqlite';
import { Database } from '../../sql/database';
import { sql } from '../../sql/sql';
import { SqliteRunIndex } from '../../sql/sqlite-run-index';
import { BY_POSITION, MIGRATIONS } from './schema';

const FOLDER = new URL('fixtures/', import.meta.url);
const keyOf = (name) => ({ namespace: 'default', name });

async function restored(file) {
  const dataDir = temporaryFolder();
  const database = new Database(join(dataDir, 'headway.db'));
  database.script(readFileSync(new URL(file, FOLDER), 'utf8'));
  database.close();
  return { dataDir, store: await openTestStore({}, dataDir) };
}

function schemaIn(dataDir) {
  const database = new Database(join(dataDir, 'headway.db'));
  onTestFinished(() => database.close());
  return database.all(sql`SELECT name, sql FROM sqlite_schema ORDER BY name`);
}

test('every format has a dump', () => {
  expect(readdirSync(FOLDER).sort()).toEqual(MIGRATIONS.map((_, index) => `format-${index + 1}.sql`).sort());
});

describe.each(readdirSync(FOLDER))('a data folder restored from %s', (file) => {
  test('ends up with the schema of a new one, so no released migration was edited', async () => {
    const fresh = temporaryFolder();
    await openTestStore({}, fresh);
    expect(schemaIn((await restored(file)).dataDir)).toEqual(schemaIn(fresh));
  });

  test('has its objects, runs, earlier attempts and history', async () => {
    const { objects, runs, history } = (await restored(file)).store;
    expect((await objects.get(SECRET, keyOf('greeting'))).data).toEqual({ word: btoa('hello') });
    expect((await objects.get(WORKFLOW_TEMPLATE, keyOf('review'))).spec.templates).toHaveLength(4);
    expect(ledgerOf(await objects.get(CRON_WORKFLOW, keyOf('tick'))).throughMs).toBeGreaterThan(0);
    expect(await runs.count({})).toEqual({ Pending: 0, Running: 1, Succeeded: 1, Failed: 1, Error: 0 });

    expect((await runs.list({ labelSelector: 'team=data', limit: 9 })).runs).toMatchObject([{ name: 'retried' }]);
    expect((await runs.get(keyOf('retried'))).nodes.get('retried')).toMatchObject({
      epoch: 1,
      outputs: { exitCode: '3' },
    });
    expect(await runs.retiredNodes(keyOf('retried'))).toMatchObject([{ epoch: 0, phase: 'Failed' }]);

    const [deleted] = (await history.list({ text: 'azores', historical: true, limit: 9 })).runs;
    expect((await history.get(deleted.uid)).nodes.get('deleted').phase).toBe('Succeeded');

    await objects.delete(CRON_WORKFLOW, keyOf('tick'));
    expect((await runs.count({})).Succeeded).toBe(0);
  });

  test('sorts its runs by when they started and how long they took, and finds them by template', async () => {
    const { runs } = (await restored(file)).store;
    const { runs: all } = await runs.list({ limit: 9 });
    for (const by of SORT_KEYS) {
      const order = { by, descending: false };
      expect((await runs.list({ order, limit: 9 })).runs).toEqual(sortRuns(all, order));
    }
    expect((await runs.list({ templates: ['namespaced/review'], limit: 9 })).runs).toMatchObject([{ name: 'waiting' }]);
    expect((await runs.list({ templates: ['cluster/review'], limit: 9 })).runs).toEqual([]);
  });

  test('finds its runs through the index of words', async () => {
    const database = new Database(join((await restored(file)).dataDir, 'headway.db'));
    onTestFinished(() => database.close());
    const index = new SqliteRunIndex(async (query) => database.all(query), BY_POSITION, {
      runs: 1,
      groups: 1,
      lookups: 9,
    });
    const found = async (text, live) => (await index.list({ text, limit: 9 }, { live })).runs.map(({ name }) => name);
    expect([await found('AZORES', false), await found('retried', true)]).toEqual([['deleted'], ['retried']]);
  });

  test('carries its open run on, from where it stood', async () => {
    const { store } = await restored(file);
    const clock = new ManualClock((await store.runs.get(keyOf('waiting'))).status.startedMs + 60_000);
    const started = [];
    const nothing = async () => {};
    const runner = {
      start: async (step) => void started.push(step),
      release: nothing,
      unfinishedRuns: async () => [],
      onReport: () => nothing,
    };
    const controller = new WorkflowController({ store, runner, clock, log: silentLog, settings: { mode: 'local' } });
    await controller.start();
    onTestFinished(() => controller.stop());
    await changeRun(store.runs, keyOf('waiting'), (run) => resume(run, {}, clock.now()));
    await clock.advance();
    const inputs = { parameters: [{ name: 'text', value: 'ready' }] };
    expect(started).toMatchObject([{ nodeName: 'waiting[2].publish', template: { inputs } }]);
  });
});
