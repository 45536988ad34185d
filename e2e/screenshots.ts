// Takes the README's pictures from a real run: `npm run screenshots`.
import { readFile } from 'node:fs/promises';
import { chromium } from '@playwright/test';
import { load } from 'js-yaml';
import { LAUNCH_OPTIONS } from '@/playwright.config';
import { RunPage } from '@/testing/browser/run-page';
import { startServer } from '@/testing/product/server';

const server = await startServer({ config: { local: { maxRunningSteps: 16 } } });
const browser = await chromium.launch({ ...LAUNCH_OPTIONS, args: [...LAUNCH_OPTIONS.args, '--disable-lcd-text'] });
try {
  const page = await browser.newPage({
    baseURL: server.url,
    viewport: { width: 1440, height: 760 },
    reducedMotion: 'reduce',
  });
  page.setDefaultTimeout(300_000);
  await page.goto(`/?token=${server.token}`);
  const runPage = new RunPage(page);
  await runPage.open(await server.api.submit(load(await readFile('docs/images/nightly.yaml', 'utf8')) as object));
  await runPage.card('train-returns').getByText('left').waitFor();
  await page.getByRole('button', { name: 'Unfold clean-shard' }).click();
  await runPage.select('train-returns');
  await page.getByRole('button', { name: 'Fit the whole graph' }).click();
  await page.mouse.move(0, 0);
  await runPage.log.getByText('checkpoint-20').waitFor();
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `docs/images/run-${colorScheme}.png` });
  }
} finally {
  await browser.close();
  await server.stop();
}
