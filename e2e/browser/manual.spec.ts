import { expectAccessible } from '@/testing/browser/accessibility';
import { expect, test } from '@/testing/browser/fixtures';
import { script } from '@/testing/product/manifests';

test('an empty screen leads to its place in the manual, whose links work', { tag: '@core' }, async ({ page }) => {
  await page.goto('/workflows/default/no-such-run');
  const opened = page.context().waitForEvent('page');
  await page.getByRole('link', { name: 'When runs are deleted' }).click();
  const manual = await opened;
  await expect(manual.getByRole('heading', { name: 'Retention' })).toBeInViewport();
  await expectAccessible(manual);

  await manual.getByRole('link', { name: 'Manual', exact: true }).click();
  await manual.getByRole('link', { name: 'Tutorial', exact: true }).first().click();
  await expect(manual.getByRole('heading', { level: 1 })).toHaveText('Tutorial');
  await manual.goto('/docs/no-such-page');
  await expect(manual.getByText('There is no page at this address')).toBeVisible();
});

test('a failed step links to the page on continuing', async ({ api, runPage, page, unique }) => {
  await api.submit(script(unique, 'exit 3'));
  const { id } = Object.values((await api.waitFor(unique)).status?.nodes ?? {})[0] ?? {};
  await page.goto(`/workflows/${api.namespace}/${unique}?nodeId=${id}&panel=summary`);
  await expect(runPage.status).toContainText('Failed');
  await expect(page.getByRole('link', { name: 'How to continue a failed run' })).toHaveAttribute(
    'href',
    /\/docs\/continuing$/,
  );
});
