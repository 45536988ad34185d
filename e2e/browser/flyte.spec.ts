import { tsImport } from 'tsx/esm/api';
import { expectAccessible } from '@/testing/browser/accessibility';
import { expect, test } from '@/testing/browser/fixtures';
import { processesNaming } from '@/testing/browser/processes';

test('a Flyte run is a live tree, with logs of each try, a signal and an abort', async ({
  page,
  ownServer,
  unique,
}) => {
  // Flyte's bindings are published as TypeScript, which Playwright does not compile inside node_modules.
  const { conditionSpec, sampleAction, shellSpec } = await tsImport('../../testing/flyte.ts', import.meta.url);
  const server = await ownServer({ config: { flyte: { enabled: true } } });
  const child = (name, spec) => sampleAction('default', name, { ...spec, parentActionName: 'a0' });
  const actions = [
    sampleAction('default', 'a0', {
      ...shellSpec(`echo "I am $ACTION_NAME"; sleep 600; : ${unique}`),
      shortName: 'driver',
    }),
    child('flaky', shellSpec('echo "try $FLYTE_ATTEMPT_NUMBER"; test "$FLYTE_ATTEMPT_NUMBER" = 1', 1)),
    child('ask', conditionSpec({ prompt: 'Publish the forecast?' })),
    child('worker', shellSpec(`sleep 600; : ${unique}`)),
    child('heavy', { ...shellSpec('true'), taskType: 'spark' }),
  ];
  await page.goto(`${server.url}/workflows`);
  await page.getByRole('link', { name: 'Flyte' }).click();
  await expect(page.getByText('No Flyte runs')).toBeVisible();
  const applied = await server.cli(
    ['apply', '-f', '-'],
    actions.map((action) => JSON.stringify(action)).join('\n---\n'),
  );
  expect(applied).toMatchObject({ code: 0 });
  await expect(page.getByRole('row', { name: /ask: Waiting for a signal/ })).toBeVisible();
  await expectAccessible(page);

  await page.getByRole('link', { name: 'run', exact: true }).click();
  const row = (name: RegExp) => page.getByRole('list', { name: 'Actions' }).getByRole('button', { name });
  await expect(page.getByRole('log')).toContainText('I am a0');
  await expect(row(/heavy no plugin for the task type "spark"/)).toBeVisible();
  await row(/Succeeded flaky/).click();
  await expect(page.getByRole('log')).toContainText('try 1');
  await page.getByRole('combobox', { name: 'Whose log to show' }).selectOption('0');
  await expect(page.getByRole('log')).toContainText('try 0');

  await row(/Suspended ask/).click();
  await expect(page.getByLabel('Publish the forecast?')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Send signal' }).click();
  await expect(row(/Succeeded ask/)).toBeVisible();
  await expect(page.getByText('Value: true')).toBeVisible();

  // The workflow controller's clean-up at start must leave the step alone.
  await server.restart('SIGKILL');
  await page.reload();
  await row(/Running driver/).click();
  expect(await processesNaming(unique)).not.toEqual([]);
  await page.getByRole('button', { name: 'Abort' }).click();
  await expect(page.getByRole('dialog')).toContainText('This also aborts 1 open action below it: worker');
  await page.getByRole('dialog').getByRole('button', { name: 'Abort' }).click();
  await expect(row(/driver/)).toBeHidden();
  await expect.poll(() => processesNaming(unique)).toEqual([]);
  await page.getByRole('link', { name: 'Flyte runs' }).click();
  await expect(page.getByRole('row', { name: /Stopped.*a0 was aborted or removed/ })).toBeVisible();
});
