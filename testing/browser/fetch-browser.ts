import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chromium, type FullConfig } from '@playwright/test';

/** Downloads Playwright's own Chromium, once, on a machine that has none on PATH. */
export default function fetchBrowser({ projects }: FullConfig): void {
  if (projects[0]?.use.launchOptions?.executablePath || existsSync(chromium.executablePath())) return;
  execFileSync('npx', ['playwright', 'install', 'chromium'], { stdio: 'inherit' });
}
