import { describe, expect, onTestFinished, test } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { CONFIG_SCHEMA } from '@/controller/config/schema';
import { HeadwayError } from '@/lib/model/errors';
import { patchHead } from '@/lib/model/run';
import { ManualClock } from '@/testing/manual-clock';
import { openTestHistory } from '@/testing/stores/history';
import { endRun, SAMPLE_SPEC, SAMPLE_START_MS, startRun } from '@/testing/stores/samples';
import { openTestStore } from '@/testing/stores/sqlite';
import { startExpiry } from './expiry';
import { historyRules, objectRules, startLimits } from './limits';

const HOUR_MS = 3_600_000;

async function world() {
  const clock = new ManualClock(SAMPLE_START_MS);
  const store = await openTestStore({ clock });
  const { runs } = store;
  const { allRuns, forgotten } = await openTestHistory(store);
  const options = { clock, log: silentLog };
  const namesIn = async (source) => (await source.list({ limit: 99 })).runs.map(({ name }) => name);
  const keepRunning = async (starting) => {
    const running = await starting;
    onTestFinished(() => running.stop());
    await clock.advance();
  };
  return {
    clock,
    runs,
    allRuns,
    forgotten,
    live: () => namesIn(runs),
    known: () => namesIn(allRuns),
    add: async (name, phase, ttlStrategy) => {
      const run = await startRun(runs, { namespace: 'test', name }, { ...SAMPLE_SPEC, ttlStrategy });
      return phase ? endRun(runs, run, phase, clock.now()) : run;
    },
    expire: () => keepRunning(startExpiry(runs, options)),
    limit: (config) => {
      const settings = CONFIG_SCHEMA.parse(config);
      const rules = new Map([...historyRules(allRuns, settings), ...objectRules(runs, allRuns, settings)]);
      return keepRunning(startLimits('retention', rules, runs, options));
    },
  };
}

describe('ttlStrategy', () => {
  test("deletes each run at its phase's own time, and leaves it to the history", async () => {
    const { clock, add, expire, live, known } = await world();
    const ttl = { secondsAfterSuccess: 0, secondsAfterFailure: 20, secondsAfterCompletion: 7200 };
    await add('errored', 'Error', ttl);
    await expire();
    for (const [name, phase] of [['open'], ['failed', 'Failed'], ['succeeded', 'Succeeded']])
      await add(name, phase, ttl);
    await clock.advance(19_999);
    expect(await live()).toEqual(['failed', 'open', 'errored']);
    await clock.advance(1);
    expect(await live()).toEqual(['open', 'errored']);
    await clock.advance(2 * HOUR_MS - 20_000);
    expect([await live(), (await known()).length]).toEqual([['open'], 4]);
  });

  test('spares a run that was retried in time', async () => {
    const { clock, runs, add, expire, live } = await world();
    await expire();
    const run = await add('retried', 'Failed', { secondsAfterCompletion: 10 });
    await clock.advance(5000);
    await runs.write(patchHead(run, { status: { phase: 'Running', epoch: 1 } }));
    await clock.advance(HOUR_MS);
    expect(await live()).toEqual(['retried']);
  });

  test('a run that cannot be deleted holds up no other, and is tried again', async () => {
    const { clock, runs, add, expire, live } = await world();
    for (const name of ['older', 'stubborn']) await add(name, 'Failed', { secondsAfterCompletion: 0 });
    const remove = runs.delete.bind(runs);
    runs.delete = (key) =>
      key.name === 'stubborn' ? Promise.reject(new HeadwayError('Forbidden', 'no')) : remove(key);
    await expire();
    expect(await live()).toEqual(['stubborn']);
    runs.delete = remove;
    await clock.advance(1000);
    expect(await live()).toEqual([]);
  });
});

test('`retention.maxRuns` keeps the newest ended runs, live or historical, and every open one', async () => {
  const { clock, runs, add, limit, known, forgotten } = await world();
  await add('open');
  await runs.delete((await add('first', 'Failed')).metadata);
  await limit({ retention: { maxRuns: 2 } });
  for (const name of ['second', 'third', 'fourth']) await add(name, 'Succeeded');
  await clock.advance();
  expect([await known(), forgotten]).toEqual([['fourth', 'third', 'open'], ['first']]);
});

test('`retention.maxRuns` keeps exactly so many where it does not read them all', async () => {
  const { clock, runs, limit } = await world();
  const status = { phase: 'Succeeded', epoch: 0, startedMs: SAMPLE_START_MS, finishedMs: SAMPLE_START_MS };
  for (let index = 0; index < 530; index++) {
    await runs.create({ metadata: { namespace: 'test', name: `run-${index}` }, spec: SAMPLE_SPEC, status });
    if (index % 100 === 99) await clock.advance(HOUR_MS);
  }
  await limit({ retention: { maxRuns: 505 } });
  const oldest = async () => (await runs.list({ limit: 999 })).runs.map(({ name }) => name).slice(504);
  await expect.poll(oldest, { timeout: 60_000 }).toEqual(['run-25']);
});

test('a run that moves to the history while runs are counted is not counted twice, as if it were one too many', async () => {
  const { runs, allRuns, add } = await world();
  const { metadata } = await add('moving', 'Succeeded');
  const count = runs.count.bind(runs);
  runs.count = (filter) => count(filter).finally(() => runs.delete(metadata));
  expect((await allRuns.count({})).Succeeded).toBe(1);
});

test('`retention.maxAge` counts from the end of a run', async () => {
  const { clock, runs, add, limit, known } = await world();
  await limit({ retention: { maxAge: '1d' } });
  const long = await add('long');
  await add('short', 'Succeeded');
  await clock.advance(20 * HOUR_MS);
  await endRun(runs, long, 'Succeeded', clock.now());
  await clock.advance(6 * HOUR_MS);
  expect(await known()).toEqual(['long']);
});

test('`retentionPolicy` limits the objects of the phases that it names', async () => {
  const { add, limit, live, known } = await world();
  for (const name of ['a', 'b'])
    for (const phase of ['Succeeded', 'Failed', 'Error']) await add(`${phase.toLowerCase()}-${name}`, phase);
  await limit({ retentionPolicy: { completed: 1, errored: 0 } });
  expect([await live(), (await known()).length]).toEqual([['failed-b', 'succeeded-b', 'failed-a'], 6]);
});

test.each([{}, { persistence: {} }, { persistence: { archiveTTL: '' } }])(
  'with %j, nothing is ever deleted',
  async (config) => {
    const { clock, runs, add, limit, known } = await world();
    await runs.delete((await add('gone', 'Failed')).metadata);
    clock.jump(10_000 * HOUR_MS);
    await limit(config);
    expect(await known()).toEqual(['gone']);
  },
);

test('`archiveTTL` limits the age of runs that have no object', async () => {
  const { clock, runs, add, limit, known, forgotten } = await world();
  await add('live', 'Failed');
  await runs.delete((await add('gone', 'Failed')).metadata);
  clock.jump(11 * HOUR_MS);
  await limit({ persistence: { archiveTTL: '12h' } });
  expect(await known()).toEqual(['gone', 'live']);
  await clock.advance(3 * HOUR_MS);
  expect([await known(), forgotten]).toEqual([['live'], ['gone']]);
});

test('an age that cannot be read is refused', () => {
  expect(() => CONFIG_SCHEMA.parse({ retention: { maxAge: 'a week' } })).toThrow(/an age such as 30d/);
});
