import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { patchHead } from '@/lib/model/run';
import { temporaryFolder } from '@/testing/folder';
import { endRun, nodePatch, startRun, succeeded, taskNode } from '@/testing/stores/samples';
import { openTestStore } from '@/testing/stores/sqlite';
import { Database } from '../../sql/database';
import { sql } from '../../sql/sql';

const KEY = { namespace: 'test', name: 'run' };
const TASKS = Array.from({ length: 600 }, (_, index) => taskNode('run', `t${index}`, index + 2));

// Each slice is over at once, so that work pauses wherever it may.
beforeEach(() => {
  let nowMs = Date.now();
  vi.spyOn(systemClock, 'now').mockImplementation(() => (nowMs += 20));
});
afterEach(() => vi.restoreAllMocks());

async function largeRun(options?) {
  const dataDir = temporaryFolder();
  const store = await openTestStore(options, dataDir);
  const run = await store.runs.write(nodePatch(await startRun(store.runs, KEY), TASKS));
  const outside = new Database(`${dataDir}/headway.db`);
  const stored = (table = sql`nodes`) => outside.first(sql`SELECT count(*) AS n FROM ${table}`).n;
  const ended = () => outside.first(sql`SELECT count(*) AS n FROM nodes WHERE body LIKE '%Succeeded%'`).n;
  return { store, run, dataDir, stored, ended };
}

test('a large write pauses, shows nothing until it is whole, and other writes wait for it', async () => {
  const { store, run, ended } = await largeRun();
  const order = [];
  const large = store.runs.write(nodePatch(run, TASKS.map(succeeded))).then(() => order.push('large'));
  const other = store.objects.create(CONFIG_MAP, { metadata: KEY }).then(() => order.push('other'));
  const late = store.runs.write(patchHead(run, { spec: {} })).catch(({ code }) => code);
  await nextTurn();
  expect([order, ended(), await store.runs.get(KEY)]).toEqual([[], 0, run]);
  await Promise.all([large, other]);
  expect([order.length, ended(), await late]).toEqual([2, TASKS.length, 'Conflict']);
});

test('a large write that fails after a pause leaves nothing, and the next write goes through', async () => {
  const { store, run, ended } = await largeRun();
  const unwritable = { ...succeeded(TASKS.at(-1)), message: 1n };
  const failing = store.runs.write(nodePatch(run, [...TASKS.slice(0, -1).map(succeeded), unwritable]));
  const next = store.runs.write(nodePatch(run, [succeeded(TASKS[0])]));
  await expect(failing).rejects.toThrow('BigInt');
  await next;
  expect(ended()).toBe(1);
});

test('it is read back whole, once for all who ask, with its earlier attempts in order', async () => {
  const { store, run, dataDir } = await largeRun();
  const retired = TASKS.slice(100);
  await store.runs.write(nodePatch(run, TASKS.slice(100, 500).map(succeeded), retired));
  await store.close();
  const { runs } = await openTestStore({}, dataDir);
  const [first, second] = await Promise.all([runs.get(KEY), runs.get(KEY)]);
  expect([first.nodes.size, first === second]).toEqual([503, true]);
  expect(first.nodes.children('run').map(({ index }) => index)).toEqual([...Array(502).keys()]);
  expect(await runs.retiredNodes(KEY)).toEqual(retired);
});

test('a read that a deletion overtakes gives no half of the run, and no row is left', async () => {
  const { store, run, stored } = await largeRun();
  await endRun(store.runs, await store.runs.write(nodePatch(run, [], TASKS.slice(300))), 'Failed');
  await store.runs.delete(KEY);
  const reading = store.history.get(run.metadata.uid);
  await store.history.delete(run.metadata.uid);
  expect([await reading, stored(), stored(sql`retired_nodes`), stored(sql`runs`)]).toEqual([undefined, 0, 0, 0]);
});

test.each([
  ['an open run', {}, undefined],
  ['an ended run with no history', { keepsHistory: false }, 'Failed'],
])('a list has %s until its deletion is stored', async (_, options, phase) => {
  const { store, run, stored } = await largeRun(options);
  if (phase) await endRun(store.runs, run, phase);
  const listed = async () => (await store.runs.list({ limit: 9 })).runs.map(({ name }) => name);
  const deleting = store.runs.delete(KEY);
  await nextTurn();
  expect([stored(sql`runs`), await listed()]).toEqual([1, ['run']]);
  await deleting;
  expect([stored(sql`runs`), stored(), await listed()]).toEqual([0, 0, []]);
});

test('the history has a run until its deletion is stored', async () => {
  const { store, run, stored } = await largeRun();
  await endRun(store.runs, run, 'Failed');
  await store.runs.delete(KEY);
  const deleting = store.history.delete(run.metadata.uid);
  expect([stored(sql`runs`), await store.history.has(run.metadata.uid)]).toEqual([1, true]);
  await deleting;
  expect([stored(sql`runs`), await store.history.has(run.metadata.uid)]).toEqual([0, false]);
});

test('large nodes are read a few at a time, so that a run needs little more memory than it did', async () => {
  const { store, run, dataDir } = await largeRun();
  const message = 'x'.repeat(50_000);
  await store.runs.write(
    nodePatch(
      run,
      TASKS.map((node) => ({ ...node, message })),
    ),
  );
  await store.close();
  const { runs } = await openTestStore({}, dataDir);
  const read = vi.spyOn(Database.prototype, 'all');
  expect((await runs.get(KEY)).nodes.size).toBe(run.nodes.size);
  expect(Math.max(...read.mock.results.map(({ value }) => value.length))).toBeLessThan(50);
});
