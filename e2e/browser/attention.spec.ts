// What needs a person, the messages about it, and how runs have fared.
import { expectAccessible } from '@/testing/browser/accessibility';
import { expect, test } from '@/testing/browser/fixtures';
import { manifest, script, shell, specOf, waiting } from '@/testing/product/manifests';
import { freePort } from '@/testing/server';

test('the dashboard opens on what needs a person, each with its way out', { tag: '@core' }, async ({
  page,
  ownServer,
}) => {
  const { url, api } = await ownServer();
  await page.goto(url);
  await expect(page).toHaveURL(/\/workflows$/);
  const synchronization = { mutexes: [{ name: 'm' }] };
  await api.submit(
    manifest(
      'Workflow',
      { name: 'knot' },
      { ...specOf({ ...shell('main', 'true'), synchronization }), synchronization },
    ),
  );
  await api.submit(script('broken', 'exit 3'));
  await api.submit(waiting('release'));
  await expect(page).toHaveTitle('(3) Runs · Headway');
  await expect(page.getByRole('row', { name: /knot/ })).toContainText('Stuck');

  await page.goto(url);
  await expect(page).toHaveTitle('(3) Attention · Headway');
  const card = (name) => page.getByRole('listitem', { name });
  await expect(card('Stuck: knot')).toContainText('knot waits for mutex m');
  await expectAccessible(page);
  await card('Needs approval: release').getByRole('button', { name: 'Approve' }).click();
  // It keeps its place under the pointer.
  await expect(card('Needs approval: release')).toContainText('Cleared');
  expect((await api.waitFor('release')).status.phase).toBe('Succeeded');
  await card('Failed: broken').getByRole('button', { name: 'Mark seen' }).click();
  await expect(page).toHaveTitle('(1) Attention · Headway');
  await page.mouse.move(0, 0);
  await expect(page.getByRole('region', { name: 'Seen' })).toContainText('broken');

  await card('Stuck: knot').getByRole('link').click();
  await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Stuck');
  await expect(page.getByRole('region', { name: 'Explanation' })).toContainText('waits on itself');
  await page.goBack();
  await card('Stuck: knot').getByRole('button', { name: 'Terminate' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Terminate' }).click();
  await expect(page).toHaveTitle('Attention · Headway');
});

test('a stalled step is restarted, a failure retried, and a skipped slot run, from their cards', async ({
  page,
  ownServer,
}) => {
  const { url, api } = await ownServer({ config: { attention: { quietAfterSeconds: 2 } } });
  await api.submit(script('sleeper', 'exec sleep 600'));
  await api.submit(script('broken', 'exit 3'));
  const workflowSpec = specOf({ name: 'main', suspend: { duration: '1h' } });
  await api.apply(
    manifest(
      'CronWorkflow',
      { name: 'often' },
      { schedules: ['@every 4s'], concurrencyPolicy: 'Forbid', workflowSpec },
    ),
  );
  await page.goto(`${url}/attention`);
  const button = (card, name) => page.getByRole('listitem', { name: card }).getByRole('button', { name });
  await expect(button('Off schedule: often', 'Run the last slot')).toBeVisible({ timeout: 30_000 });
  await button('Failed: broken', 'Retry').press('Enter');
  await api.waitFor('broken', ({ metadata }) => metadata.labels['workflows.argoproj.io/action'] === 'Retry');
  await button('May be stalled: sleeper', 'Restart the step').press('Enter');
  await page.getByRole('dialog').getByRole('button', { name: 'Restart the step' }).press('Enter');
  await expect
    .poll(async () => (await api.call('GET', '/api/headway/runs/default/sleeper/attempts')).nodes.length)
    .toBe(1);
  await button('Off schedule: often', 'Run the last slot').press('Enter');
  await expect
    .poll(
      async () =>
        (await api.call('GET', api.workflows())).items.filter(({ metadata }) => metadata.name.startsWith('often'))
          .length,
    )
    .toBe(2);
});

test('a trial message shows how its delivery fares', async ({ page, ownServer }) => {
  const webhook = { url: `http://127.0.0.1:${await freePort()}/hush` };
  const { url } = await ownServer({ config: { notifications: [{ name: 'on-call', webhook }] } });
  await page.goto(`${url}/attention/notifications`);
  await page.getByRole('button', { name: 'Send a trial message' }).click();
  await expect(page.getByRole('region', { name: 'Deliveries' })).toContainText(
    /Will try again.*A trial message.*refused the connection/,
  );
  await expect(page.getByRole('listitem', { name: 'on-call' })).toContainText('1 waiting');
  await expectAccessible(page);
});

test('trends show the slowest step and the one that needs retries, and each mark leads to its run', async ({
  page,
  api,
  unique,
}) => {
  const flaky = {
    ...shell('upload', 'test {{retries}} -ge {{workflow.parameters.fails}}'),
    retryStrategy: { limit: 1 },
  };
  const main = { name: 'main', steps: ['rest', 'upload'].map((name) => [{ name, template: name }]) };
  const spec = {
    ...specOf(main, { name: 'rest', suspend: { duration: '3' } }, flaky),
    arguments: { parameters: [{ name: 'fails' }] },
  };
  await api.apply(manifest('WorkflowTemplate', { name: unique }, spec));
  const fails = [0, 1, 0, 0, 1, 0, 2];
  for (const [index, value] of fails.entries()) {
    const given = { parameters: [{ name: 'fails', value: String(value) }] };
    await api.submit(
      manifest('Workflow', { name: `${unique}-${index}` }, { workflowTemplateRef: { name: unique }, arguments: given }),
    );
  }
  await Promise.all(fails.map((_, index) => api.waitFor(`${unique}-${index}`)));

  await page.goto('/workflow-templates');
  await expect(page.getByRole('row', { name: unique })).toContainText(
    '6 of the last 7 succeeded, 2 of them only after a retry',
  );
  await page.goto(`/workflow-templates/${api.namespace}/${unique}`);
  const grid = page.getByRole('region', { name: 'Steps by run' });
  await expect(grid.getByRole('row', { name: /^upload/ })).toContainText(/Flaky.*1 of 7 failed.*2 needed a retry/);
  await expect(grid.getByRole('row', { name: /^rest/ })).toContainText('Slowest');
  const durations = page.getByRole('region', { name: 'Duration' });
  await expect(durations.getByRole('link')).toHaveCount(7);
  await expect(durations.locator('.recharts-area-area')).toHaveAttribute('d', /L/);
  await expectAccessible(page);
  await durations.getByRole('link', { name: `${unique}-1: Succeeded after a retry` }).click();
  await expect(page).toHaveURL(new RegExp(`/${unique}-1$`));

  await page.goto(`/trends?q=namespace:${api.namespace}`);
  await page
    .getByRole('region', { name: 'Outcomes by day' })
    .getByRole('link', { name: /1 failed/ })
    .click();
  await expect(page.getByRole('row', { name: unique })).toHaveText([new RegExp(`${unique}-6`)]);
});

test('a backfill is previewed, started and followed', async ({ page, api, unique }) => {
  const workflowSpec = specOf({ name: 'main', suspend: { duration: '0' } });
  await api.apply(
    manifest(
      'CronWorkflow',
      { name: unique },
      { schedules: ['0 2 * * *'], timezone: 'UTC', suspend: true, workflowSpec },
    ),
  );
  await page.goto(`/cron-workflows/${api.namespace}/${unique}`);
  await page.getByRole('button', { name: 'Backfill…' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('From').fill('2024-12-01');
  await dialog.getByLabel('To', { exact: true }).fill('2024-12-07');
  await expect(dialog).toContainText(/7 slots to run.*Sun, 1 Dec 2024, 02:00/);
  await expectAccessible(page);
  await dialog.locator('[type=submit]').click();
  await expect(page.getByRole('region', { name: 'Backfills' })).toContainText('7 of 7 slots: 7 succeeded');
});
