// One install shows two things, since each needs a build of its own. It installs the last commit, not the work tree.
import { request } from 'node:http';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream';
import { chromium } from '@playwright/test';
import { expect, onTestFinished, test } from 'vitest';
import { RunPage } from '@/testing/browser/run-page';
import { Program } from '@/testing/product/cli';
import { script } from '@/testing/product/manifests';
import { scratch } from '@/testing/product/scratch';
import { serve } from '@/testing/server';
import { LAUNCH_OPTIONS } from '../../playwright.config';

const BASE_PATH = '/tools/headway';

/** As a proxy that serves other things too, it passes on only what is under the path. */
function proxyTo(origin, strays) {
  return serve((incoming, response) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith(BASE_PATH)) return strays.push(url) && response.writeHead(404).end();
    const outgoing = request(origin + url, { method, headers }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      pipeline(answer, response, () => {});
    });
    pipeline(incoming, outgoing, () => {});
  });
}

test('installed from a git URL with a base path, it works behind a proxy', { timeout: 1_200_000 }, async () => {
  const cwd = scratch({ 'package.json': {}, 'w.yaml': script('w', 'echo installed') });
  const install = ['install', '--no-audit', '--no-fund', '--prefer-offline', `git+file://${resolve('.')}`];
  const npm = new Program('npm', install, { cwd, env: { HEADWAY_BASE_PATH: BASE_PATH } });
  expect(await npm.exit).toMatchObject({ code: 0 });
  const headway = (...args) => new Program('node_modules/.bin/headway', args, { cwd });
  expect((await headway('run', 'w.yaml').exit).stdout).toContain('│ installed');

  const server = headway('serve', '--port', '0');
  onTestFinished(() => server.child.kill() && server.exit);
  const link = new URL((await server.printed(/Open +(\S+)\n/))[1]);
  const strays = [];
  const proxy = await proxyTo(link.origin, strays);
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  page.on('response', (response) => response.status() >= 400 && strays.push(response.url()));

  await page.goto(proxy + link.pathname + link.search);
  await page.getByRole('listitem').filter({ hasText: 'Flaky step' }).getByRole('button', { name: /^Run/ }).click();
  const runPage = new RunPage(page);
  await runPage.status.getByText('Succeeded').waitFor();
  await page.reload();
  await page.getByRole('tab', { name: 'Logs' }).click();
  await runPage.log.waitFor();
  for (const name of ['Templates', 'Schedules', 'Locks', 'Submit', 'Runs']) {
    await page.getByRole('navigation').getByRole('link', { name, exact: true }).first().click();
    await page.waitForLoadState();
  }
  await page.locator('[data-row-link]').click();
  await runPage.graph.waitFor();
  expect(strays).toEqual([]);
});
