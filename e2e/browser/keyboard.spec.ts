// Using the dashboard by keyboard alone.
import { expect, test } from '@/testing/browser/fixtures';
import { runOf } from '@/testing/browser/run-page';
import { waiting } from '@/testing/product/manifests';

const focusIsInMain = (page) =>
  expect.poll(() => page.evaluate(() => Boolean(document.activeElement.closest('main')))).toBe(true);

test('the focus stays in the page when an approval is given, which is named as one', async ({
  page,
  api,
  runPage,
  unique,
}) => {
  await runPage.open(await api.submit(waiting(unique)));
  await page.getByRole('button', { name: 'Review' }).press('Enter');
  await runPage.panel.getByRole('button', { name: 'Approve' }).press('Enter');
  await expect(runPage.status).toHaveText('Succeeded');
  await expect(page.getByText(/^A step was approved by /)).toBeVisible();
  await focusIsInMain(page);
});

test('and when Terminate goes with the run that it ended', async ({ page, api, runPage, unique }) => {
  await runPage.open(await api.submit(waiting(unique)));
  await page.getByRole('button', { name: 'Terminate' }).press('Enter');
  await runPage.dialog.getByRole('button', { name: 'Terminate' }).press('Enter');
  await expect(runPage.status).toHaveText('Terminated');
  await expect(runPage.dialog).toBeHidden();
  await focusIsInMain(page);
});

test('the palette leads to every section and to the settings, and `a` to the actions on a selection', async ({
  page,
  api,
  unique,
}) => {
  await api.submit(waiting(unique));
  await page.goto(`/workflows?q=name:${unique}`);
  await page.getByRole('row', { name: unique }).getByRole('link').first().focus();
  await page.keyboard.press('x');
  await page.keyboard.press('a');
  await expect(page.locator(':focus')).toHaveAccessibleName(/Terminate/);
  await page.keyboard.press('Control+k');
  for (const name of ['Attention', 'Trends', 'Submit'])
    await expect(page.getByRole('option', { name, exact: true })).toBeVisible();
  await page.keyboard.type('settings');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/\/settings$/);
});

test("the run's panel leaves the whole graph in sight", async ({ page, api, runPage }) => {
  const steps = ['a', 'b', 'c', 'last'].map((name) => [{ name, template: 'rest' }]);
  await runPage.open(
    await api.submit(
      runOf('wide', [
        { name: 'main', steps },
        { name: 'rest', suspend: { duration: '0' } },
      ]),
    ),
  );
  await expect(runPage.status).toHaveText('Succeeded');
  await page.getByRole('button', { name: 'Run details' }).press('Enter');
  const overlap = async () => {
    const [card, panel] = [
      await page.locator('fieldset[aria-label=last]').boundingBox(),
      await page.locator('main aside').boundingBox(),
    ];
    return card.x + card.width - panel.x;
  };
  await expect.poll(overlap).toBeLessThan(0);
});
