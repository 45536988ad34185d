import { afterAll, beforeAll, expect, test } from 'vitest';
import { headway } from '@/testing/product/cli';
import { manifest, shell, specOf } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';
import { until } from '@/testing/product/until';

const READ_ONLY = 'a-token-that-can-only-read-things';
const DAYS = ['--from', '2025-12-01', '--to', '2025-12-03'];

let server;
beforeAll(async () => {
  server = await startServer({ env: { HEADWAY_READ_ONLY_TOKEN: READ_ONLY } });
});
afterAll(() => server?.stop());

/** Its slots are at nine in Tokyo, which is midnight in UTC. */
function cron(name, template, more = {}) {
  const spec = { schedules: ['0 9 1-7 12 *'], timezone: 'Asia/Tokyo', suspend: true, workflowSpec: specOf(template) };
  return manifest('CronWorkflow', { name }, { ...spec, ...more });
}
const runName = (name, day) => `${name}-${Date.UTC(2025, 11, day) / 1000}`;
const backfills = async (name) =>
  (await server.api.call('GET', `/api/headway/cron-workflows/default/${name}/backfills`)).items;
const started = (name, count) =>
  until(
    `${count} runs to start`,
    async () => (await backfills(name))[0].open.filter((slot) => slot.started).length === count,
  );

test('a range is previewed, run with its scheduled times, and not run again', async () => {
  await server.api.apply(cron('daily', shell('main', 'test {{workflow.scheduledTime}} != 2025-12-02T00:00:00Z')));
  const preview = await server.cli(['backfill', 'daily', ...DAYS, '--dry-run']);
  expect(preview.stdout).toContain(`1 Dec 2025, 09:00 GMT+9  ${runName('daily', 1)}`);
  expect(preview.stdout).toContain('3 slots to run, 1 at a time.');
  expect(await backfills('daily')).toEqual([]);

  const first = await server.cli(['backfill', 'default/daily', ...DAYS, '--parallel', '3', '--wait']);
  expect(first).toMatchObject({ code: 1, stdout: expect.stringContaining('3 of 3 slots: 2 succeeded, 1 failed') });
  const again = await server.cli(['backfill', 'daily', ...DAYS, '-o', 'json']);
  expect(JSON.parse(again.stdout).slots.map(({ phase }) => phase)).toEqual(['Succeeded', 'Failed', 'Succeeded']);
  expect([again.code, (await backfills('daily')).length]).toEqual([0, 1]);
});

test('it outlives a crash and a new manifest, is asked for once, and can be cancelled', async () => {
  const { api } = server;
  const gate = { name: 'main', suspend: {} };
  await api.apply(cron('gated', gate));
  const request = { from: '2025-12-01', to: '2025-12-07', parallel: 2 };
  const ask = () => api.call('POST', '/api/headway/cron-workflows/default/gated/backfills', request);
  expect((await ask()).backfill.id).toBe((await ask()).backfill.id);
  await started('gated', 2);
  await api.apply(cron('gated', gate, { concurrencyPolicy: 'Forbid' }));
  await server.restart('SIGKILL');
  await api.waitFor(runName('gated', 1), ({ status }) => status?.nodes);
  await api.act(runName('gated', 1), 'resume');
  await until('the first to be counted', async () => (await backfills('gated'))[0].counts.succeeded === 1);
  await started('gated', 2);
  const { stdout } = await server.cli(['backfill', 'gated', '--cancel']);
  expect(stdout).toContain('Cancelled, 1 of 7 slots: 1 succeeded, 2 under way, 4 not started');
});

test('bad requests and callers without the right are refused in one line', async () => {
  await server.api.apply(cron('guarded', shell('main', 'true')));
  const readOnly = { env: { HEADWAY_SERVER: server.url, HEADWAY_TOKEN: READ_ONLY } };
  const exits = await Promise.all([
    server.cli(['backfill', 'absent', ...DAYS]),
    server.cli(['backfill', 'guarded', '--from', '2025-12-01']),
    server.cli(['backfill', 'guarded', ...DAYS, '--parallel', 'many']),
    headway(['backfill', 'guarded', ...DAYS], readOnly),
  ]);
  expect(exits.map(({ code, stderr }) => `${code} ${stderr}`)).toEqual([
    '1 headway: cronworkflows.argoproj.io "absent" not found\n',
    '1 headway: give the range with both --from and --to\n',
    '1 headway: parallel: use a whole number from 1 to 50\n',
    expect.stringMatching(/^1 headway: .* may not create workflows .*read-only\n$/),
  ]);
  expect(await backfills('guarded')).toEqual([]);
});
