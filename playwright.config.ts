import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { defineConfig } from '@playwright/test';

const BROWSER_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Nothing if there is none on PATH, which leaves Playwright to use its own. */
function chromiumOnPath(): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return BROWSER_NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export const LAUNCH_OPTIONS = {
  executablePath: chromiumOnPath(),
  args: [
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ],
};

export default defineConfig({
  testDir: 'e2e/browser',
  testMatch: '*.spec.ts',
  globalSetup: './testing/browser/fetch-browser.ts',
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: 'list',
  // Limits only catch a hang; no test measures speed.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 60_000,
    screenshot: 'only-on-failure',
    launchOptions: LAUNCH_OPTIONS,
  },
});
