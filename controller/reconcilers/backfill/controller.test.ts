import { describe, expect, onTestFinished, test } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { backfillsOf, isOver, withBackfills } from '@/lib/backfill/record';
import { workflowForSlot } from '@/lib/cron/workflow';
import { HeadwayError } from '@/lib/model/errors';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import { ManualClock } from '@/testing/manual-clock';
import { endRun, SAMPLE_SPEC } from '@/testing/stores/samples';
import { openTestStore } from '@/testing/stores/sqlite';
import { startBackfills } from './controller';

const KEY = { namespace: 'test', name: 'nightly' };
const dayMs = (day) => Date.UTC(2030, 0, day);
const runKey = (day) => ({ ...KEY, name: `nightly-${dayMs(day) / 1000}` });

/** A daily CronWorkflow. Slots are named by their day in January. */
async function world() {
  const clock = new ManualClock(Date.UTC(2031, 0, 1));
  const store = await openTestStore({ clock });
  const { objects, runs, history } = store;
  const created = [];
  runs.watch(({ type, run }) => {
    if (type === 'created') created.push(new Date(run.metadata.annotations[ANNOTATION.scheduledTime]).getUTCDate());
  });
  const labels = { [LABEL.creator]: 'author', [LABEL.creatorEmail]: 'author.at.example.com' };
  const spec = { schedules: ['@daily'], workflowSpec: SAMPLE_SPEC };
  await objects.create(CRON_WORKFLOW, { metadata: { ...KEY, labels }, spec });
  const cron = () => objects.get(CRON_WORKFLOW, KEY);
  const start = async () => {
    const running = await startBackfills({ store, history }, { clock, log: silentLog, sweepMs: 0 });
    onTestFinished(running.stop);
    await clock.advance();
    return running;
  };
  async function change(edit) {
    const stored = await cron();
    const metadata = withBackfills(stored.metadata, edit(backfillsOf(stored.metadata), stored.metadata.uid));
    await objects.update(CRON_WORKFLOW, { ...stored, metadata });
    await clock.advance();
  }
  const ask = (first, last, more) =>
    change((earlier, cronUid) => [
      ...earlier,
      {
        id: `b${earlier.length}`,
        cronUid,
        from: '',
        to: '',
        parallel: 1,
        requestedBy: 'ada',
        requestedMs: 0,
        labels: { [LABEL.creator]: 'ada' },
        schedules: ['@daily'],
        timeZone: 'UTC',
        open: [],
        total: last - first + 1,
        throughMs: dayMs(first) - 1,
        lastMs: dayMs(last),
        counts: { succeeded: 0, failed: 0, deleted: 0, ranBefore: 0 },
        ...more,
      },
    ]);
  async function end(day, phase = 'Succeeded') {
    const run = await endRun(runs, await runs.get(runKey(day)), phase);
    await clock.advance();
    return run;
  }
  const backfill = async (index = 0) => backfillsOf((await cron()).metadata)[index];
  return { clock, store, created, cron, start, change, ask, end, backfill, running: await start() };
}

test('slots run oldest first, no more at once than the limit, and are counted', async () => {
  const { ask, end, created, backfill, store } = await world();
  await ask(1, 4, { parallel: 2 });
  expect(created).toEqual([1, 2]);
  await end(2, 'Failed');
  expect(created).toEqual([1, 2, 3]);
  await store.runs.delete(runKey(3));
  await end(1);
  await end(4);
  expect(created).toEqual([1, 2, 3, 4]);
  expect(await backfill()).toMatchObject({ open: [], counts: { succeeded: 2, failed: 1, deleted: 1, ranBefore: 0 } });
  expect((await store.runs.get(runKey(1))).metadata.labels).toEqual({
    [LABEL.cronWorkflow]: 'nightly',
    [LABEL.creator]: 'ada',
    'headway.dev/backfill': 'b0',
  });
});

test('a second backfill waits its turn, and leaves alone what the first ran', async () => {
  const { ask, end, created, backfill } = await world();
  await ask(1, 2);
  await ask(2, 3, { parallel: 5 });
  await end(1);
  expect(created).toEqual([1, 2]);
  await end(2);
  expect([created, (await backfill(1)).counts.ranBefore]).toEqual([[1, 2, 3], 1]);
});

test('an edit of the schedule does not change which slots run', async () => {
  const { ask, end, created, cron, store } = await world();
  await ask(1, 2);
  const stored = await cron();
  await store.objects.update(CRON_WORKFLOW, { ...stored, spec: { ...stored.spec, schedules: ['@hourly'] } });
  await end(1);
  expect(created).toEqual([1, 2]);
});

test('a cancelled one starts no more, and still counts what was under way', async () => {
  const { ask, change, end, created, backfill } = await world();
  await ask(1, 3);
  await change(([only]) => [{ ...only, halt: { kind: 'cancelled', reason: '' } }]);
  await end(1);
  expect([created, isOver(await backfill()), (await backfill()).counts.succeeded]).toEqual([[1], true, 1]);
});

test('a refused Workflow ends it, with the reason', async () => {
  const { ask, store, backfill } = await world();
  store.runs.create = () => Promise.reject(new HeadwayError('Forbidden', 'exceeded quota'));
  await ask(1, 3, { parallel: 2 });
  expect(await backfill()).toMatchObject({ open: [], halt: { reason: 'A Workflow was refused: exceeded quota' } });
});

test.each([
  ['came along in a copied manifest', { cronUid: 'another' }],
  ['is malformed', { parallel: 'many' }],
  ['names a schedule that cannot be read', { schedules: ['never'] }],
])('one that %s starts nothing', async (_, fields) => {
  const { ask, created, backfill } = await world();
  await ask(1, 3, fields);
  const left = await backfill();
  expect([created, !left || isOver(left)]).toEqual([[], true]);
});

describe('a slot runs at most once', () => {
  test('when its run is live or only in the history, even while the history is away', async () => {
    const { ask, end, created, backfill, store, cron, clock } = await world();
    for (const day of [1, 2]) await store.runs.create(workflowForSlot(await cron(), dayMs(day)));
    await store.runs.delete((await end(1, 'Failed')).metadata);
    const list = store.history.list.bind(store.history);
    store.history.list = () => Promise.reject(new HeadwayError('Unavailable', 'the database is away'));
    await ask(1, 3);
    expect(created).toEqual([1, 2]);
    store.history.list = list;
    await clock.advance(1000);
    expect([created, (await backfill()).counts.ranBefore]).toEqual([[1, 2, 3], 2]);
  });

  const faults = [1, 2, 3].flatMap((write) => ['before', 'after'].map((moment) => [moment, write]));

  test.each(faults)("when the controller dies %s write %i of a slot's three", async (moment, fatalWrite) => {
    const { store, ask, start, running, end, created, backfill } = await world();
    await running.stop();
    await ask(1, 2);
    let writesLeft = fatalWrite;
    const failing =
      (write) =>
      async (...input) => {
        if (--writesLeft > 0 || (writesLeft === 0 && moment === 'after')) {
          const written = await write(...input);
          if (writesLeft > 0) return written;
        }
        throw new HeadwayError('Unavailable', 'the controller has died');
      };
    store.objects.update = failing(store.objects.update.bind(store.objects));
    store.runs.create = failing(store.runs.create.bind(store.runs));
    await (await start()).stop();
    expect(writesLeft).toBeLessThanOrEqual(0);
    const early = created.length > 0;
    if (early) await store.runs.delete((await end(1)).metadata);
    writesLeft = Infinity;
    await start();
    if (!early) await end(1);
    await end(2);
    expect([created, (await backfill()).counts]).toMatchObject([[1, 2], { succeeded: 2, ranBefore: 0 }]);
  });

  test('with two controllers at work', async () => {
    const { start, ask, end, created, clock, backfill } = await world();
    await start();
    await ask(1, 3, { parallel: 2 });
    for (const day of [1, 2, 3]) {
      await clock.advance(1000);
      await end(day);
    }
    expect([created, (await backfill()).counts.succeeded]).toEqual([[1, 2, 3], 3]);
  });
});
