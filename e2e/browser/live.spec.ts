import { expect, test } from '@/testing/browser/fixtures';
import { APPROVAL, workflow } from '@/testing/browser/manifests';
import { RunsPage } from '@/testing/browser/runs-page';

test('ten tabs stay live, also once the tab that streams for them is gone', async ({ context, api, unique }) => {
  test.slow();
  for (const name of ['one', 'two']) await api.submit(workflow(`${unique}-${name}`, APPROVAL));
  const tabs = [];
  for (let count = 0; count < 10; count++) {
    const tab = new RunsPage(await context.newPage());
    await tab.open(unique);
    tabs.push(tab);
  }
  await api.act(`${unique}-one`, 'resume');
  for (const tab of tabs) await expect(tab.row(`${unique}-one`)).toContainText('Succeeded');

  // The tab that was shown last leads, and the first has queued longest.
  const [heir, ...others] = tabs;
  await others.pop().page.close();
  await heir.page.goto('about:blank');
  await api.act(`${unique}-two`, 'resume');
  for (const tab of others) await expect(tab.row(`${unique}-two`)).toContainText('Succeeded');
});

test('a browser without Web Locks streams by itself', async ({ page, api, unique, runsPage }) => {
  await page.addInitScript(() => delete Navigator.prototype.locks);
  await runsPage.open(unique);
  await api.submit(workflow(unique, APPROVAL));
  await expect(runsPage.rows).toHaveText([/Needs approval/]);
});

test('the list and a run keep their data through a restart, and come back by themselves', async ({
  page,
  context,
  ownServer,
  runsPage,
}) => {
  const server = await ownServer();
  await server.api.submit(workflow('gate', APPROVAL));
  await runsPage.open('', server.url);
  const runTab = await context.newPage();
  await runTab.goto(`${server.url}/workflows/default/gate`);
  await expect(runTab.locator('header [data-status=suspended]')).toBeVisible();
  await page.getByRole('checkbox', { name: 'Select gate' }).check();

  await server.halt('SIGKILL');
  for (const tab of [page, runTab])
    await expect(tab.getByText(/Reconnecting, last update \d\d:\d\d:\d\d/)).toBeVisible();
  await expect(runsPage.row('gate')).toContainText('Needs approval');
  await expect(runsPage.selectionBar.getByRole('button', { name: 'Terminate' })).toBeDisabled();

  await server.restart();
  await server.api.act('gate', 'resume');
  await expect(runsPage.row('gate')).toContainText('Succeeded');
  await expect(runTab.locator('header [data-status=succeeded]')).toBeVisible();
  await expect(page.getByText('Reconnecting')).toBeHidden();
});
