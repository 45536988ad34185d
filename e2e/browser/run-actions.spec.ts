import { expectAccessible } from '@/testing/browser/accessibility';
import { expect, IS_REMOTE, test } from '@/testing/browser/fixtures';
import { APPROVAL, manifest, shell } from '@/testing/browser/manifests';
import { processesNaming } from '@/testing/browser/processes';
import { runOf } from '@/testing/browser/run-page';
import { nodeCalled } from '@/testing/product/client';

const call = (name: string, template = name) => ({ name, template });

test('terminate says what it does, shows that it is under way, and leaves no process', async ({
  runPage,
  api,
  unique,
}) => {
  // It takes its time over SIGTERM, and has a child in a session of its own.
  const stubborn = shell(
    'stubborn',
    `trap "sleep 3; exit" TERM; setsid sh -c 'sleep 600; : ${unique}' & echo up; while :; do sleep 1; done`,
  );
  const run = await api.submit(
    runOf('end', [{ name: 'main', steps: [[call('stubborn')]] }, stubborn, shell('bye', 'true')], { onExit: 'bye' }),
  );
  await runPage.open(run, 'view=logs');
  await expect(runPage.log).toContainText('up');
  if (!IS_REMOTE) expect(await processesNaming(unique)).not.toEqual([]);
  const statuses = await runPage.status.evaluateHandle((status) => {
    const seen = new Set();
    new MutationObserver(() => seen.add(status.textContent)).observe(status, {
      subtree: true,
      characterData: true,
      childList: true,
    });
    return seen;
  });

  await runPage.ask('Terminate');
  await expect(runPage.dialog).toContainText('skips the exit handlers');
  await runPage.confirm('Terminate');

  await expect(runPage.status).toHaveText('Terminated');
  expect(await statuses.evaluate((seen) => [...seen])).toEqual(['Terminating…', 'Terminated']);
  expect(await processesNaming(unique)).toEqual([]);
  await expect(runPage.page.getByText(/^Terminated by /)).toBeVisible();
  await runPage.page.keyboard.press('1');
  await expect(runPage.card('bye')).toHaveAttribute('data-status', 'not-started');
  await runPage.page.getByRole('button', { name: 'All actions' }).click();
  await expect(runPage.page.getByRole('menuitem', { name: /^Stop/ })).toContainText('The run has ended');
});

test('retry previews its plan, reruns only the failed step, and keeps the failed attempt', { tag: '@core' }, async ({
  page,
  runPage,
  api,
}) => {
  const check = shell(
    'check',
    'echo "mode is {{workflow.parameters.mode}}"; test {{workflow.parameters.mode}} = mended',
  );
  const steps = [[call('first', 'quick')], [call('check')], [call('last', 'quick')]];
  const parameters = [{ name: 'mode', value: 'broken', enum: ['broken', 'mended'], description: 'Whether it works.' }];
  const run = await api.submit(
    runOf('retry', [{ name: 'main', steps }, check, shell('quick', 'true')], { arguments: { parameters } }),
  );
  const failed = await api.waitFor(run.metadata.name);
  await runPage.open(run);

  await page.keyboard.press('r');
  await expect(runPage.dialog).toContainText(
    /Runs now 1\s*check\s*it failed\s*Runs afterwards 1\s*last\s*Kept 1\s*first/,
  );
  await expect(page.locator('fieldset[aria-label=check]')).toContainText('Runs again');
  await expect(page.locator('fieldset[aria-label=last]')).toContainText('Follows');
  await runPage.dialog.getByRole('combobox', { name: 'mode' }).selectOption('mended');
  await expect(runPage.dialog.locator('[aria-busy=true]')).toHaveCount(0);
  await expectAccessible(page);
  await runPage.confirm('Retry');

  await expect(runPage.status).toHaveText('Succeeded');
  const { progress, children, ...kept } = nodeCalled(failed, 'first')!;
  expect(nodeCalled(await api.get(run.metadata.name), 'first')).toMatchObject(kept);
  await runPage.select('check');
  await runPage.showTab('Logs');
  await expect(runPage.log).toContainText('mode is mended');
  await runPage.panel.getByRole('button', { name: 'Attempt 1' }).click();
  await expect(runPage.log).toContainText('mode is broken');

  await runPage.select('last');
  await expect(runPage.panel.getByRole('heading', { name: 'last' })).toBeVisible();
  await expect(runPage.panel.getByRole('group', { name: 'Attempts' })).toHaveCount(0);
  await runPage.panel.getByRole('button', { name: 'Retry from here' }).click();
  await expect(runPage.dialog).toContainText(/Runs now 1\s*last\s*it was selected\s*Kept 2/);
  await runPage.confirm('Retry');
  await expect(runPage.panel.getByRole('button', { name: 'Succeeded Attempt 2' })).toBeVisible();
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await expect(runPage.row('check')).toContainText(/Attempt 1: Failed.*Attempt 2: Succeeded/);
  await expect(page.getByText(/^Retry, .* left out$/)).toBeVisible();
});

test('resubmit takes a changed parameter, acts once on a double click, and shows the difference', {
  tag: '@core',
}, async ({ page, runPage, api, unique }) => {
  const say = {
    ...shell('say', 'echo "hello {{inputs.parameters.region}}" > /tmp/out'),
    inputs: { parameters: [{ name: 'region' }] },
    outputs: { parameters: [{ name: 'greeting', valueFrom: { path: '/tmp/out' } }] },
  };
  const run = await api.submit(runOf(unique, [say], { arguments: { parameters: [{ name: 'region', value: 'eu' }] } }));
  const original = run.metadata.name;
  await api.waitFor(original);
  await runPage.open(run);

  await page.getByRole('button', { name: 'Resubmit' }).click();
  await expect(runPage.dialog.getByRole('textbox', { name: 'region' })).toHaveValue('eu');
  await runPage.dialog.getByRole('textbox', { name: 'region' }).fill('us');
  await runPage.dialog.getByRole('button', { name: 'Resubmit' }).dblclick();

  await expect(page.getByRole('link', { name: original })).toBeVisible();
  await expect(runPage.status).toHaveText('Succeeded');
  await page.getByRole('button', { name: 'Compare' }).click();
  await expect(runPage.panel.getByRole('deletion')).toHaveText(['eu', 'eu', 'hello eu']);
  await expect(runPage.panel.getByRole('insertion')).toHaveText(['us', 'us', 'hello us']);
  await expect(runPage.explanation).toContainText('it usually takes ~');
  const { items } = await api.call<{ items: unknown[] }>(
    'GET',
    `${api.workflows()}?listOptions.labelSelector=workflows.argoproj.io/resubmitted-from-workflow=${original}`,
  );
  expect(items).toHaveLength(1);
});

test('a template’s run is resubmitted with the template’s choices, and reuses what succeeded', async ({
  page,
  runPage,
  api,
  unique,
}) => {
  const steps = [[call('first', 'quick')], [call('check')]];
  await api.apply(
    manifest('WorkflowTemplate', unique, {
      entrypoint: 'main',
      arguments: { parameters: [{ name: 'code', value: '0', enum: ['0', '3'], description: 'What to exit with.' }] },
      templates: [{ name: 'main', steps }, shell('quick', 'true'), shell('check', 'exit {{workflow.parameters.code}}')],
    }),
  );
  const spec = { workflowTemplateRef: { name: unique }, arguments: { parameters: [{ name: 'code', value: '3' }] } };
  await api.submit(manifest('Workflow', unique, spec));
  await api.waitFor(unique);
  await page.goto(`/workflows/${api.namespace}/${unique}?sidePanel=resubmit`);

  await expect(runPage.dialog).toContainText('What to exit with.');
  await runPage.dialog.getByRole('combobox', { name: 'code' }).selectOption('0');
  await runPage.dialog.getByRole('checkbox', { name: /^Reuse the results/ }).check();
  await runPage.confirm('Resubmit');

  await expect(page.getByRole('button', { name: 'Compare' })).toBeVisible();
  await expect(runPage.status).toHaveText('Succeeded');
  await expect(runPage.card('first')).toContainText('Reused');
});

test('suspend, resume and delete; a second tab is told of the deletion', async ({ context, page, runPage, api }) => {
  const run = await api.submit(runOf('pause', [APPROVAL]));
  await runPage.open(run);
  await runPage.ask('Suspend');
  await runPage.confirm('Suspend');
  await expect(runPage.status).toHaveText('Suspended');
  await runPage.ask('Resume');
  await expect(runPage.dialog).toContainText('This approves 1 waiting step');
  await runPage.confirm('Resume');
  await expect(runPage.status).toHaveText('Succeeded');

  const other = await context.newPage();
  await other.goto(page.url());
  await expect(other.getByRole('status', { name: 'Status' })).toHaveText('Succeeded');
  await runPage.ask('Delete');
  await runPage.confirm('Delete');
  await page.waitForURL(/\/workflows$/);
  await expect(other.getByText('This run was deleted')).toBeVisible();
  await other.reload();
  await expect(other.getByRole('heading', { name: 'No such run' })).toBeVisible();
});
