import { describe, expect, it } from 'vitest';
import { stuckOnLocks } from '@/lib/attention/stuck';
import { atOnce } from '@/lib/base/work';
import { HeadwayError } from '@/lib/model/errors';
import { fromArgoWorkflow } from '@/lib/model/from-argo';
import { nodeIdOf } from '@/lib/model/names';
import { NODES_UNAVAILABLE } from '@/lib/model/run';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { explaining } from '@/lib/views/why';
import { leaf, workflow } from '@/testing/engine/manifests';
import { FakeLockDatabase } from '@/testing/lock-database';
import { Bench } from '@/testing/workflow-controller';

const M = 'mtx/default/m';
const MUTEX = { mutexes: [{ name: 'm', database: true }] };
const SEMAPHORE = { semaphores: [{ database: { key: 's' } }] };
const DONE = { phase: 'Succeeded' };
const guarded = (synchronization, spec = {}) => workflow(leaf('main'), [], { synchronization, ...spec });
const guardedStep = (synchronization) => workflow({ ...leaf('main'), synchronization }, []);

function setUp(settings) {
  const database = new FakeLockDatabase();
  const bench = new Bench(settings, database);
  const locks = () => bench.controller.insight.locks();
  return {
    database,
    bench,
    started: () => bench.started.map(({ nodeName }) => nodeName),
    rows: () => database.rows.map(({ party, held }) => `${party} ${held ? 'holds' : 'waits'}`).sort(),
    wait: (name) => atOnce(explaining(bench.run(name), { nowMs: bench.clock.now(), locks: locks() })).waits[0],
    stuck: () => [...stuckOnLocks({ locks: locks(), runOf: ({ workflow }) => bench.run(workflow), patienceMs: 0 })],
  };
}

describe.each([
  ['a run', guarded, 'default/a'],
  ['a step', guardedStep, 'default/a/a'],
])("a database's mutex, for %s,", (_, manifest, party) => {
  it('waits for another controller, names it, and leaves no row behind', async () => {
    const { database, bench, started, rows, wait, stuck } = setUp();
    database.add({ lock: M, party: 'default/theirs' });
    await bench.submit('a', manifest(MUTEX));
    expect(rows()).toEqual([`${party} waits`, 'default/theirs holds']);
    expect(wait('a')).toMatchObject({
      text: expect.stringContaining('database mutex m, 1 of 1 held, first in line'),
      holders: [{ workflow: 'theirs', controller: 'argo' }],
    });
    expect([started(), stuck()]).toEqual([[], []]);
    database.drop('default/theirs');
    await bench.pass();
    expect([started(), rows()]).toEqual([['a'], [`${party} holds`]]);
    expect(toArgoWorkflow(bench.run('a')).status.synchronization).toEqual({
      mutex: { holding: [{ mutex: 'default/Database/m', holder: party }] },
    });
    await bench.report('a', DONE);
    expect(rows()).toEqual([]);
  });

  it('gets back a row that was removed, but ends if another has taken the lock', async () => {
    const { database, bench, rows } = setUp();
    await bench.submit('a', manifest(MUTEX));
    database.drop(party);
    await bench.pass();
    expect(rows()).toEqual([`${party} holds`]);
    database.drop(party);
    database.add({ lock: M, party: 'default/theirs' });
    await bench.pass();
    expect(bench.run('a').status).toMatchObject({ phase: 'Error', message: expect.stringContaining('lost the lock') });
    expect(rows()).toEqual(['default/theirs holds']);
  });
});

it('keeps to one line with other controllers, but does not wait behind a silent one', async () => {
  const { database, bench, started, wait } = setUp();
  database.add({ lock: M, party: 'default/earlier', held: false });
  await bench.submit('plain', guarded(MUTEX));
  expect(wait('plain').text).toContain('0 of 1 held, second in line');
  await bench.submit('urgent', guarded(MUTEX, { priority: 1 }));
  await bench.report('urgent', DONE);
  expect(started()).toEqual(['urgent']);
  database.heartbeats.set('argo', { timeMs: 0, isRecent: false });
  await bench.pass();
  expect(started()).toEqual(['urgent', 'plain']);
});

it("follows a semaphore's size, and says when it has none", async () => {
  const { database, bench, started, wait, stuck } = setUp();
  database.add({ lock: 'sem/default/s', party: 'default/theirs' });
  for (const name of ['a', 'b']) await bench.submit(name, guarded(SEMAPHORE));
  expect(wait('a').text).toContain("the lock database has no size for 'default/s'");
  expect(stuck()[0][1].wayOut).toContain('Raise the size in the lock database');
  for (const [size, expected] of [
    [2, ['a']],
    [3, ['a', 'b']],
  ]) {
    database.sizes.set('default/s', size);
    await bench.pass();
    expect(started()).toEqual(expected);
  }
});

it('tells a mutex from a semaphore of the same name', async () => {
  const { database, bench, started } = setUp();
  database.sizes.set('default/m', 1);
  await bench.submit('a', guarded(MUTEX));
  await bench.submit('b', guarded({ semaphores: [{ database: { key: 'm' } }] }));
  expect(started()).toEqual(['a', 'b']);
});

it('takes it together with a local lock, or not at all', async () => {
  const { bench, rows, started } = setUp();
  await bench.submit('local', guarded({ mutexes: [{ name: 'm' }] }));
  await bench.submit('both', guarded({ mutexes: [{ name: 'm' }, ...MUTEX.mutexes] }));
  expect(rows()).toEqual(['default/both waits']);
  await bench.report('local', DONE);
  expect([started(), rows()]).toEqual([['local', 'both'], ['default/both holds']]);
});

it('stays out of the line while it waits for parallelism, and does not lose its turn to later runs', async () => {
  const { bench, rows, started } = setUp({ parallelism: 1 });
  for (const [name, locks] of [
    ['first', {}],
    ['shared', MUTEX],
    ['later', {}],
  ])
    await bench.submit(name, guarded(locks));
  expect(rows()).toEqual([]);
  await bench.report('first', DONE);
  expect(started()).toEqual(['first', 'shared']);
});

describe('trouble', () => {
  it('starts nothing when another controller wins the race', async () => {
    const { database, bench, started, rows } = setUp();
    database.beforeCommit = () => {
      database.add({ lock: M, party: 'default/theirs' });
      throw new HeadwayError('Conflict', 'could not serialize');
    };
    await bench.submit('a', guarded(MUTEX));
    expect([started(), rows()]).toEqual([[], ['default/a waits', 'default/theirs holds']]);
  });

  it('goes on when the answer to a commit is lost', async () => {
    const { database, bench, started, rows } = setUp();
    database.afterCommit = () => {
      throw new HeadwayError('Unavailable', 'reset');
    };
    await bench.submit('a', guarded(MUTEX));
    expect([started(), rows()]).toEqual([['a'], ['default/a holds']]);
  });

  it('is a stated wait in an outage, while holders and other runs go on', async () => {
    const { database, bench, started, wait, stuck } = setUp();
    await bench.submit('a', guarded(MUTEX));
    database.isAway = true;
    await bench.submit('b', guarded(MUTEX));
    await bench.submit('free', guarded({}));
    await bench.report('a', DONE);
    expect(bench.run('a').status.phase).toBe('Succeeded');
    expect([started(), stuck()]).toEqual([['a', 'free'], []]);
    expect(wait('b').text).toContain('database mutex m: the lock database is away');
    database.isAway = false;
    await bench.pass();
    expect(started()).toEqual(['a', 'free', 'b']);
  });

  it('releases the holder of a dead controller, and not one whose heartbeat moves or was kept away', async () => {
    const { database, bench, started, rows } = setUp();
    const almost = database.inactiveMs - 2000;
    database.add({ lock: M, party: 'default/theirs' });
    database.add({ lock: 'mtx/default/unwanted', party: 'default/other' });
    await bench.submit('a', guarded(MUTEX));
    await bench.pass(almost);
    database.beat('argo');
    await bench.pass(almost);
    database.isAway = true;
    await bench.pass(2 * database.inactiveMs);
    database.isAway = false;
    await bench.pass(almost);
    expect(started()).toEqual([]);
    await bench.pass(4000);
    expect([started(), rows()]).toEqual([['a'], ['default/a holds', 'default/other holds']]);
  });

  it('keeps its holders over a restart, and removes the rows of runs that have gone', async () => {
    const { database, bench, rows } = setUp();
    for (const name of ['a', 'b']) await bench.submit(name, guarded(MUTEX));
    database.add({ lock: 'mtx/default/x', party: 'default/deleted', controller: 'ours' });
    await bench.restart();
    expect(rows()).toEqual(['default/a holds', 'default/b waits']);
  });

  it.each([
    ['without a database', { lacksLockDatabase: true }, 'm', 'no synchronization.postgresql'],
    ['with a name that the table has no room for', {}, 'x'.repeat(250), 'at most 251'],
    ['with a name that the database would change', {}, 'a\0b', 'printable'],
  ])('ends a run %s', async (_, settings, name, message) => {
    const { bench } = setUp(settings);
    await bench.submit('a', guarded({ mutexes: [{ name, database: true }] }));
    expect(bench.run('a').status).toMatchObject({ phase: 'Error', message: expect.stringContaining(message) });
  });
});

describe('a run that Argo left open', () => {
  async function takeOver(bench, manifest, status) {
    const metadata = { namespace: 'default', name: 'a', creationTimestamp: '2026-01-01T00:00:00Z' };
    await bench.pass();
    await bench.controller.stop();
    await bench.store.runs.create(fromArgoWorkflow({ metadata, spec: JSON.parse(manifest).spec, status }));
  }

  it('waits for all its locks, although its status names one', async () => {
    const { database, bench, started, rows } = setUp();
    database.sizes.set('default/s', 1);
    database.add({ lock: 'sem/default/s', party: 'default/theirs' });
    const node = { id: nodeIdOf('a', 'a'), name: 'a', type: 'Pod', templateName: 'main', phase: 'Pending' };
    const nodes = { a: { ...node, synchronizationStatus: { waiting: 'default/Database/m' } } };
    await takeOver(bench, guardedStep({ ...MUTEX, ...SEMAPHORE }), { phase: 'Running', nodes });
    await bench.restart();
    expect([started(), rows()]).toEqual([[], ['default/a/a waits', 'default/a/a waits', 'default/theirs holds']]);
    database.drop('default/theirs');
    await bench.pass();
    expect(started()).toEqual(['a']);
  });

  it("keeps its steps' rows while its nodes cannot be read", async () => {
    const { database, bench, started, rows } = setUp();
    const conditions = [{ type: NODES_UNAVAILABLE, status: 'True', message: 'offloaded' }];
    await takeOver(bench, guarded({}, { suspend: true }), { phase: 'Running', conditions });
    database.add({ lock: M, party: 'default/a/a-1', controller: 'ours' });
    await bench.restart();
    await bench.submit('b', guarded(MUTEX));
    expect([started(), rows()]).toEqual([[], ['default/a/a-1 holds', 'default/b waits']]);
  });
});
