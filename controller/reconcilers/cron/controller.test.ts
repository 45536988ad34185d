import { describe, expect, onTestFinished, test } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { ledgerOf } from '@/lib/cron/ledger';
import { workflowForSlot } from '@/lib/cron/workflow';
import { HeadwayError } from '@/lib/model/errors';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import { ManualClock } from '@/testing/manual-clock';
import { endRun, SAMPLE_SPEC } from '@/testing/stores/samples';
import { openTestStore } from '@/testing/stores/sqlite';
import { startCron } from './controller';

const NOON_MS = Date.UTC(2030, 0, 1, 12);
const MINUTE_MS = 60_000;
const KEY = { namespace: 'test', name: 'tick' };
const slotKey = (minute) => ({ ...KEY, name: `tick-${(NOON_MS + minute * MINUTE_MS) / 1000}` });

/** An every-minute CronWorkflow, made at ten seconds past noon. Slots are named by their minute. */
async function world(spec = {}, parts = {}) {
  const clock = new ManualClock(NOON_MS + 10_000);
  const store = await openTestStore({ clock });
  const created = [];
  store.runs.watch(({ type, run }) => {
    if (type === 'created')
      created.push((Date.parse(run.metadata.annotations[ANNOTATION.scheduledTime]) - NOON_MS) / MINUTE_MS);
  });
  const manifest = {
    metadata: KEY,
    spec: { schedules: ['* * * * *'], workflowSpec: SAMPLE_SPEC, ...spec },
  };
  await store.objects.create(CRON_WORKFLOW, manifest);
  let running;
  const cron = () => store.objects.get(CRON_WORKFLOW, KEY);
  const self = {
    clock,
    store,
    created,
    manifest,
    cron,
    start: async () => {
      running = await startCron(
        { store, history: store.history, machineZone: 'UTC', ...parts },
        { clock, log: silentLog, sweepMs: 0 },
      );
      await clock.advance();
    },
    stop: () => running.stop(),
    minutes: (count) => clock.advance(count * MINUTE_MS),
    end: async (minute, phase) => {
      await endRun(store.runs, await store.runs.get(slotKey(minute)), phase, clock.now());
      await clock.advance();
    },
    edit: async (change) => {
      const stored = await cron();
      await store.objects.update(CRON_WORKFLOW, { ...stored, spec: { ...stored.spec, ...change } });
      await clock.advance();
    },
    passed: async () =>
      ledgerOf(await cron()).passed.map(({ outcome, reason, firstMs, lastMs, count }) => [
        ...[firstMs, lastMs].map((ms) => (ms - NOON_MS) / MINUTE_MS),
        count,
        `${outcome}: ${reason}`,
      ]),
  };
  await self.start();
  onTestFinished(self.stop);
  return self;
}

test("each slot starts one run, with Argo's name, labels and owner", async () => {
  const { minutes, created, store, cron } = await world({ workflowMetadata: { labels: { team: 'data' } } });
  await minutes(2);
  expect(created).toEqual([1, 2]);
  expect((await store.runs.get(slotKey(1))).metadata).toMatchObject({
    labels: { team: 'data', [LABEL.cronWorkflow]: 'tick' },
    ownerReferences: [{ kind: 'CronWorkflow', uid: (await cron()).metadata.uid, controller: true }],
  });
  const active = [slotKey(1), slotKey(2)];
  expect((await cron()).status).toMatchObject({ phase: 'Active', lastScheduledTime: '2030-01-01T12:02:00Z', active });
});

test("without a time zone, a schedule is in the controller's", async () => {
  const { minutes, created } = await world({ schedules: ['2 21 * * *'] }, { machineZone: 'Asia/Tokyo' });
  await minutes(3);
  expect(created).toEqual([2]);
});

describe('concurrency', () => {
  test('Forbid skips slots while a run is open, and says which', async () => {
    const { minutes, end, created, passed } = await world({ concurrencyPolicy: 'Forbid' });
    await minutes(3);
    await end(1, 'Succeeded');
    await minutes(1);
    expect(created).toEqual([1, 4]);
    expect(await passed()).toEqual([
      [2, 3, 2, `skipped: ${slotKey(1).name} was still running, and the policy is Forbid`],
    ]);
  });

  test.each(['Forbid', 'Replace'])("%s takes no notice of a backfill's run", async (concurrencyPolicy) => {
    const { minutes, store, created, cron } = await world({ concurrencyPolicy });
    const { metadata, spec } = workflowForSlot(await cron(), NOON_MS - MINUTE_MS);
    await store.runs.create({ metadata: { ...metadata, labels: { ...metadata.labels, [LABEL.backfill]: 'b' } }, spec });
    await minutes(1);
    expect([created, (await store.runs.get(slotKey(-1))).spec.shutdown]).toEqual([[-1, 1], undefined]);
  });

  test('Replace terminates the open run and no other', async () => {
    const { minutes, store } = await world({ concurrencyPolicy: 'Replace' });
    await minutes(2);
    const runs = await Promise.all([1, 2].map((minute) => store.runs.get(slotKey(minute))));
    expect(runs.map(({ spec }) => spec.shutdown)).toEqual(['Terminate', undefined]);
  });
});

describe('missed starts', () => {
  async function afterDowntime(spec, downMs) {
    const self = await world(spec);
    await self.stop();
    self.clock.jump(downMs);
    await self.start();
    return self;
  }

  test('are not made up without a starting deadline', async () => {
    const { created, passed } = await afterDowntime({}, 3 * MINUTE_MS);
    expect([created, await passed()]).toEqual([[], [[1, 3, 3, 'missed: The controller was not running']]]);
  });

  test('are made up within it, the latest only', async () => {
    const { created, passed } = await afterDowntime({ startingDeadlineSeconds: 600 }, 3 * MINUTE_MS);
    expect([created, await passed()]).toEqual([[3], [[1, 2, 2, 'missed: The controller was not running']]]);
  });

  test('of a whole year make one entry', async () => {
    const { passed } = await afterDowntime({ startingDeadlineSeconds: 5 }, 525_600 * MINUTE_MS);
    expect(await passed()).toEqual([[1, 525_600, undefined, 'missed: The controller was not running']]);
  });

  test('a machine that wakes from sleep does not start a stale slot', async () => {
    const { clock, created, passed } = await world({ schedules: ['5 * * * *'] });
    clock.jump(30 * MINUTE_MS);
    await clock.advance();
    expect([created, await passed()]).toEqual([[], [[5, 5, 1, 'missed: The controller came to it too late']]]);
  });

  test('a new schedule owes nothing for the past', async () => {
    const { minutes, edit, created, passed } = await world({ schedules: ['@yearly'], startingDeadlineSeconds: 600 });
    await minutes(5);
    await edit({ schedules: ['* * * * *'] });
    await minutes(1);
    expect([created, await passed()]).toEqual([[6], []]);
  });
});

describe('a slot runs at most once', () => {
  const faults = [1, 2, 3].flatMap((write) => ['before', 'after'].map((moment) => [moment, write]));

  test.each(faults)('when the controller dies %s write %i of the three', async (moment, fatalWrite) => {
    const { store, minutes, stop, start, created, cron } = await world({ startingDeadlineSeconds: 50 });
    let writes = 0;
    let isDown = true;
    for (const [target, method] of [
      [store.objects, 'update'],
      [store.runs, 'create'],
    ]) {
      const write = target[method].bind(target);
      target[method] = async (...input) => {
        if (!isDown || ++writes < fatalWrite) return write(...input);
        if (writes === fatalWrite && moment === 'after') await write(...input);
        throw new HeadwayError('Unavailable', 'the controller has died');
      };
    }
    await minutes(1);
    await stop();
    const early = await store.runs.get(slotKey(1));
    if (early) await store.runs.delete((await endRun(store.runs, early, 'Succeeded')).metadata);
    isDown = false;
    await start();
    expect(created).toEqual([1]);
    expect((await cron()).status).toMatchObject({
      lastScheduledTime: '2030-01-01T12:01:00Z',
      succeeded: early ? 1 : 0,
    });
  });

  test('with two controllers at work', async () => {
    const { store, clock, minutes, created } = await world();
    const second = await startCron({ store, history: store.history, machineZone: 'UTC' }, { clock, log: silentLog });
    await minutes(3);
    await second.stop();
    expect(created).toEqual([1, 2, 3]);
  });

  test('when the clock is set back, and the run is gone', async () => {
    const { clock, store, minutes, stop, start, created } = await world({ startingDeadlineSeconds: 600 });
    await minutes(1);
    await stop();
    await store.runs.delete(slotKey(1));
    clock.jump(-MINUTE_MS);
    await start();
    await minutes(2);
    expect(created).toEqual([1, 2]);
  });

  test('when its manifest is applied again, without our annotation and status', async () => {
    const { store, manifest, minutes, created, passed } = await world({ startingDeadlineSeconds: 600 });
    await minutes(2);
    await store.runs.delete(slotKey(2));
    await store.objects.update(CRON_WORKFLOW, manifest);
    await minutes(1);
    expect([created, await passed()]).toEqual([[1, 2, 3], []]);
  });
});

test("it goes on from where Argo's controller left off", async () => {
  const annotations = { 'cronworkflows.argoproj.io/last-used-schedule': '* * * * *' };
  const { store, clock, manifest, stop, start, created, passed } = await world({ startingDeadlineSeconds: 600 });
  await stop();
  clock.jump(5 * MINUTE_MS);
  const status = { lastScheduledTime: '2030-01-01T12:03:00Z' };
  await store.objects.update(CRON_WORKFLOW, { ...manifest, metadata: { ...KEY, annotations }, status });
  await start();
  expect([created, await passed()]).toEqual([[5], [[4, 4, 1, 'missed: The controller was not running']]]);
});

test('a suspended CronWorkflow starts and writes nothing, and notes the slots when it is resumed', async () => {
  const { minutes, edit, created, passed, store } = await world({ suspend: true });
  const rows = store.rowsWritten();
  await minutes(3);
  expect(store.rowsWritten()).toBe(rows);
  await edit({ suspend: false });
  await minutes(1);
  expect([created, await passed()]).toEqual([[4], [[1, 3, 3, 'skipped: The CronWorkflow was suspended']]]);
});

test('`when` sees the last scheduled time, and the record of skipped slots is bounded', async () => {
  const when =
    '{{= cronworkflow.lastScheduledTime == nil || (now() - cronworkflow.lastScheduledTime).Seconds() > 90 }}';
  const { minutes, created, passed } = await world({ when });
  await minutes(50);
  expect(created.slice(0, 3)).toEqual([1, 3, 5]);
  expect(await passed()).toHaveLength(20);
  expect((await passed()).at(-1)).toEqual([50, 50, 1, 'skipped: Its "when" condition was false']);
});

test('history limits delete the oldest runs, each counted once', async () => {
  const { minutes, end, store, cron } = await world({ successfulJobsHistoryLimit: 2 });
  for (const [index, phase] of ['Succeeded', 'Failed', 'Succeeded', 'Error', 'Succeeded'].entries()) {
    await minutes(1);
    await end(index + 1, phase);
  }
  expect((await store.runs.list({ limit: 9 })).runs).toMatchObject([5, 4, 3].map(slotKey));
  expect((await cron()).status).toMatchObject({ succeeded: 3, failed: 2, active: [] });
});

test('the stop strategy stops it for good', async () => {
  const { minutes, end, created, cron } = await world({ stopStrategy: { expression: 'cronworkflow.failed >= 1' } });
  await minutes(1);
  await end(1, 'Failed');
  await minutes(2);
  expect([created, (await cron()).status.phase]).toEqual([[1], 'Stopped']);
});

test('an invalid spec is a condition until it is mended', async () => {
  const { minutes, edit, created, cron } = await world({ concurrencyPolicy: 'Sometimes' });
  await minutes(1);
  expect((await cron()).status.conditions).toMatchObject([
    { type: 'SpecError', message: expect.stringContaining('Sometimes') },
  ]);
  await edit({ concurrencyPolicy: 'Allow' });
  await minutes(1);
  expect([created, (await cron()).status.conditions]).toEqual([[2], []]);
});

test('a Workflow that the store refuses is a missed slot, a failure and a condition', async () => {
  const { store, minutes, cron, passed } = await world();
  store.runs.create = () => Promise.reject(new HeadwayError('Forbidden', 'exceeded quota'));
  await minutes(1);
  expect((await cron()).status).toMatchObject({ failed: 1, conditions: [{ type: 'SubmissionError' }] });
  expect(await passed()).toEqual([[1, 1, 1, 'missed: Its Workflow was refused: exceeded quota']]);
});

test.each([
  [true, [1]],
  [false, []],
])(
  'a slot that falls in a short gap between two controllers runs once, if the second takes over: %s',
  async (takesOver, slots) => {
    const { stop, start, minutes, created } = await world({}, { takesOver });
    await stop();
    await minutes(1);
    await start();
    await stop();
    await start();
    expect(created).toEqual(slots);
  },
);

test('the slots that Argo ran since we last had the schedule are not missed', async () => {
  const { stop, start, minutes, store, cron, passed } = await world();
  await minutes(1);
  await stop();
  await minutes(5);
  const stored = await cron();
  const lastScheduledTime = new Date(NOON_MS + 6 * MINUTE_MS).toISOString();
  await store.objects.update(CRON_WORKFLOW, { ...stored, status: { ...stored.status, lastScheduledTime } });
  await start();
  expect(await passed()).toEqual([]);
});
