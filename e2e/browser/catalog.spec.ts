import { expectAccessible } from '@/testing/browser/accessibility';
import { expect, test } from '@/testing/browser/fixtures';
import { APPROVAL, manifest, shell, specOf } from '@/testing/browser/manifests';

test('a template is created, run from a prefilled link, shown to be flaky, edited and deleted', async ({
  page,
  api,
  unique,
  submitPage,
}) => {
  const spec = {
    entrypoint: 'main',
    arguments: { parameters: [{ name: 'size', value: 's', enum: ['s', 'xl'], description: 'How much to fetch' }] },
    templates: [
      { name: 'main', steps: [[{ name: 'fetch', template: 'fetch' }], [{ name: 'store', template: 'store' }]] },
      { ...shell('fetch', 'test {{retries}} = 1'), retryStrategy: { limit: 1 } },
      shell('store', 'true'),
    ],
  };
  const path = `/workflow-templates/${api.namespace}/${unique}`;
  await page.goto(`/submit?new=template&namespace=${api.namespace}`);
  await submitPage.paste(JSON.stringify(manifest('WorkflowTemplate', unique, spec)));
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page).toHaveURL(path);

  await page.goto(`/workflow-templates?q=${unique}`);
  await expect(page.getByRole('row', { name: unique })).toContainText('No runs');

  await page.goto(`${path}?sidePanel=submit&parameters[size]=xl`);
  await expect(page.getByRole('combobox', { name: 'size' })).toHaveValue('xl');
  await expect(page.getByText('How much to fetch')).toBeVisible();
  await expectAccessible(page);
  await submitPage.submitButton.click();
  const run = await api.waitFor(await submitPage.arrival());
  expect(run.spec.arguments.parameters).toMatchObject([{ name: 'size', value: 'xl' }]);

  await page.goto(`/workflow-templates?q=${unique}`);
  await expect(page.getByRole('row', { name: unique })).toContainText('1 of the last 1 succeeded');
  await expectAccessible(page);
  await page.getByRole('link', { name: unique, exact: true }).click();
  await expect(page.getByRole('row', { name: /^fetch/ })).toContainText('Flaky');
  await expect(page.getByRole('row', { name: /^store/ })).not.toContainText('Flaky');
  await expectAccessible(page);

  await page.getByRole('tab', { name: 'Manifest' }).click();
  await expect(submitPage.editor).toContainText('entrypoint: main');
  await submitPage.paste(JSON.stringify(manifest('WorkflowTemplate', unique, { ...spec, entrypoint: 'store' })));
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(submitPage.editor).toContainText('entrypoint: store');
  expect((await api.call('GET', `/api/v1${path}`)).spec.entrypoint).toBe('store');

  await page.getByRole('button', { name: 'Delete this template' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await expect(page).toHaveURL('/workflow-templates');
  await expect(api.call('GET', `/api/v1${path}`)).rejects.toMatchObject({ status: 404 });
});

test('a slot that was skipped says why, and is run from there', { tag: '@core' }, async ({ page, api, unique }) => {
  await api.apply(
    manifest('CronWorkflow', unique, {
      schedules: ['@every 2s'],
      concurrencyPolicy: 'Forbid',
      workflowSpec: specOf(APPROVAL),
    }),
  );
  await page.goto(`/cron-workflows/${api.namespace}`);
  await page.getByRole('link', { name: unique, exact: true }).click();
  await expect(page.getByRole('region', { name: 'Next firings' }).getByRole('listitem')).toHaveCount(5);
  const history = page.getByRole('region', { name: 'History' }).getByRole('listitem');
  const runs = history.filter({ has: page.getByRole('link'), hasText: 'Needs approval' });
  const skipped = history.filter({ hasText: /slots since/ }).first();
  await expect(skipped).toContainText(new RegExp(`Skipped.*${unique}-\\d+`));

  await page.getByRole('button', { name: 'Suspend' }).click();
  await expect(page.getByRole('button', { name: 'Resume' })).toBeVisible();
  await expectAccessible(page);
  await expect(runs).toHaveCount(1);
  await history
    .filter({ hasText: /Skipped.*slots since.*still/ })
    .getByRole('button', { name: 'Run a slot' })
    .click();
  const slot = await page.getByRole('menuitem').last().innerText();
  await page.getByRole('menuitem').last().click();
  await expect(runs.filter({ hasText: slot })).toHaveCount(1);

  await page.getByRole('button', { name: 'Run now' }).dblclick();
  await expect(runs).toHaveCount(3);
  await page.getByRole('link', { name: 'Schedules' }).first().click();
  await page.waitForURL('**/cron-workflows');
  await expect(page.getByRole('row', { name: unique })).toContainText('Suspended');
  await expectAccessible(page);
});

test('the locks page shows who holds a mutex and who is next', async ({ page, api, unique }) => {
  const spec = { ...specOf(APPROVAL), synchronization: { mutexes: [{ name: unique }] } };
  await page.goto('/locks');
  const lock = page.getByRole('region', { name: unique });
  await api.submit(manifest('Workflow', `${unique}-first`, spec));
  await expect(lock.getByRole('list', { name: 'Holders' })).toContainText('first');
  await api.submit(manifest('Workflow', `${unique}-second`, spec));
  await expect(lock.getByRole('list', { name: 'In line' })).toContainText('second');
  await expectAccessible(page);
  await api.act(`${unique}-first`, 'resume');
  await expect(lock.getByRole('list', { name: 'Holders' })).toContainText('second');
});
