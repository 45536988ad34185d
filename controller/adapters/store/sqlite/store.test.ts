import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { patchHead } from '@/lib/model/run';
import { temporaryFolder } from '@/testing/folder';
import { endRun, nodePatch, SAMPLE_SPEC, startRun, succeeded, taskNode } from '@/testing/stores/samples';
import { openTestStore } from '@/testing/stores/sqlite';
import { openDataFile } from '../../sql/data-file';
import { Database } from '../../sql/database';
import { sql } from '../../sql/sql';
import { openSqliteStore } from './index';
import { MIGRATIONS } from './schema';

const KEY = { namespace: 'test', name: 'run' };

function contentsOf(folder) {
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'base64')]));
}

async function folderWithRun() {
  const dataDir = temporaryFolder();
  const store = await openSqliteStore(dataDir);
  await startRun(store.runs, KEY);
  await store.close();
  return dataDir;
}

test('all that was written is there after a restart, and versions go on rising', async () => {
  const dataDir = temporaryFolder();
  const first = await openSqliteStore(dataDir);
  const [a, b] = [taskNode('run', 'a'), taskNode('run', 'b', 1)];
  const started = await startRun(first.runs, KEY);
  const frozen = await first.runs.write(patchHead(started, { frozen: { spec: { ...SAMPLE_SPEC, priority: 3 } } }));
  const { nodes, ...head } = await first.runs.write(nodePatch(frozen, [{ ...succeeded(a), message: '\0\ud800' }], [b]));
  await first.close();

  const second = await openTestStore({}, dataDir);
  const { nodes: readNodes, ...readHead } = await second.runs.get(KEY);
  expect(readHead).toEqual(head);
  expect([...readNodes.descendants('')]).toEqual([...nodes.descendants('')]);
  expect(await second.runs.retiredNodes(KEY)).toEqual([b]);
  const later = await second.objects.create(CONFIG_MAP, { metadata: KEY });
  expect(Number(later.metadata.resourceVersion)).toBeGreaterThan(Number(head.metadata.resourceVersion));
});

test("a step's end writes three rows, however large the run", async () => {
  const store = await openTestStore();
  const tasks = Array.from({ length: 2000 }, (_, index) => taskNode('run', `task-${index}`, index));
  const run = await store.runs.write(nodePatch(await startRun(store.runs, KEY), tasks));
  const before = store.rowsWritten();
  await store.runs.write(nodePatch(run, [succeeded(tasks[7])]));
  expect(store.rowsWritten() - before).toBe(3);
});

test('runs that are made in the same second are listed in the order of their making', async () => {
  const { runs } = await openTestStore({ clock: { now: () => 1_900_000_000_000 } });
  const names = ['m', 'z', 'a', 'q', 'b'];
  for (const name of names) await runs.create({ metadata: { namespace: 'test', name }, spec: SAMPLE_SPEC });
  expect((await runs.list({ limit: 9 })).runs.map(({ name }) => name)).toEqual(names.toReversed());
});

test('a listener that writes or throws disturbs neither the write nor the order of events', async () => {
  const { runs } = await openTestStore();
  const heard = [];
  runs.watch(({ type, run }) => {
    if (type === 'created') void endRun(runs, run, 'Error');
    throw new Error('a bug in a listener');
  });
  runs.watch(({ type }) => heard.push(type));
  await runs.create({ metadata: KEY, spec: SAMPLE_SPEC });
  expect(heard).toEqual(['created', 'changed']);
});

test('a value of the wrong type fails one write, not the process', async () => {
  const { runs } = await openTestStore();
  await expect(runs.create({ metadata: KEY, spec: {}, status: { phase: true, epoch: 0 } })).rejects.toThrow(/boolean/);
  await expect(runs.create({ metadata: { ...KEY, labels: { a: true } }, spec: {} })).rejects.toThrow(/in quotes/);
  expect((await runs.list({ limit: 1 })).runs).toEqual([]);
});

describe('the data folder', () => {
  test('is for its owner alone', async () => {
    expect(statSync(join(await folderWithRun(), 'headway.db')).mode & 0o077).toBe(0);
  });

  test('is refused to a second server, until the first has gone, however it goes', async () => {
    const dataDir = temporaryFolder();
    const script = `
      const { openSqliteStore } = await import(${JSON.stringify(new URL('./index.ts', import.meta.url).href)});
      const store = await openSqliteStore(${JSON.stringify(dataDir)});
      await store.runs.create({ metadata: ${JSON.stringify(KEY)}, spec: {} });
      console.log('stored');
      setInterval(() => store, 1000);`;
    const server = spawn(process.execPath, ['--import', 'tsx', '--input-type', 'module', '-e', script], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void server.kill('SIGKILL'));
    await once(server.stdout, 'data');
    await expect(openSqliteStore(dataDir)).rejects.toThrow(`another Headway is using the data folder ${dataDir}`);
    server.kill('SIGKILL');
    await once(server, 'exit');
    expect(await (await openTestStore({}, dataDir)).runs.openKeys()).toEqual([KEY]);
  });

  test('is refused untouched if a newer release wrote it', async () => {
    const dataDir = await folderWithRun();
    openDataFile(dataDir, 'headway', [...MIGRATIONS, 'CREATE TABLE future (a)']).close();
    const before = contentsOf(dataDir);
    await expect(openSqliteStore(dataDir)).rejects.toThrow(/written by a newer Headway/);
    expect(contentsOf(dataDir)).toEqual(before);
  });

  test('is migrated whole or not at all', async () => {
    const dataDir = await folderWithRun();
    expect(() => openDataFile(dataDir, 'headway', [...MIGRATIONS, 'DELETE FROM run_index', 'nonsense'])).toThrow(
      /syntax/,
    );
    expect(await (await openTestStore({}, dataDir)).runs.openKeys()).toEqual([KEY]);
  });

  test('is refused untouched if its database is some other file', async () => {
    const dataDir = temporaryFolder();
    writeFileSync(join(dataDir, 'headway.db'), 'a shopping list');
    await expect(openSqliteStore(dataDir)).rejects.toThrow(/headway\.db is damaged .*Restore it from a backup/);
    expect(readFileSync(join(dataDir, 'headway.db'), 'utf8')).toBe('a shopping list');
  });

  test('says that its database is damaged, whichever page is hit', async () => {
    const source = join(await folderWithRun(), 'headway.db');
    const pageSize = 4096;
    const failures = [];
    for (let offset = pageSize; offset < statSync(source).size; offset += pageSize) {
      const dataDir = temporaryFolder();
      const file = openSync(join(dataDir, 'headway.db'), 'w');
      writeSync(file, readFileSync(source).fill(0xab, offset, offset + pageSize));
      closeSync(file);
      try {
        const { runs } = await openTestStore({}, dataDir);
        expect([await runs.openKeys(), (await runs.get(KEY)).nodes.size]).toEqual([[KEY], 3]);
        expect((await runs.list({ limit: 5 })).runs).toHaveLength(1);
      } catch (error) {
        failures.push(error.message);
      }
    }
    expect(failures.length).toBeGreaterThan(3);
    for (const message of failures) expect(message).toMatch(/is damaged/);
  });
});

test('a full disk fails the write with a clear message, loses nothing, and passes', () => {
  const database = new Database(join(temporaryFolder(), 'small.db'));
  database.script('PRAGMA journal_mode = WAL; CREATE TABLE notes (text); PRAGMA max_page_count = 4');
  const add = (text) => database.transaction(() => database.run(sql`INSERT INTO notes VALUES (${text})`));
  add('first');
  expect(() => add('x'.repeat(100_000))).toThrow(/the disk that holds .* is full/);
  database.script('PRAGMA max_page_count = 1000');
  add('x'.repeat(100_000));
  expect(database.all(sql`SELECT length(text) AS size FROM notes`)).toEqual([{ size: 5 }, { size: 100_000 }]);
  database.close();
});
