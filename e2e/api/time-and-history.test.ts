import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ledgerOf } from '@/lib/cron/ledger';
import { headway } from '@/testing/product/cli';
import { manifest, shell, specOf } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';
import { until } from '@/testing/product/until';

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

const cronNamed = (name) => server.api.call('GET', `/api/v1/cron-workflows/default/${name}`);
const isGone = async (path) => (await server.api.fetch(path)).status === 404;

function stepFilesHolding(word) {
  const entries = readdirSync(join(server.dataDir, 'steps'), { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return paths.filter((path) => readFileSync(path).includes(word));
}

test('a run that its TTL deleted keeps its log across a restart, until it is deleted from the history', async () => {
  const { api } = server;
  const spec = { ...specOf(shell('main', 'echo remembered')), ttlStrategy: { secondsAfterCompletion: 0 } };
  const { metadata } = await api.submit(manifest('Workflow', { name: 'brief' }, spec));
  await until('the object to go', () => isGone(api.workflows('brief')));
  await server.restart();
  const archived = `/api/v1/archived-workflows/${metadata.uid}`;
  expect((await api.call('GET', archived)).status.phase).toBe('Succeeded');
  const log = await api.call('GET', '/api/headway/runs/default/brief/logs?nodeId=brief');
  expect(log.lines).toMatchObject([{ text: 'remembered' }]);
  expect(stepFilesHolding('remembered')).not.toEqual([]);
  await api.call('DELETE', archived);
  expect([await isGone(archived), stepFilesHolding('remembered')]).toEqual([true, []]);
});

test('a schedule runs until its stop strategy ends it, and its runs are measured', async () => {
  const metrics = { prometheus: [{ name: 'ticks', help: 'Ticks.', counter: { value: '1' } }] };
  const spec = {
    schedules: ['@every 1s'],
    concurrencyPolicy: 'Forbid',
    stopStrategy: { expression: 'cronworkflow.succeeded >= 2' },
    workflowSpec: { ...specOf(shell('main', 'true')), metrics },
  };
  await server.api.apply(manifest('CronWorkflow', { name: 'tick' }, spec));
  await until('it to stop', async () => (await cronNamed('tick')).status?.phase === 'Stopped');
  expect((await cronNamed('tick')).status).toMatchObject({ succeeded: 2, failed: 0 });
  const page = await (await server.api.fetch('/metrics')).text();
  expect(page).toContain('\nargo_workflows_ticks 2\n');
  expect(page).toContain('\nheadway_queue_depth{loop="cron"} ');
  expect((await fetch(`${server.url}/metrics`)).status).toBe(401);
});

test('a slot that was skipped can be run by hand, once', async () => {
  const { api } = server;
  const spec = { schedules: ['@every 1s'], when: 'false', workflowSpec: specOf(shell('main', 'true')) };
  await api.apply(manifest('CronWorkflow', { name: 'picky' }, spec));
  const { firstMs } = await until('a skipped slot', async () => ledgerOf(await cronNamed('picky'))?.passed[0]);
  const runSlot = (slotMs) => api.call('POST', '/api/headway/cron-workflows/default/picky/run-slot', { slotMs });
  const { name } = await runSlot(firstMs);
  expect([name, (await api.waitFor(name)).status.phase]).toEqual([`picky-${firstMs / 1000}`, 'Succeeded']);
  await expect(runSlot(firstMs)).rejects.toThrow(/has already run/);
  await expect(runSlot(firstMs - 1)).rejects.toThrow(/has no slot at/);
  await expect(runSlot(firstMs + 3_600_000)).rejects.toThrow(/still to come/);
});

test('a second server on the same data folder ends with one line, and the first goes on', async () => {
  const { code, stderr } = await headway(['serve', '--port', '0', '--data-dir', server.dataDir]);
  expect([code, stderr.trim().split('\n')]).toEqual([
    1,
    [expect.stringContaining('another Headway is using the data folder')],
  ]);
  expect((await server.api.fetch('/readyz')).status).toBe(200);
});
