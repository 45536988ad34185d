import { expect, onTestFinished, test } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { ManualClock } from '@/testing/manual-clock';
import { openTestHistory } from '@/testing/stores/history';
import { nodePatch, SAMPLE_START_MS, startRun } from '@/testing/stores/samples';
import { openTestStore } from '@/testing/stores/sqlite';
import { WorkflowController } from '../workflow/controller';
import { countingFailures } from './counted-store';
import { MetricsRegistry } from './metrics';
import { SeriesTable } from './series';

const KEY = { namespace: 'test', name: 'run' };
const container = { image: 'busybox', command: ['true'] };

/** The real controller and store, with a runner whose reports the test makes. */
async function world(spec) {
  const clock = new ManualClock(SAMPLE_START_MS);
  const store = await openTestStore({ clock });
  const metrics = new MetricsRegistry(store.runs, (await openTestHistory(store)).attention, clock, silentLog);
  const steps = [];
  let listener;
  const nothing = async () => {};
  const runner = {
    start: async (step) => void steps.push(step),
    stop: nothing,
    release: nothing,
    finishRun: nothing,
    unfinishedRuns: async () => [],
    onReport: (hear) => {
      listener = hear;
      return () => {};
    },
  };
  const onPass = (record) => metrics.recordPass(record);
  const controller = new WorkflowController({
    store,
    runner,
    clock,
    log: silentLog,
    settings: { mode: 'local' },
    onPass,
  });
  await metrics.lead(() => controller.depths);
  await controller.start();
  onTestFinished(() => controller.stop());
  await store.runs.create({ metadata: KEY, spec: { entrypoint: 'main', ...spec } });
  await clock.advance();
  const endStep = async (news) => {
    listener({ attempt: steps.at(-1).attempt, exists: true, finishedMs: clock.now(), ...news });
    await clock.advance();
  };
  return { clock, endStep, run: () => store.runs.get(KEY), lines: async () => (await metrics.text()).split('\n') };
}

test("the controller's own figures follow its work", async () => {
  const { lines, endStep } = await world({
    templates: [
      {
        name: 'main',
        steps: [
          [
            { name: 'a', template: 'work' },
            { name: 'b', template: 'ask' },
          ],
        ],
      },
      { name: 'work', container },
      { name: 'ask', suspend: {} },
    ],
  });
  expect(await lines()).toContain('headway_waits{kind="step"} 1');
  await endStep({ phase: 'Succeeded' });
  expect(await lines()).toEqual(
    expect.arrayContaining([
      'headway_waits{kind="step"} 0',
      'headway_waits{kind="person"} 1',
      'headway_queue_depth{loop="workflows"} 0',
      'headway_sweep_found_total{loop="workflows"} 0',
      expect.stringMatching(/^headway_pass_duration_seconds_count\{loop="workflows"\} [1-9]/),
      'argo_workflows_gauge{phase="Running"} 1',
      'argo_workflows_total_count{phase="Running",namespace="test"} 1',
      'argo_workflows_total_count{phase="Failed",namespace="test"} 0',
      'argo_workflows_is_leader 1',
    ]),
  );
});

test('failed writes, failed passes and what the sweep finds are counted', async () => {
  const store = await openTestStore();
  const metrics = new MetricsRegistry(
    store.runs,
    (await openTestHistory(store)).attention,
    new ManualClock(0),
    silentLog,
  );
  const { runs } = countingFailures(store, (error) => metrics.recordWriteError(error));
  const stale = await startRun(runs, KEY);
  await runs.write(nodePatch(stale, []));
  await expect(runs.write(nodePatch(stale, []))).rejects.toThrow(/has changed/);
  metrics.recordPass({ loop: 'workflows', key: 'a', durationMs: 1, retryState: {} });
  metrics.recordPass({ loop: 'cron', key: 'b', durationMs: 1, foundBySweep: true });
  expect((await metrics.text()).split('\n')).toEqual(
    expect.arrayContaining([
      'headway_write_errors_total{code="Conflict"} 1',
      'headway_pass_failures_total{loop="workflows"} 1',
      'headway_waits{kind="write"} 1',
      'headway_sweep_found_total{loop="cron"} 1',
    ]),
  );
});

test("a workflow's own metrics measure each attempt once, and the workflow at its end", async () => {
  const prometheus = [
    { name: 'tries', help: 'h', labels: [{ key: 'status', value: '{{status}}' }], counter: { value: '1' } },
    { name: 'rows', help: 'h', when: '{{status}} == Succeeded', gauge: { value: '{{outputs.parameters.rows}}' } },
    { name: 'seconds', help: 'h', histogram: { value: '{{duration}}', buckets: [5, 1] } },
  ];
  const outputs = { parameters: [{ name: 'rows', valueFrom: { path: '/tmp/rows' } }] };
  const age = { name: 'age', help: 'h', labels: [{ key: 'of', value: '"{{workflow.name}}"' }] };
  const { clock, endStep, lines, run } = await world({
    metrics: { prometheus: [{ ...age, gauge: { realtime: true, value: '{{workflow.duration}}' } }] },
    templates: [{ name: 'main', container, outputs, retryStrategy: { limit: 1 }, metrics: { prometheus } }],
  });
  await clock.advance(3000);
  expect(await lines()).toContain('argo_workflows_age{of="\\"run\\""} 3');
  await endStep({ phase: 'Failed' });
  await clock.advance(7000);
  await endStep({ phase: 'Succeeded', outputs: { parameters: [{ name: 'rows', value: '12' }] } });
  await clock.advance(9000);
  expect((await run()).status.conditions).toBeUndefined();
  expect(await lines()).toEqual(
    expect.arrayContaining([
      'argo_workflows_age{of="\\"run\\""} 10',
      '# TYPE argo_workflows_tries counter',
      'argo_workflows_tries{status="Failed"} 1',
      'argo_workflows_tries{status="Succeeded"} 1',
      'argo_workflows_rows 12',
      'argo_workflows_seconds_bucket{le="1"} 0',
      'argo_workflows_seconds_bucket{le="5"} 1',
      'argo_workflows_seconds_bucket{le="+Inf"} 2',
      'argo_workflows_seconds_sum 10',
    ]),
  );
});

test('a faulty metric becomes a condition, and spares the run and the other metrics', async () => {
  const prometheus = [
    { name: 'broken', help: 'h', gauge: { value: '{{status}}' } },
    { name: 'sound', help: 'h', counter: { value: '2' } },
  ];
  const { endStep, lines, run } = await world({ templates: [{ name: 'main', container, metrics: { prometheus } }] });
  await endStep({ phase: 'Succeeded' });
  const conditions = [{ type: 'MetricsError', message: "metric 'broken': 'Succeeded' is not a number" }];
  expect((await run()).status).toMatchObject({ phase: 'Succeeded', conditions });
  expect(await lines()).toContain('argo_workflows_sound 2');
});

test('a label that would make Prometheus refuse the page is not served', async () => {
  const prometheus = [{ name: 'odd', help: 'h', labels: [{ key: '__name__', value: 'x' }], counter: { value: '1' } }];
  const { endStep, lines, run } = await world({ templates: [{ name: 'main', container, metrics: { prometheus } }] });
  await endStep({ phase: 'Succeeded' });
  expect((await run()).status.conditions).toMatchObject([{ message: expect.stringContaining('begin with "__"') }]);
  expect((await lines()).join()).not.toContain('__name__');
});

test('the series that were touched longest ago make room', () => {
  const table = new SeriesTable();
  const sample = { name: 'runs', help: '', type: 'gauge', value: 1, adds: false, buckets: [] };
  for (let index = 0; index <= 10_000; index++) table.record({ ...sample, labels: [['name', `run-${index}`]] });
  expect(table.text()).not.toContain('"run-0"');
  expect(table.text()).toContain('"run-1"');
  expect(() => table.record({ ...sample, type: 'counter', labels: [] })).toThrow(
    'it is already a gauge, not a counter',
  );
});

test("a workflow's metric cannot take the name of one of the controller's", () => {
  const sample = { name: 'is_leader', help: '', type: 'gauge', labels: [], value: 1, adds: false, buckets: [] };
  expect(() => new SeriesTable().record(sample)).toThrow(/the controller's own/);
});
