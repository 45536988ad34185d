import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as withoutSession } from '@playwright/test';
import { expect, test } from '@/testing/browser/fixtures';
import { script } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

test('with no container engine an example runs at once, and another workflow after one click', async ({
  page,
  ownServer,
  submitPage,
  runPage,
}) => {
  const bin = mkdtempSync(join(tmpdir(), 'headway-bin-'));
  for (const name of ['sh', 'env', 'sleep', 'seq', 'echo', 'cat']) symlinkSync(`/bin/${name}`, join(bin, name));
  const server = await ownServer({ env: { HEADWAY_RUNTIME: 'auto', PATH: bin } });
  await page.goto(`${server.url}/workflows`);
  await page.getByRole('button', { name: 'Run Pipeline with live progress' }).click();
  await expect(runPage.graph.getByRole('progressbar').first()).toBeVisible();
  await expect(runPage.explanation).toContainText('Running');

  await page.goto(`${server.url}/submit`);
  await submitPage.paste(JSON.stringify(script('imaged', 'echo ran')));
  await submitPage.submitButton.click();
  await expect(runPage.explanation).toContainText('no container engine works here');
  expect((await server.api.get('imaged')).status?.message).toContain('--runtime process');
  await runPage.explanation.getByRole('button', { name: 'Run steps as plain processes' }).click();
  await expect(runPage.status).toContainText('Succeeded');

  await server.restart();
  await page.goto(`${server.url}/settings`);
  await expect(page.getByRole('region', { name: 'Data folder' })).toContainText('No limit is set');
  await page.getByRole('button', { name: 'Withdraw this choice' }).click();
  await expect(page.getByRole('region', { name: 'Runtime' })).toContainText('Not chosen yet');
  await server.api.submit(script('later', 'echo ran'));
  await server.api.waitFor('later', ({ status }) => status?.message?.includes('choice of runtime'));
  rmSync(bin, { recursive: true });
});

withoutSession(
  'a long token signs in, links to files work, and a browser that lost its key is asked again',
  async ({ page }) => {
    withoutSession.skip(process.env.HEADWAY_SERVER !== undefined, 'it needs a server of its own');
    const token = 'long'.repeat(1500);
    const server = await startServer({ env: { HEADWAY_TOKEN: token } });
    try {
      await page.goto(`${server.url}/settings`);
      await page.getByLabel('Token').fill(token);
      await page.getByRole('button', { name: 'Sign in' }).click();
      await expect(page.getByRole('region', { name: 'Data folder' })).toContainText(server.dataDir);
      expect(page.url()).toBe(`${server.url}/settings`);

      await page.goto(`${server.url}/api/v1/userinfo`);
      await expect(page.locator('body')).toContainText('admin');

      await page.goto(`${server.url}/locks`);
      await page.evaluate(() => localStorage.clear());
      await page.reload();
      await expect(page.getByRole('heading', { name: 'Sign in to Headway' })).toBeVisible();
    } finally {
      await server.stop();
    }
  },
);
