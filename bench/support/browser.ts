import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type Locator, type Page } from '@playwright/test';
import type { TestServer } from '@/testing/product/server';
import { LAUNCH_OPTIONS } from '../../playwright.config';

export const PATIENCE_MS = 20 * 60_000;

/** In a new browser, which has signed in and has loaded nothing of the dashboard. */
export async function withPage<T>({ url, token }: TestServer, work: (page: Page) => Promise<T>): Promise<T> {
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(`${url}/?token=${token}`);
    await page.goto('about:blank');
    await (await page.context().newCDPSession(page)).send('Network.clearBrowserCache');
    return await work(page);
  } finally {
    await browser.close();
  }
}

/** From the start of navigation until `shown` is on the screen. */
export async function openingMs(page: Page, url: string, shown: Locator): Promise<number> {
  await page.goto('about:blank');
  await page.goto(url, { waitUntil: 'commit' });
  // Playwright's own waiting backs off to half a second between looks.
  while (!(await shown.isVisible())) await sleep(25);
  return page.evaluate(() => performance.now());
}

/** For a step that reports the time as its progress: the age of each report as it was drawn, until `until` resolves. */
export async function progressAgesMs(page: Page, step: string, until: () => Promise<unknown>): Promise<number[]> {
  const bar = page.getByRole('progressbar', { name: `Progress of ${step}` }).and(page.locator('[aria-valuetext*="/"]'));
  const agesMs = await bar.evaluateHandle((element) => {
    const ages: number[] = [];
    new MutationObserver(() => {
      const reportedMs = Number.parseInt(element.getAttribute('aria-valuetext')?.replaceAll(',', '') ?? '', 10);
      requestAnimationFrame(() => ages.push(Date.now() - reportedMs));
    }).observe(element, { attributeFilter: ['aria-valuetext'] });
    return ages;
  });
  await until();
  return agesMs.jsonValue();
}
