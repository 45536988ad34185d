import { expectAccessible } from '@/testing/browser/accessibility';
import { expect, test } from '@/testing/browser/fixtures';
import { APPROVAL, shell, workflow } from '@/testing/browser/manifests';

test('an empty dashboard runs an example, and the list shows the configured links and columns', async ({
  page,
  ownServer,
  runsPage,
  submitPage,
}) => {
  const server = await ownServer({
    config: {
      links: [{ name: 'Runbook', scope: 'workflow-list', url: 'https://wiki.example/runs' }],
      columns: [{ name: 'Heading', type: 'annotation', key: 'workflows.argoproj.io/title' }],
    },
  });
  await page.goto(server.url);
  await expect(page.getByRole('list', { name: 'Examples' }).getByRole('listitem')).toHaveCount(5);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Run Release that needs approval' }).click();
  const name = await submitPage.arrival();

  await runsPage.open('', server.url);
  await expect(runsPage.row(name)).toContainText('approve: Needs approval');
  await expect(
    runsPage.row(name).getByRole('cell', { name: 'Release that needs approval', exact: true }),
  ).toBeVisible();
  await expect(page.getByRole('link', { name: 'Runbook' })).toHaveAttribute('href', 'https://wiki.example/runs');
});

test('the list, its overlays, the editor and a missing page are accessible, and fit a phone', async ({
  page,
  api,
  unique,
  runsPage,
  submitPage,
}) => {
  await api.submit(workflow(`${unique}-${'long-'.repeat(9)}name`, APPROVAL, { region: 'eu' }));
  await api.submit(workflow(`${unique}-failed`, shell('main', 'exit 1')));
  await api.waitFor(`${unique}-failed`);
  await runsPage.open(unique);
  await page.getByRole('checkbox', { name: `Select ${unique}-failed` }).check();
  await expectAccessible(page);
  for (const key of ['?', 'ControlOrMeta+k']) {
    await page.keyboard.press(key);
    await page.getByRole('dialog').waitFor();
    await expectAccessible(page);
    await page.keyboard.press('Escape');
  }
  await page.setViewportSize({ width: 375, height: 700 });
  await expect(runsPage.rows.first().getByRole('cell').last()).toBeInViewport({ ratio: 1 });

  await submitPage.open(api.namespace);
  await submitPage.paste('kind: [');
  await expect(submitPage.problems).toContainText('Line');
  await expect(submitPage.submitButton).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await page.goto('/no/such/page');
  await expect(page.getByText('There is no page at this address')).toBeVisible();
  await expectAccessible(page);
});

test('a chosen theme is in the first bytes of the next page', async ({ page, runsPage }) => {
  await runsPage.open('');
  await page.getByRole('button', { name: 'Preferences' }).click();
  await page.getByRole('menuitem', { name: 'Dark theme' }).click();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(14, 16, 20)');
  expect(await (await page.reload()).text()).toMatch(/<html[^>]* data-theme="dark"/);
});
