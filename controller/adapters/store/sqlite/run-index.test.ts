import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { patchHead } from '@/lib/model/run';
import { countRuns, countRunsBy, listRuns } from '@/lib/model/run-filter';
import { FACETS, SORT_KEYS } from '@/lib/model/run-query';
import { summarize } from '@/lib/model/summary';
import { temporaryFolder } from '@/testing/folder';
import { endRun, SAMPLE_SPEC, SAMPLE_START_MS } from '@/testing/stores/samples';
import { openTestStore } from '@/testing/stores/sqlite';
import { Database } from '../../sql/database';
import { sql } from '../../sql/sql';
import { SqliteRunIndex } from '../../sql/sqlite-run-index';
import { BY_POSITION } from './schema';

const RUNS = 240;
const SPACING_MS = 2_000_000;
/** So small that these few runs take every path that a million do. */
const SIZES = { runs: 12, groups: 16, lookups: 24 };

/** Runs over five days that have started, and mostly ended; some were then relabelled, archived or deleted. */
async function filled() {
  let nowMs = SAMPLE_START_MS;
  const dataDir = temporaryFolder();
  const store = await openTestStore({ clock: { now: () => nowMs } }, dataDir);
  const [live, historical] = [[], []];
  for (let i = 0; i < RUNS; i++, nowMs += SPACING_MS) {
    const parameters = [{ name: 'city', value: ['Évora', 'São "Jorge"', 'Faro', `town ${i}`][i % 4] }];
    const metadata = { namespace: `team-${i % 9 && 1}`, name: `job-${(i * 7) % RUNS}`, labels: { size: `${i % 3}` } };
    const spec = { ...SAMPLE_SPEC, arguments: { parameters }, ttlStrategy: { secondsAfterFailure: 60 } };
    let run = await store.runs.create({ metadata, spec });
    const change = async (head) => (run = await store.runs.write(patchHead(run, head)));
    await change({ status: { ...run.status, phase: 'Running', startedMs: nowMs + (i % 5) * SPACING_MS } });
    const ending = i % 7 ? { phase: 'Succeeded' } : { phase: 'Failed', message: `out of memory ${i}` };
    if (i % 13) await change({ status: { ...run.status, ...ending, finishedMs: run.status.startedMs + (i % 40) } });
    if (i % 17 === 0) await change({ metadata: { ...run.metadata, labels: { rare: 'yes' } } });
    if (i % 5 === 0) await store.runs.delete(metadata);
    if (i % 15 === 0) await store.history.delete(run.metadata.uid);
    if (i % 5) live.push(summarize(run));
    else if (i % 15 && i % 13) historical.push(summarize(run));
  }
  const connect = () => {
    const database = new Database(join(dataDir, 'headway.db'));
    onTestFinished(() => database.close());
    return database;
  };
  return { store, connect, database: connect(), live, historical };
}

const time = fc.integer({ min: -5, max: RUNS + 5 }).map((i) => SAMPLE_START_MS + i * SPACING_MS);
const seldom = (values) =>
  fc
    .option(values, { nil: undefined, freq: 5 })
    .chain((value) => fc.constantFrom(value, undefined, undefined, undefined));
const FILTER = fc.record({
  namespaces: seldom(fc.constantFrom(['team-0'], ['team-1'])),
  phases: seldom(fc.constantFrom(['Failed'], ['Running', 'Succeeded'])),
  labelSelector: seldom(fc.constantFrom('rare', 'size>0', 'size=1', '!rare')),
  text: seldom(fc.constantFrom('job', 'JOB-1', 'évora', '"jorge"', 'memory 1', 'o', 'nothing', 'b-14 OR')),
  parameters: seldom(fc.constantFrom({ city: 'São "Jorge"' }, { city: 'town 7' }, { city: 'faro' })),
  namePrefix: seldom(fc.constantFrom('job-2', 'j')),
  createdAfterMs: seldom(time),
  createdBeforeMs: seldom(time),
  expiresBeforeMs: seldom(time),
});

test('pages, counts and facets are those of a look at every run, however the work is sliced', async () => {
  const { database, live, historical } = await filled();
  const index = new SqliteRunIndex(async (query) => database.all(query), BY_POSITION, SIZES);
  const order = fc.option(fc.record({ by: fc.constantFrom(...SORT_KEYS), descending: fc.boolean() }), {
    nil: undefined,
  });
  const holds = async (given, order, limit, facet, isLive) => {
    const [runs, scope] = isLive ? [live, { live: true }] : [historical, { live: false, kept: true }];
    // Only objects expire.
    const filter = isLive ? given : { ...given, expiresBeforeMs: undefined };
    expect(await index.count(filter, scope)).toEqual(countRuns(runs, filter));
    expect(await index.countBy(facet, filter, scope)).toEqual(countRunsBy(runs, facet, filter));
    const namesOf = ({ runs, next }) => ({ names: runs.map(({ name }) => name), next });
    for (let [pages, cursor] = [0, undefined]; pages < 3; pages++) {
      const query = { ...filter, order, limit, cursor };
      const page = await index.list(query, scope);
      expect(namesOf(page)).toEqual(namesOf(listRuns(runs, query)));
      cursor = page.next;
    }
  };
  const limit = fc.constantFrom(1, 3, 13, 70);
  const property = fc.asyncProperty(FILTER, order, limit, fc.constantFrom(...FACETS), fc.boolean(), holds);
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test('no statement reads all runs or all members, and deleting the runs leaves nothing in the indexes', async () => {
  const { store, connect, database, live, historical } = await filled();
  const steps = new Set();
  const read = async (query) => {
    for (const { detail } of database.all(sql`EXPLAIN QUERY PLAN ${query}`)) steps.add(detail);
    return database.all(query);
  };
  const index = new SqliteRunIndex(read, BY_POSITION, SIZES);
  for (const filter of [...fc.sample(FILTER, { seed: 1, numRuns: 30 }), { name: 'job-7' }, { uids: ['a', 'b'] }]) {
    await index.list({ ...filter, limit: 5 }, { live: true });
    await index.count(filter, { live: true });
  }
  expect([...steps].filter((step) => /^SCAN run_(index|members|groups)|\(live=\?\)$/.test(step))).toEqual([]);

  for (const run of live) await store.runs.delete(run);
  for (const { uid } of [...live, ...historical]) await store.history.delete(uid);
  const left = sql`SELECT id FROM run_groups UNION SELECT id FROM run_members
    UNION SELECT rowid FROM run_words WHERE run_words MATCH 'job OR mem'`;
  expect(connect().all(left)).toEqual([]);
});

test('a run that ends while a list is sorted by status is in it once', async () => {
  const { store, database, live } = await filled();
  const open = live.find(({ phase }) => phase === 'Running');
  let hasEnded = false;
  const read = async (query) => {
    const rows = database.all(query);
    if (!hasEnded && rows.some(({ summary }) => summary?.includes(open.uid))) {
      hasEnded = true;
      await endRun(store.runs, await store.runs.get(open), 'Succeeded');
    }
    return rows;
  };
  const query = { limit: RUNS, order: { by: 'status', descending: false } };
  const { runs } = await new SqliteRunIndex(read, BY_POSITION, SIZES).list(query, { live: true });
  expect([runs.length, new Set(runs.map(({ uid }) => uid)).size]).toEqual([live.length, live.length]);
});
