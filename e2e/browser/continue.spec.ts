// Going on with a run after a mend: with current templates, an edit, a skip or a restart.
import { expectAccessible } from '@/testing/browser/accessibility';
import { expect, test } from '@/testing/browser/fixtures';
import { manifest, shell } from '@/testing/browser/manifests';
import { runOf } from '@/testing/browser/run-page';
import { nodeCalled } from '@/testing/product/client';

const chain = (...names) => ({ name: 'main', steps: names.map((name) => [{ name, template: name }]) });

test('Retry notices a mended template, shows the change, and keeps what still holds', { tag: '@core' }, async ({
  page,
  api,
  unique,
  runPage,
}) => {
  const library = (load) =>
    manifest('WorkflowTemplate', unique, {
      entrypoint: 'main',
      templates: [chain('fetch', 'load', 'tell'), shell('fetch', 'true'), shell('load', load), shell('tell', 'true')],
    });
  await api.apply(library('exit 3'));
  const run = await api.submit(manifest('Workflow', unique, { workflowTemplateRef: { name: unique } }));
  const failed = await api.waitFor(unique);
  await api.apply(library('echo mended'));
  await runPage.open(run);
  await page.keyboard.press('r');
  await expect(runPage.dialog.getByRole('deletion')).toHaveText(/exit 3/);
  await expect(runPage.dialog.getByRole('insertion')).toHaveText(/echo mended/);
  await expect(runPage.dialog).toContainText(
    /Runs now 1\s*load\s*it failed\s*Runs afterwards 1\s*tell\s*it comes after load\s*Kept 1\s*fetch/,
  );
  await expect(runPage.dialog.locator('[aria-busy=true]')).toHaveCount(0);
  await expectAccessible(page);

  // What is done is what was shown.
  await api.apply(library('echo mended again'));
  await runPage.dialog.getByRole('button', { name: 'Retry' }).click();
  await expect(runPage.dialog).toContainText('have changed since the preview');
  await expect(runPage.dialog.getByRole('insertion')).toHaveText(/echo mended again/);
  // A click that comes soon after another is taken for half of a double click.
  await expect(async () => {
    await runPage.dialog.getByRole('button', { name: 'Retry' }).click();
    await expect(runPage.dialog).toBeHidden({ timeout: 2000 });
  }).toPass();
  await expect(runPage.status).toHaveText('Succeeded');
  expect(nodeCalled(await api.get(unique), 'fetch').startedAt).toBe(nodeCalled(failed, 'fetch').startedAt);
});

test('a failed step’s input and template are edited in place', async ({ page, api, runPage }) => {
  const check = {
    ...shell('check', 'test {{inputs.parameters.word}} = right && exit 4'),
    inputs: { parameters: [{ name: 'word', value: 'wrong' }] },
  };
  const run = await api.submit(runOf('edit', [chain('check'), check]));
  await api.waitFor(run.metadata.name);
  await runPage.open(run);
  await runPage.select('check');
  await runPage.panel.getByRole('button', { name: 'Edit and retry' }).click();
  await runPage.dialog.getByLabel('word').fill('right');
  const editor = runPage.dialog.getByRole('textbox', { name: 'Template' });
  await editor.fill(JSON.stringify({ ...check, comand: [] }));
  await expect(runPage.dialog).toContainText(/line 1.*comand/);
  await editor.fill(JSON.stringify(check).replace('exit 4', 'exit 0'));
  await expect(runPage.dialog).toContainText('its inputs were edited');
  await runPage.confirm('Retry');
  await expect(runPage.status).toHaveText('Succeeded');
  await expect(runPage.panel).toContainText(/Inputs edited by admin/);
  await expect(page.locator('fieldset[aria-label=check]')).toContainText('Inputs edited by admin');
});

test('a hung step is restarted, and then skipped with an output', { tag: '@core' }, async ({ page, api, runPage }) => {
  const hang = {
    ...shell('hang', 'trap exit TERM; echo waiting; sleep 600 & wait'),
    outputs: { parameters: [{ name: 'url', valueFrom: { path: '/tmp/url' } }] },
  };
  const tell = { ...shell('tell', 'echo "got {{inputs.parameters.url}}"'), inputs: { parameters: [{ name: 'url' }] } };
  const url = { parameters: [{ name: 'url', value: '{{steps.hang.outputs.parameters.url}}' }] };
  const steps = [[{ name: 'hang', template: 'hang' }], [{ name: 'tell', template: 'tell', arguments: url }]];
  await runPage.open(await api.submit(runOf('hung', [{ name: 'main', steps }, hang, tell])));
  await runPage.select('hang');
  await runPage.showTab('Logs');
  await expect(runPage.log).toContainText('waiting');
  await runPage.panel.getByRole('button', { name: 'Restart' }).click();
  await runPage.confirm('Restart');
  await expect(runPage.panel.getByRole('button', { name: 'Running Attempt 2' })).toBeVisible();
  await expect(runPage.panel.getByRole('button', { name: 'Stopped Attempt 1' })).toBeVisible();
  await expect(page.getByText(/^Started /)).toBeVisible();

  await runPage.panel.getByRole('button', { name: 'Skip' }).click();
  await expect(runPage.dialog).toContainText("give the outputs that the rest of the workflow reads: 'url'");
  await runPage.dialog.getByLabel('url').fill('by hand');
  await runPage.confirm('Skip');
  await expect(runPage.status).toHaveText('Succeeded');
  await expect(runPage.panel).toContainText(/Restarted by \S+.*Skipped by \S+/);
  await expect(page.locator('fieldset[aria-label=hang]')).toContainText('Skipped by');
  await runPage.select('tell');
  await runPage.showTab('Logs');
  await expect(runPage.log).toContainText('got by hand');
});
