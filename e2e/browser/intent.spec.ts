// An action hits what the person saw, and nothing else.
import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { expect, test } from '@/testing/browser/fixtures';
import { APPROVAL, manifest, shell, specOf, workflow } from '@/testing/browser/manifests';
import { nodeCalled } from '@/testing/product/client';
import { until } from '@/testing/product/until';

const documents = (...manifests) => manifests.map((each) => JSON.stringify(each)).join('\n---\n');
const envOf = ({ spec }) => spec.arguments.parameters[0].value;

test('a row of the history opens its own run and log, though a later run has its name', async ({
  page,
  ownServer,
  runsPage,
  runPage,
}) => {
  const { api, url } = await ownServer();
  const first = await api.submit(workflow('twice', shell('main', 'echo the first; exit 1')));
  await api.waitFor('twice');
  await api.delete('twice');
  await until('the name to be free', () => api.submit(workflow('twice', APPROVAL)).catch(() => undefined));
  await runsPage.open('phase:failed', url);
  await runsPage.row('twice').getByRole('link', { name: 'twice' }).click();
  await expect(runPage.status).toHaveText('Failed');
  await expect(runPage.explanation).toContainText('the first');
  await expect(api.act('twice', 'terminate', { uid: first.metadata.uid })).rejects.toThrow('belongs to another run');
  await page.goto(`${url}/workflows/default/twice`);
  await expect(runPage.status).toHaveText('Needs approval');
});

test('a bulk delete spares a run that was retried meanwhile, and a bulk resume claims only what it did', async ({
  page,
  api,
  unique,
  runsPage,
}) => {
  const main = shell('main', 'test {{workflow.parameters.go}} = yes && sleep 600');
  for (const name of ['a', 'b'])
    await api.waitFor((await api.submit(workflow(`${unique}-${name}`, main, { go: 'no' }))).metadata.name);
  const dialog = page.getByRole('dialog');
  const openBulk = async (query, action, count) => {
    await runsPage.open(query);
    await expect(runsPage.rows).toHaveCount(count);
    await page.getByRole('checkbox', { name: 'Select this page' }).check();
    await runsPage.selectionBar.getByRole('button', { name: action }).click();
  };
  await openBulk(`${unique} phase:failed`, 'Delete', 2);
  await expect(dialog.getByRole('listitem').first()).toContainText(`Failed in ${api.namespace}`);
  await api.act(`${unique}-a`, 'retry', { parameters: ['go=yes'] });
  await dialog.getByRole('button', { name: 'Delete 2 runs' }).click();
  await expect(dialog.getByRole('status')).toHaveText('1 deleted, 1 refused');
  expect((await api.get(`${unique}-a`)).status.phase).toBe('Running');

  await openBulk(unique, 'Resume', 1);
  await dialog.getByRole('button', { name: 'Resume 1 run' }).click();
  await expect(dialog.getByRole('listitem')).toContainText('Nothing is suspended');
  await api.act(`${unique}-a`, 'terminate');
});

test('a reply that is lost is not shown as a refusal', async ({ page, api, unique, runPage }) => {
  await runPage.open(await api.submit(workflow(unique, APPROVAL)));
  await page.route('**/suspend', async (route) => {
    await route.fetch();
    await route.abort();
  });
  await runPage.ask('Suspend');
  await runPage.confirm('Suspend');
  await expect(runPage.dialog.getByRole('alert')).toContainText(/No answer came.*may or may not have happened/);
});

test("a field sets one workflow's parameter, sends a default, and does not outlive its manifest", async ({
  page,
  api,
  unique,
  submitPage,
}) => {
  const deploying = (name, env) => workflow(`${unique}-${name}`, APPROVAL, { env });
  await submitPage.open(api.namespace);
  await submitPage.paste(documents(deploying('a', 'dev')));
  await page.getByLabel('env').fill('prod');
  await submitPage.paste(documents(deploying('a', 'dev'), deploying('a', 'test')));
  await expect(submitPage.problems).toContainText('another workflow here is named');
  await submitPage.paste(documents(deploying('a', 'dev'), deploying('b', 'test')));
  await expect(page.getByText('This starts 2 runs')).toBeVisible();
  await submitPage.submitButton.click();
  await submitPage.arrival();
  expect([envOf(await api.get(`${unique}-a`)), envOf(await api.get(`${unique}-b`))]).toEqual(['dev', 'test']);

  await submitPage.open(api.namespace);
  await submitPage.paste(documents(deploying('c', 'dev')));
  await page.getByLabel('env').fill('prod');
  const spec = { ...specOf(APPROVAL), arguments: { parameters: [{ name: 'env', default: 'stage' }] } };
  await submitPage.paste(documents(manifest('Workflow', `${unique}-d`, spec)));
  await expect(page.getByLabel('env')).toHaveValue('stage');
  await submitPage.submitButton.click();
  expect(envOf(await api.get(await submitPage.arrival()))).toBe('stage');
});

test("a link's value must be among the choices, and a label is not changed silently", async ({
  page,
  api,
  unique,
  submitPage,
}) => {
  const spec = {
    ...specOf(APPROVAL),
    arguments: { parameters: [{ name: 'env', value: 'dev', enum: ['dev', 'test'] }] },
  };
  await api.apply(manifest('WorkflowTemplate', unique, spec));
  await page.goto(`/submit?namespace=${api.namespace}&template=${unique}&parameters[env]=prod`);
  await expect(page.getByLabel('env')).toContainText('prod is not allowed');
  expect(await page.getByLabel('env').evaluate((field) => field.form.checkValidity())).toBe(false);
  await page.getByLabel('env').selectOption('test');
  await page.getByText('Entrypoint and labels').click();
  await page.getByLabel('Labels').fill('team=data science');
  await submitPage.submitButton.click();
  await expect(page.getByText("'data science' is invalid")).toBeVisible();
});

test('saving a schedule keeps a Suspend that was made meanwhile', async ({ page, api, unique, submitPage }) => {
  const schedule = (when) => manifest('CronWorkflow', unique, { schedules: [when], workflowSpec: specOf(APPROVAL) });
  const path = `/api/v1/cron-workflows/${api.namespace}/${unique}`;
  await api.apply(schedule('0 0 29 2 *'));
  await page.goto(`/cron-workflows/${api.namespace}/${unique}`);
  await page.getByRole('tab', { name: 'Manifest' }).click();
  await submitPage.paste(documents(schedule('1 0 29 2 *')));
  await page.getByRole('button', { name: 'Suspend' }).click();
  await expect(page.getByRole('button', { name: 'Resume' })).toBeVisible();
  await page.getByRole('button', { name: 'Save' }).click();
  await expect
    .poll(async () => (await api.call('GET', path)).spec)
    .toMatchObject({ schedules: ['1 0 29 2 *'], suspend: true });
});

test('Resume does not offer defaults that a waiting step lacks', async ({ api, runPage }) => {
  const run = await api.submit(load(readFileSync('examples/approval.yaml', 'utf8')));
  await api.waitFor(run.metadata.name, (each) => nodeCalled(each, 'approve')?.outputs);
  await runPage.open(run);
  await runPage.ask('Resume');
  await expect(runPage.dialog).toContainText('“approve” needs an answer');
  await expect(runPage.dialog.getByRole('button', { name: 'Resume' })).toBeDisabled();
});

test('the bar says when the total is not known, and the timeline shows what a step reports', async ({
  page,
  api,
  unique,
  runPage,
}) => {
  const steps = [
    [{ name: 'list', template: 'list' }],
    [{ name: 'each', template: 'list', withParam: '{{steps.list.outputs.result}}' }],
  ];
  const templates = [{ name: 'main', steps }, shell('list', 'echo 3/10 >> $ARGO_PROGRESS_FILE; sleep 600')];
  await runPage.open(
    await api.submit(manifest('Workflow', unique, { entrypoint: 'main', templates })),
    'view=timeline',
  );
  const bar = page.getByRole('progressbar', { name: 'Progress of the run' });
  await expect(bar).toHaveAttribute('aria-valuetext', '0 of at least 2 steps');
  await expect(bar).not.toHaveAttribute('aria-valuenow');
  await expect(runPage.row('list')).toContainText('Running, 3/10');
  await api.act(unique, 'terminate');
});
