import { expect, test } from 'vitest';
import { ledgerOf } from '@/lib/cron/ledger';
import { Installation } from '@/testing/cluster/replicas';
import { manifest, shell, specOf } from '@/testing/product/manifests';
import { until } from '@/testing/product/until';

/** It needs no pod. */
const BRIEF = specOf({ name: 'main', suspend: { duration: '1' } });

test('runs that a schedule starts, and that its limit, a TTL or kubectl deletes, stay in the history', async () => {
  const installation = await Installation.forTest();
  const { own } = await installation.start();
  const cron = async () => JSON.parse(await installation.kubectl(['get', 'cronworkflow', 'tick', '-o', 'json']));
  const schedule = {
    schedules: ['@every 1s'],
    concurrencyPolicy: 'Forbid',
    successfulJobsHistoryLimit: 0,
    stopStrategy: { expression: 'cronworkflow.succeeded >= 2' },
    workflowSpec: specOf({ name: 'main', suspend: { duration: '2' } }),
  };
  await installation.kubectl(['apply', '-f', '-'], manifest('CronWorkflow', { name: 'tick' }, schedule));
  await own.submit(manifest('Workflow', { name: 'expiring' }, { ...BRIEF, ttlStrategy: { secondsAfterSuccess: 0 } }));
  await own.submit(manifest('Workflow', { name: 'deleted' }, BRIEF));
  await own.waitFor('deleted');
  await installation.kubectl(['delete', 'workflow', 'deleted']);
  await until(
    'no object to be left',
    async () =>
      (await cron()).status?.phase === 'Stopped' && !(await installation.kubectl(['get', 'workflows', '-o', 'name'])),
  );

  expect((await cron()).status).toMatchObject({ succeeded: 2, failed: 0 });
  expect(ledgerOf(await cron()).passed).toContainEqual(expect.objectContaining({ outcome: 'skipped' }));
  const archived = async () => {
    const { items } = await own.call('GET', `/api/v1/archived-workflows?namespace=${installation.namespace}`);
    return items.map(({ metadata, status }) => `${metadata.name.replace(/\d+$/, '')} ${status.phase}`).sort();
  };
  await until('every copy', async () => (await archived()).length >= 4);
  expect(await archived()).toEqual(['deleted Succeeded', 'expiring Succeeded', 'tick- Succeeded', 'tick- Succeeded']);
});

test('a log stays whole when podGC, a TTL or a deletion takes its pod', async () => {
  const installation = await Installation.forTest();
  const { own } = await installation.start();
  const specs = {
    collected: { podGC: { strategy: 'OnPodCompletion', deleteDelayDuration: '0s' } },
    expired: { ttlStrategy: { secondsAfterCompletion: 0 } },
    deleted: {},
  };
  const talking = specOf(shell('main', 'seq 50000; sleep 2'));
  for (const [name, spec] of Object.entries(specs))
    await own.submit(manifest('Workflow', { name }, { ...talking, ...spec }));
  await own.waitFor('deleted');
  await own.delete('deleted');
  await own.waitFor('collected');
  await until('no pod to be left', async () => !(await installation.kubectl(['get', 'pods', '-o', 'name'])));
  const whole = Array.from({ length: 50_000 }, (_, index) => `${index + 1}\n`).join('');
  for (const name of Object.keys(specs)) {
    const log = await own.fetch(
      `/api/headway/runs/${own.namespace}/${name}/logs/download?nodeId=${name}&container=main`,
    );
    expect([name, (await log.text()) === whole]).toEqual([name, true]);
  }
});
