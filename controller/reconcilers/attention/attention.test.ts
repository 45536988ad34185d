import { describe, expect, test } from 'vitest';
import { retry, terminate } from '@/controller/engine/actions';
import { RetryLater } from '@/controller/ports/notifier';
import { HeadwayError } from '@/lib/model/errors';
import { CONFIG_MAP, CRON_WORKFLOW } from '@/lib/model/kinds';
import { QUIET_MS, Watched } from '@/testing/attention';
import { leaf, workflow } from '@/testing/engine/manifests';

const MINUTE_MS = 60_000;
const ONE_STEP = workflow({ container: { image: 'busybox', command: ['true'] } });
const FAILED = { phase: 'Failed', message: 'main: Error (exit code 3)' };
const mutex = (name) => ({ synchronization: { mutexes: [{ name }] } });
const SEMAPHORE = { synchronization: { semaphores: [{ configMapKeyRef: { name: 'sizes', key: 'db' } }] } };
const chain = (...templates) => ({ steps: templates.map((name) => [{ name, template: name }]) });

async function act(bench, name, action) {
  await bench.whilePassing(bench.store.runs.write(action(bench.run(name))), 2000);
}

async function create(bench, metadata, spec = {}) {
  const run = { metadata: { namespace: 'default', ...metadata }, spec: { ...JSON.parse(ONE_STEP).spec, ...spec } };
  return (await bench.whilePassing(bench.store.runs.create(run))).metadata.name;
}

async function fail(bench, name) {
  await bench.submit(name, ONE_STEP);
  await bench.report(name, FAILED);
}

describe('stuck', () => {
  test('two runs that take two locks in opposite orders, with the cycle spelt out', async () => {
    const bench = await Watched.start();
    const nested = (outer, inner) =>
      workflow({ ...mutex(outer), ...chain('work', 'inner') }, [leaf('inner', mutex(inner))]);
    await bench.submit('ab', nested('a', 'b'));
    await bench.submit('ba', nested('b', 'a'));
    await bench.report('ab[0].work', { phase: 'Succeeded' });
    // It waits for a run that can still end.
    expect(await bench.episodes()).toEqual([]);
    await bench.report('ba[0].work', { phase: 'Succeeded' });
    expect(await bench.episodes()).toEqual(['stuck ab', 'stuck ba']);
    expect(bench.received.find(({ name }) => name === 'ab').message).toContain(
      'ab › inner waits for mutex b, which ba holds until ba › inner has run. ba › inner waits for mutex a, which ab holds until ab › inner has run.',
    );
    await act(bench, 'ab', terminate);
    expect(await bench.episodes()).toEqual([]);
    expect(bench.told.toSorted()).toEqual(['cleared ab', 'cleared ba', 'stuck ab', 'stuck ba']);
  });

  test.each([
    ['a step that asks for the lock of its own run', workflow(chain('inner'), [leaf('inner', mutex('m'))], mutex('m'))],
    [
      'a hook that asks for the lock of the template around it',
      workflow(
        {
          ...mutex('m'),
          steps: [[{ name: 'work', template: 'work', hooks: { tell: { template: 'inner', expression: 'true' } } }]],
        },
        [leaf('inner', mutex('m'))],
      ),
    ],
    [
      'a step that asks for the lock of a daemon',
      workflow(chain('serve', 'inner'), [leaf('serve', { daemon: true, ...mutex('m') }), leaf('inner', mutex('m'))]),
    ],
  ])('%s', async (_, manifest) => {
    const bench = await Watched.start();
    await bench.submit('w', manifest);
    if (manifest.includes('daemon')) await bench.report('w[0].serve', { ready: true, ip: '10.0.0.1' });
    await bench.pass();
    expect(bench.received).toMatchObject([{ event: 'stuck', message: expect.stringContaining('waits on itself') }]);
  });

  test('a semaphore of size 0, until it is raised', async () => {
    const bench = await Watched.start();
    const sizes = (db) => ({ metadata: { namespace: 'default', name: 'sizes' }, data: { db } });
    await bench.whilePassing(bench.store.objects.create(CONFIG_MAP, sizes('0')));
    await bench.submit('w', workflow(chain('inner'), [leaf('inner', SEMAPHORE)]));
    expect(bench.received).toMatchObject([{ event: 'stuck', message: expect.stringContaining('whose size is 0') }]);
    await bench.whilePassing(bench.store.objects.update(CONFIG_MAP, sizes('1')));
    expect(bench.told).toEqual(['stuck w', 'cleared w']);
  });

  test('but not a long queue for a lock', async () => {
    const bench = await Watched.start();
    const loop = workflow({ steps: [[{ name: 'each', template: 'inner', withItems: [1, 2, 3] }]] }, [
      leaf('inner', mutex('m')),
    ]);
    for (const name of ['a', 'b', 'c']) await bench.submit(name, loop);
    await bench.pass(10 * MINUTE_MS);
    expect(await bench.episodes()).toEqual([]);
  });
});

describe('stalled', () => {
  async function running() {
    const bench = await Watched.start();
    await bench.submit('w', ONE_STEP);
    await bench.report('w', { phase: 'Running' });
    return bench;
  }

  test('a step with no output and no progress, until it writes again; the run goes on', async () => {
    const bench = await running();
    await bench.pass(QUIET_MS - MINUTE_MS);
    expect(bench.told).toEqual([]);
    await bench.pass(2 * MINUTE_MS);
    expect(bench.received).toMatchObject([{ event: 'stalled', message: expect.stringContaining('only a suspicion') }]);
    await bench.pass(3 * QUIET_MS);
    bench.lines = [{ number: 1, text: 'awake', timeMs: bench.clock.now() }];
    await bench.pass(2 * MINUTE_MS);
    expect([bench.told, bench.run('w').status.phase]).toEqual([['stalled w', 'cleared w'], 'Running']);
  });

  test.each([
    [
      'writes lines',
      (bench, index) => bench.lines.push({ number: index + 1, text: 'line', timeMs: bench.clock.now() }),
      10 * MINUTE_MS,
    ],
    [
      'adds dots to one line',
      (bench, index) => bench.lines.splice(0, 1, { number: 1, text: '.'.repeat(index + 1), timeMs: 1 }),
      5000,
    ],
    [
      'reports progress',
      (bench, index) => bench.report('w', { progress: { done: index, total: 1000 } }),
      10 * MINUTE_MS,
    ],
  ])('not one that %s', async (_, showLife, everyMs) => {
    const bench = await running();
    for (let index = 0; index * everyMs < 2.5 * QUIET_MS; index += 1) {
      await showLife(bench, index);
      await bench.pass(everyMs);
    }
    expect(bench.told).toEqual([]);
  });

  test('a pod that cannot pull its image, sooner and with the cause', async () => {
    const bench = await Watched.start();
    await bench.submit('w', ONE_STEP);
    await bench.report(
      'w',
      { phase: 'Pending', hold: { kind: 'image', detail: 'ErrImagePull: not found' } },
      6 * MINUTE_MS,
    );
    expect(bench.received).toMatchObject([
      { event: 'stalled', message: expect.stringContaining('ErrImagePull: not found') },
    ]);
  });
});

test.each([
  [5, ['slow']],
  [4, []],
])('after %i earlier runs of a minute, a step that takes four raises %j', async (earlier, events) => {
  const bench = await Watched.start();
  for (let index = 0; index < earlier; index += 1) {
    const name = await create(bench, { generateName: 'etl-' });
    await bench.report(name, { phase: 'Running' }, MINUTE_MS);
    await bench.report(name, { phase: 'Succeeded' });
  }
  await bench.report(await create(bench, { generateName: 'etl-' }), { phase: 'Running' }, 2.5 * MINUTE_MS);
  expect(bench.told).toEqual([]);
  await bench.pass(1.5 * MINUTE_MS);
  expect(bench.received.map(({ event }) => event)).toEqual(events);
});

describe('a failure', () => {
  test('is told once, with its step, last lines and link, and clears at a retry', async () => {
    const bench = await Watched.start();
    bench.lines = [{ number: 1, text: '\u001b[31mno such table\u001b[0m' }];
    await bench.submit('w', workflow(chain('work')));
    await bench.report('w[0].work', FAILED, QUIET_MS);
    const { id } = bench.run('w').nodes.named('w[0].work');
    expect(bench.received).toMatchObject([
      {
        event: 'failed',
        namespace: 'default',
        name: 'w',
        message: expect.stringMatching(/^work: Exit code 3/),
        lines: ['no such table'],
        url: expect.stringMatching(`^https://headway.example/workflows/default/w\\?uid=.*&nodeId=${id}$`),
      },
    ]);
    bench.started.length = 0;
    await act(bench, 'w', (run) => retry(run, {}, bench.clock.now()));
    await bench.report('w[0].work', FAILED);
    expect(bench.told).toEqual(['failed w', 'cleared w', 'failed w']);
    expect(new Set(bench.received.map((each) => each.id)).size).toBe(3);
  });

  test('clears when the same work succeeds later, and not with other parameters', async () => {
    const bench = await Watched.start();
    const runIn = async (region, outcome) => {
      const name = await create(
        bench,
        { generateName: 'etl-' },
        { arguments: { parameters: [{ name: 'region', value: region }] } },
      );
      await bench.report(name, outcome);
      return name;
    };
    const failed = await runIn('eu', FAILED);
    await runIn('us', { phase: 'Succeeded' });
    expect(await bench.episodes()).toEqual([`failed ${failed}`]);
    await runIn('eu', { phase: 'Succeeded' });
    expect([await bench.episodes(), bench.told]).toEqual([[], [`failed ${failed}`, `cleared ${failed}`]]);
  });

  test('is none if somebody terminated the run', async () => {
    const bench = await Watched.start();
    await bench.submit('w', ONE_STEP);
    await act(bench, 'w', terminate);
    expect([bench.run('w').status.phase, bench.told]).toEqual(['Failed', []]);
  });

  test('goes only to receivers whose events and query it meets', async () => {
    const bench = await Watched.start({ events: ['failed'], match: 'name:prod-*' });
    await fail(bench, 'dev-etl');
    await fail(bench, 'prod-etl');
    await bench.submit('prod-gate', workflow({ suspend: {} }));
    expect(await bench.episodes()).toEqual(['approval prod-gate', 'failed dev-etl', 'failed prod-etl']);
    expect(bench.told).toEqual(['failed prod-etl']);
  });
});

test('a run that holds up a Forbid schedule is one episode, however many slots it costs', async () => {
  const bench = await Watched.start({ events: ['schedule'], match: 'cron:often' });
  const spec = { schedules: ['*/10 * * * *'], concurrencyPolicy: 'Forbid', workflowSpec: JSON.parse(ONE_STEP).spec };
  await bench.whilePassing(
    bench.store.objects.create(CRON_WORKFLOW, { metadata: { namespace: 'default', name: 'often' }, spec }),
  );
  await bench.pass(80 * MINUTE_MS);
  const [{ nodeName: blocker }] = bench.started;
  expect(bench.received).toMatchObject([
    { event: 'schedule', name: 'often', message: expect.stringContaining(`${blocker} was still running`) },
  ]);
  expect(await bench.attention.episodes()).toContainEqual(
    expect.objectContaining({ cause: 'It has skipped 7 slots.', blocker }),
  );
  expect(await bench.attention.schedules()).toMatchObject([{ name: 'often', passed: 7 }]);
  for (let slot = 0; slot < 4; slot += 1)
    await bench.report(bench.started.at(-1).nodeName, { phase: 'Succeeded' }, 10 * MINUTE_MS);
  expect(bench.told).toEqual(['schedule often', 'cleared often']);
  expect(await bench.attention.schedules()).toMatchObject([{ passed: 0, lastSuccessMs: expect.any(Number) }]);
});

describe('no message is lost', () => {
  const DOWN = new HeadwayError('Unavailable', 'it refused the connection');

  test('when the receiver is down for an hour, and each keeps its id', async () => {
    const bench = await Watched.start();
    bench.receiverFault = () => DOWN;
    await fail(bench, 'a');
    await fail(bench, 'b');
    await bench.pass(60 * MINUTE_MS);
    expect(await bench.attention.countPending()).toEqual(new Map([['on-call', 2]]));
    expect(bench.tried.length).toBeLessThan(70);
    bench.receiverFault = () => undefined;
    await bench.pass(MINUTE_MS);
    expect(bench.told).toEqual(['failed a', 'failed b']);
    expect(new Set(bench.tried.map(({ id }) => id)).size).toBe(2);
  });

  test('when a run fails while no process is watching, and none is repeated', async () => {
    const bench = await Watched.start();
    await fail(bench, 'before');
    await bench.submit('gate', workflow({ suspend: {} }));
    await bench.stopWatching();
    await fail(bench, 'meanwhile');
    await act(bench, 'gate', terminate);
    await bench.watch();
    await bench.pass();
    expect(bench.told.toSorted()).toEqual(['approval gate', 'cleared gate', 'failed before', 'failed meanwhile']);
  });

  test('when its database is away', async () => {
    const bench = await Watched.start();
    bench.isStoreAway = true;
    await fail(bench, 'a');
    await bench.pass(MINUTE_MS);
    bench.isStoreAway = false;
    await bench.pass(MINUTE_MS);
    expect(bench.told).toEqual(['failed a']);
  });

  test('when the run is deleted the moment that it fails', async () => {
    const bench = await Watched.start();
    await bench.submit('a', ONE_STEP);
    await bench.report('a', { phase: 'Running' }, 10);
    await bench.report('a', FAILED, 10);
    await bench.whilePassing(bench.store.runs.delete(bench.run('a').metadata, { force: true }), 2000);
    expect([bench.told[0], await bench.episodes()]).toEqual(['failed a', []]);
  });

  test('when the receiver asks for a wait, which is kept to up to ten minutes', async () => {
    const bench = await Watched.start();
    const waitsMs = [3 * MINUTE_MS, 600 * MINUTE_MS];
    bench.receiverFault = () => (waitsMs.length > 0 ? new RetryLater('not now', waitsMs.shift()) : undefined);
    await fail(bench, 'a');
    await fail(bench, 'b');
    await bench.pass(2 * MINUTE_MS);
    expect(bench.tried).toHaveLength(1);
    await bench.pass(10 * MINUTE_MS);
    expect(bench.tried).toHaveLength(2);
    await bench.pass(2 * MINUTE_MS);
    expect(bench.told).toEqual(['failed a', 'failed b']);
  });

  test('without a word, when only some recipients take it', async () => {
    const bench = await Watched.start();
    bench.receiverWarning = 'it did not accept recipient 2 of 2 (550)';
    await fail(bench, 'a');
    await bench.pass(MINUTE_MS);
    expect(bench.told).toEqual(['failed a']);
    expect(await bench.attention.latestDeliveries(9)).toMatchObject([{ state: 'sent', error: bench.receiverWarning }]);
  });

  test('behind one that the receiver will never take', async () => {
    const bench = await Watched.start();
    bench.receiverFault = ({ name }) =>
      name === 'a' ? new HeadwayError('Invalid', 'it answered with status 400') : undefined;
    await fail(bench, 'a');
    await fail(bench, 'b');
    await bench.pass(MINUTE_MS);
    expect(bench.told).toEqual(['failed b']);
    expect((await bench.attention.latestDeliveries(9)).map(({ state }) => state)).toEqual(['sent', 'failed']);
  });
});

test('a burst of 500 failures is a few messages, which name them all; a digest that is repeated is the same', async () => {
  const bench = await Watched.start();
  let lostReplies = 1;
  bench.receiverFault = ({ event }) =>
    event === 'digest' && lostReplies-- > 0 ? new Error('the reply was lost') : undefined;
  const broken = { entrypoint: 'absent', templates: [] };
  for (let index = 0; index < 500; index += 1)
    await bench.whilePassing(
      bench.store.runs.create({ metadata: { namespace: 'default', name: `w${index}` }, spec: broken }),
      100,
    );
  await bench.pass(MINUTE_MS);
  expect(bench.received.length).toBeLessThanOrEqual(12);
  expect(
    bench.received
      .flatMap((each) => each.items ?? each)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(Array.from({ length: 500 }, (_, index) => `w${index}`).sort());
  const [first, repeat] = bench.tried.filter(({ event }) => event === 'digest');
  expect(repeat).toEqual(first);
});
