// Takes the README's pictures from a real run: `npm run screenshots`.
import { readFile } from 'node:fs/promises';
import { chromium } from '@playwright/test';
import { load } from 'js-yaml';
import { RunPage } from '../e2e/browser/support/run-page';
import { startServer } from '../e2e/support/server';
import { LAUNCH_OPTIONS } from '../playwright.config';

const server = await startServer();
const browser = await chromium.launch(LAUNCH_OPTIONS);
try {
  const page = await browser.newPage({
    baseURL: server.url,
    viewport: { width: 1600, height: 800 },
    deviceScaleFactor: 1.5,
    reducedMotion: 'reduce',
  });
  page.setDefaultTimeout(120_000);
  await page.goto(`/?token=${server.token}`);
  const runPage = new RunPage(page);
  await runPage.open(await server.api.submit(load(await readFile('docs/images/nightly.yaml', 'utf8')) as object));
  await runPage.card('train-returns').getByText('left').waitFor();
  await page.getByRole('button', { name: 'Unfold clean-shard' }).click();
  await runPage.select('train-returns');
  await page.keyboard.press('f');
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
