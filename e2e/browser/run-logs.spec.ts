import { text } from 'node:stream/consumers';
import { expect, test } from '@/testing/browser/fixtures';
import { shell } from '@/testing/browser/manifests';
import { runOf } from '@/testing/browser/run-page';

test('a long log opens at its end, is searched whole, and a line of it can be shared', { tag: '@core' }, async ({
  page,
  runPage,
  api,
}) => {
  const talk = shell(
    'talk',
    `seq 9000 | sed 's/^/row /'; printf '\\033[31mneedle\\033[0m <b>7</b>\\n'; seq 9002 30000 | sed 's/^/row /'; sleep 600`,
  );
  const run = await api.submit(runOf('log', [talk]));
  const { name } = run.metadata;
  // A busy containerd drops the last of a burst if the container exits, so the step lives until all has arrived.
  const lastLine = `${api.workflows(name)}/log?logOptions.container=main&logOptions.tailLines=1`;
  await expect.poll(async () => (await api.fetch(lastLine)).text()).toContain('row 30000');
  await api.act(name, 'terminate');
  await api.waitFor(name);
  await runPage.open(run, `sidePanel=logs:${name}:main`);
  await expect(runPage.log.getByText('row 30000')).toBeInViewport();
  expect(await runPage.log.locator('[data-index]').count()).toBeLessThan(200);

  const search = runPage.panel.getByRole('textbox', { name: 'Search the log' });
  await runPage.panel.getByRole('button', { name: 'Regular expression' }).click();
  await search.fill('(');
  await expect(runPage.panel.getByRole('alert')).toContainText('is not a regular expression');
  await search.fill('^needle <.>');
  await expect(runPage.panel).toContainText('1 matching line');
  await runPage.log.getByRole('button', { name: '9001' }).click();
  await expect(runPage.log.getByText('row 9002')).toBeInViewport();

  await expect(page).toHaveURL(/line=9001/);
  await page.reload();
  const shared = runPage.log.locator('[aria-current]');
  await expect(shared).toHaveText('9001needle <b>7</b>');
  await expect(shared).toBeInViewport();
  await expect(shared.getByText('needle')).toHaveClass(/text-failed/);

  await expect(async () => {
    await runPage.log.evaluate((log) => log.scrollBy(0, -600));
    await expect(runPage.log.getByText('row 8700', { exact: true })).toBeAttached({ timeout: 200 });
  }).toPass({ intervals: [0] });
  await runPage.panel.getByRole('button', { name: 'Go to the start' }).click();
  await expect(runPage.log.getByText('row 1', { exact: true })).toBeInViewport();
  await runPage.panel.getByRole('button', { name: 'End', exact: true }).click();
  await expect(runPage.log.getByText('row 30000')).toBeInViewport();

  const download = page.waitForEvent('download');
  await runPage.panel.getByRole('link', { name: 'Download' }).click();
  expect((await text(await (await download).createReadStream())).split('\n')).toHaveLength(30_001);
});

test('a live log is followed until the reader scrolls up', async ({ page, runPage, api }) => {
  const run = await api.submit(
    runOf('live', [shell('talk', 'seq 200; i=200; while :; do i=$((i+1)); echo $i; sleep 0.1; done')]),
  );
  await runPage.open(run, `nodeId=${run.metadata.name}&panel=logs`);
  const total = async () => Number(/(\d+) lines/.exec(await runPage.panel.innerText())?.[1] ?? 0);
  const grown = async () => {
    const before = Math.max(200, await total());
    await expect.poll(total).toBeGreaterThan(before + 3);
  };
  const gapToEnd = () => runPage.log.evaluate((log) => log.scrollHeight - log.scrollTop - log.clientHeight);
  await grown();
  await expect.poll(gapToEnd).toBeLessThan(5);

  await runPage.log.hover();
  await page.mouse.wheel(0, -500);
  const follow = runPage.panel.getByRole('button', { name: 'Follow' });
  await expect(follow).toBeVisible();
  await grown();
  expect(await gapToEnd()).toBeGreaterThan(100);

  await follow.click();
  await grown();
  await expect.poll(gapToEnd).toBeLessThan(5);
  await api.act(run.metadata.name, 'terminate');
});

test('the logs of all steps are merged as they come, each line under its step’s name', async ({ runPage, api }) => {
  const steps = [
    [{ name: 'early', template: 'hello' }],
    [{ name: 'gate', template: 'gate' }],
    [{ name: 'late', template: 'bye' }],
  ];
  const templates = [
    { name: 'main', steps },
    shell('hello', 'echo hello'),
    { name: 'gate', suspend: {} },
    shell('bye', 'echo bye'),
  ];
  const run = await api.submit(runOf('merged', templates));
  await runPage.open(run, 'view=logs');
  await expect(runPage.status).toHaveText('Needs approval');
  await expect(runPage.log).toHaveText('early1hello');

  await api.act(run.metadata.name, 'resume');
  await expect(runPage.log).toHaveText('early1hellolate1bye');
  await runPage.page.getByRole('textbox', { name: 'Search the log' }).fill('HELLO');
  await expect(runPage.log).toHaveText('early1hello');
});

test('a container set has a log for each of its containers', async ({ runPage, api }) => {
  const member = (name: string) => ({ name, ...shell(name, `echo "I am ${name}"`).container });
  const run = await api.submit(
    runOf('set', [{ name: 'set', containerSet: { containers: [member('fetch'), member('load')] } }]),
  );
  await api.waitFor(run.metadata.name);
  await runPage.open(run, `nodeId=${run.metadata.name}&panel=logs`);
  await expect(runPage.log).toContainText('I am fetch');
  await runPage.panel.getByRole('combobox', { name: 'Container' }).selectOption('load');
  await expect(runPage.log).toContainText('I am load');
});
