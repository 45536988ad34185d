import { expect, IS_REMOTE, test } from '@/testing/browser/fixtures';
import { APPROVAL, shell, workflow } from '@/testing/browser/manifests';
import { processesNaming } from '@/testing/browser/processes';
import { RunsPage } from '@/testing/browser/runs-page';
import { isOver } from '@/testing/product/client';
import { until } from '@/testing/product/until';

test('a query finds a run, and its URL shows a colleague the same', { tag: '@core' }, async ({
  page,
  context,
  api,
  unique,
  runsPage,
}) => {
  const runs = { 'eu-bad': ['eu', 'exit 3'], 'us-bad': ['us', 'exit 3'], 'eu-good': ['eu', 'true'] };
  for (const [name, [region, script]] of Object.entries(runs)) {
    await api.submit(workflow(`${unique}-${name}`, shell('main', script), { region }));
  }
  await runsPage.open(unique);
  await expect(page.getByRole('button', { name: 'Failed 2' })).toBeVisible();
  await expect(runsPage.rows).toHaveCount(3);

  await page.keyboard.press('/');
  await page.keyboard.press('End');
  await page.keyboard.type(' param.region=eu phase:f');
  await page.keyboard.press('Tab');
  await expect(runsPage.rows).toHaveText([/eu-bad.*Exit code 3/]);

  const colleague = new RunsPage(await context.newPage());
  await colleague.page.goto(page.url());
  await expect(colleague.search).toHaveValue(`${unique} param.region=eu phase:failed `);
  await expect(colleague.rows).toHaveText([/eu-bad/]);

  await colleague.page.goto(`/workflows/${api.namespace}?phase=Succeeded&Prefix=${unique}`);
  await expect(colleague.rows).toHaveText([/eu-good/]);
  await colleague.search.fill('phase:faild');
  await expect(colleague.page.getByText('“faild” is not a phase')).toBeVisible();
});

test('arrivals wait behind a pill while a row is selected, and the rows go on updating', async ({
  page,
  api,
  unique,
  runsPage,
}) => {
  await api.submit(workflow(`${unique}-first`, APPROVAL));
  await runsPage.open(unique);
  await expect(runsPage.rows).toHaveText([/Needs approval/]);
  await page.keyboard.press('j');
  await page.keyboard.press('x');
  await expect(runsPage.selectionBar).toContainText('1 selected');

  // Creation times are whole seconds, and a cluster does not order runs within one.
  await page.waitForTimeout(1000);
  for (const name of ['second', 'third']) await api.submit(workflow(`${unique}-${name}`, APPROVAL));
  await api.act(`${unique}-first`, 'resume');
  await expect(runsPage.rows).toHaveText([/Succeeded.*first/]);
  await page.getByRole('button', { name: '2 new' }).click();
  await expect(runsPage.rows).toHaveCount(3);
});

test('terminating all that match gives an outcome per run and spares the rest', { tag: '@core' }, async ({
  page,
  api,
  unique,
  runsPage,
}) => {
  const sleepers = ['a', 'b'].map((letter) => `${unique}-doomed-${letter}`);
  const waiters = Array.from({ length: 52 }, (_, index) => `${unique}-doomed-${index}`);
  for (const name of sleepers) await api.submit(workflow(name, shell('main', `sleep 600; echo ${name}`)));
  await Promise.all(waiters.map((name) => api.submit(workflow(name, APPROVAL))));
  await api.submit(workflow(`${unique}-doomed-done`, shell('main', 'true')));
  await api.submit(workflow(`${unique}-spared`, APPROVAL));
  await api.waitFor(`${unique}-doomed-done`);
  if (!IS_REMOTE)
    await until('the steps to run', async () => (await processesNaming(unique)).length >= sleepers.length);

  await runsPage.open(`name:${unique}-doomed*`);
  await expect(runsPage.rows).toHaveCount(50);
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(runsPage.rows).toHaveCount(5);
  await page.getByRole('checkbox', { name: 'Select this page' }).check();
  await runsPage.selectionBar.getByRole('button', { name: 'Select all 55 matching' }).click();
  await runsPage.selectionBar.getByRole('button', { name: 'Terminate' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('button', { name: 'Terminate 54 runs' }).click();
  await expect(dialog.getByRole('status')).toHaveText('54 told to terminate, 1 left alone');
  await expect(dialog.getByRole('listitem').filter({ hasText: 'told to terminate' })).toHaveCount(54);
  await dialog.getByRole('button', { name: 'Done' }).click();

  await expect(page.getByRole('button', { name: 'Failed 54' })).toBeVisible();
  expect(await processesNaming(unique)).toEqual([]);
  expect(isOver(await api.get(`${unique}-spared`))).toBe(false);
});

test('the palette finds a run, and a saved view comes back after a reload', async ({ page, api, unique, runsPage }) => {
  await api.submit(workflow(`${unique}-needle`, APPROVAL));
  await runsPage.open(unique);
  await page.getByRole('button', { name: 'Views' }).click();
  await page.getByRole('menuitem', { name: 'Save this view' }).click();
  await page.getByRole('dialog').getByLabel('Name').fill('Mine');
  await page.keyboard.press('Enter');
  await runsPage.open('');
  await page.getByRole('button', { name: 'All runs' }).click();
  await page.getByRole('menuitem', { name: 'Mine' }).click();
  await expect(runsPage.search).toHaveValue(unique);

  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('dialog').getByRole('combobox').fill(`${unique} needle`);
  await expect(page.getByRole('option', { selected: true })).toContainText(`${unique}-needle`);
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(`/workflows/${api.namespace}/${unique}-needle`);
});
