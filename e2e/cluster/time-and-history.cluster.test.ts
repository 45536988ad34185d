import { expect, test } from 'vitest';
import { ledgerOf } from '@/lib/cron/ledger';
import { manifest, specOf } from '../support/manifests';
import { until } from '../support/until';
import { Installation } from './support/replicas';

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
