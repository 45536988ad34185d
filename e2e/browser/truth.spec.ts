// What the dashboard says is so.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from '@/testing/browser/fixtures';
import { APPROVAL, manifest, shell, specOf, workflow } from '@/testing/browser/manifests';
import { runOf } from '@/testing/browser/run-page';
import { nodeCalled } from '@/testing/product/client';

async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name }).click()]);
  return download.path();
}

test('a run’s search and download cover sidecars, set members and earlier attempts', async ({ page, api, runPage }) => {
  const { container } = shell('', 'echo "needle of try {{workflow.parameters.try}}"; sleep 1; exit 1');
  const member = (name) => ({ ...shell('', `echo needle in ${name}`).container, name });
  const templates = [
    { name: 'main', steps: [[{ name: 'set', template: 'set' }], [{ name: 'job', template: 'job' }]] },
    { name: 'set', containerSet: { containers: [member('main'), member('second')] } },
    { name: 'job', container, sidecars: [member('helper')] },
  ];
  const run = await api.submit(
    runOf('logs', templates, { arguments: { parameters: [{ name: 'try', value: 'one' }] } }),
  );
  await api.waitFor(run.metadata.name);
  await api.act(run.metadata.name, 'retry', { parameters: ['try=two'] });
  await api.waitFor(run.metadata.name);
  await runPage.open(run, 'view=logs');
  await expect(runPage.explanation).toContainText('Before a retry, job failed: Exit code 1');
  await expect(runPage.log).toContainText(/set \(second\)1needle in second.*job \(before a retry\)1needle of try one/);
  expect(
    readFileSync(await downloaded(page, 'Download'), 'utf8')
      .trim()
      .split('\n')
      .sort(),
  ).toEqual([
    'job (before a retry): needle of try one',
    'job (helper): needle in helper',
    'job (helper, before a retry): needle in helper',
    'job: needle of try two',
    'set (second): needle in second',
    'set: needle in main',
  ]);
  await page.getByLabel('Search the log').fill('needle');
  await expect(page.getByText('6 matching lines')).toBeVisible();
  await page.getByLabel('Search the log').fill('try one');
  await expect(page.getByText('1 matching line')).toBeVisible();
  await runPage.log.getByRole('button').click();
  await expect(runPage.panel.getByRole('log')).toHaveText(/needle of try one/);
});

test('a colour spans lines, a link is one, and no escape shows as text', async ({ api, unique, runPage }) => {
  const script = String.raw`printf '\033[31mone\ntwo\033(B\033[m\nplain\n\033[42mtint\033[0m \033]8;;https://example.com/\007site\033]8;;\007\n'`;
  const run = await api.submit(workflow(unique, shell('main', script)));
  await runPage.open(run, `nodeId=${unique}&panel=logs`);
  await expect(runPage.log).toHaveText('1one2two3plain4tint site');
  const style = (text, name) =>
    runPage.log.getByText(text, { exact: true }).evaluate((each, key) => getComputedStyle(each)[key], name);
  expect(await style('two', 'color')).toBe(await style('one', 'color'));
  expect(await style('plain', 'color')).not.toBe(await style('one', 'color'));
  expect(await style('tint', 'backgroundColor')).not.toBe(await style('plain', 'backgroundColor'));
  await expect(runPage.log.getByRole('link', { name: 'site' })).toHaveAttribute('href', 'https://example.com/');
});

test('Compare finds the file that differs and shows long values whole, and a folder downloads with its files', async ({
  page,
  api,
  runPage,
}) => {
  const script =
    'mkdir -p /tmp/compared; cd /tmp/compared; mkdir -p same d; echo 1 > same/a; echo 1 > d/a; cat /proc/sys/kernel/random/uuid > d/b; (seq 20; cat d/b) > text';
  const outputs = {
    parameters: [{ name: 'text', valueFrom: { path: '/tmp/compared/text' } }],
    artifacts: [
      { name: 'steady', path: '/tmp/compared/same' },
      { name: 'packed', path: '/tmp/compared/d' },
      { name: 'loose', path: '/tmp/compared/d', archive: { none: {} } },
    ],
  };
  const first = await api.submit(runOf('compared', [{ ...shell('main', script), outputs }]));
  await api.waitFor(first.metadata.name);
  const { name } = (await api.act(first.metadata.name, 'resubmit')).metadata;
  const second = await api.waitFor(name);
  await runPage.open(second, 'panel=compare');
  const text = second.status.nodes[name].outputs.parameters[0].value;
  await expect(runPage.panel.getByRole('insertion')).toHaveText([text.split('\n').at(-1), /^d\/b: 37 B/, /^b: 37 B/]);
  await expect(runPage.panel).not.toContainText(/steady|No difference/);

  await runPage.open(second, `nodeId=${name}&panel=io`);
  expect(execFileSync('tar', ['-xzOf', await downloaded(page, 'Download loose'), 'loose/a']).toString()).toBe('1\n');
});

test('a queued step gives its reason, and one that never started is not said to have written nothing', async ({
  api,
  runPage,
}) => {
  const tasks = ['first', 'second'].map((name) => ({ name, template: 'work' }));
  const broken = {
    ...shell('broken', 'true'),
    inputs: { artifacts: [{ name: 'in', path: '/tmp/never', s3: { key: 'no/such' } }] },
  };
  const queued = await api.submit(
    runOf('queued', [{ name: 'main', parallelism: 1, dag: { tasks } }, shell('work', 'sleep 600')]),
  );
  await api.waitFor(queued.metadata.name, (each) => nodeCalled(each, 'first')?.phase === 'Running');
  await runPage.open(queued);
  await runPage.select('second');
  await expect(runPage.panel).toContainText(/parallelism/);
  await api.act(queued.metadata.name, 'terminate');

  const failed = await api.waitFor((await api.submit(runOf('broken', [broken]))).metadata.name);
  await runPage.open(failed, `nodeId=${failed.metadata.name}&panel=logs`);
  await expect(runPage.panel).toContainText('ended before its command started');
  await expect(runPage.page.getByText('wrote nothing')).toBeHidden();
});

test('with the read-only token, the page says so and no button acts', async ({ browser, ownServer }) => {
  const { api, url } = await ownServer({ env: { HEADWAY_READ_ONLY_TOKEN: 'only-for-reading' } });
  await api.submit(workflow('gate', APPROVAL));
  await api.apply(manifest('WorkflowTemplate', 'one', specOf(APPROVAL)));
  await api.apply(manifest('CronWorkflow', 'one', { schedules: ['0 0 29 2 *'], workflowSpec: specOf(APPROVAL) }));
  const page = await browser.newPage();
  await page.goto(`${url}/workflows?token=only-for-reading`);
  await expect(page.getByText('You are signed in with the read-only token')).toBeVisible();
  await page.getByRole('checkbox', { name: 'Select gate' }).check();
  const screens = {
    '': ['New run', 'Terminate', 'Resubmit', 'Delete'],
    '/workflows/default/gate?nodeId=gate': ['Terminate', 'Approve', 'Reject'],
    '/workflow-templates': ['New template'],
    '/workflow-templates/default/one': ['Run…', 'Delete this template'],
    '/cron-workflows/default/one': ['Run now', 'Suspend', 'Delete this schedule'],
    '/submit?template=one': ['Submit'],
  };
  for (const [path, buttons] of Object.entries(screens)) {
    if (path) await page.goto(url + path);
    for (const name of buttons) await expect(page.getByRole('button', { name, exact: true }), name).toBeDisabled();
  }
  await page.close();
});

test('a click during an outage stays in the app, and goes through afterwards', async ({
  page,
  ownServer,
  runsPage,
  runPage,
}) => {
  const server = await ownServer();
  await server.api.submit(workflow('gate', APPROVAL));
  await runsPage.open('', server.url);
  await runsPage.row('gate').waitFor();
  await server.halt('SIGKILL');
  await page.getByRole('link', { name: 'gate' }).click();
  await expect(page.getByText('The page opens once the server answers')).toBeVisible();
  await expect(runsPage.row('gate')).toBeVisible();
  await server.restart();
  await expect(runPage.status).toHaveText('Needs approval');
});

test('New template starts afresh, and offers the draft that was left', async ({ page, submitPage }) => {
  await page.goto('/submit?new=template');
  await submitPage.paste('# half done');
  await page.getByRole('navigation').getByRole('link', { name: 'Templates' }).click();
  await page.getByRole('link', { name: 'New template' }).click();
  await expect(submitPage.editor).toContainText('name: greeting');
  await page.getByRole('button', { name: 'Go on with that draft' }).click();
  await expect(submitPage.editor).toHaveText('# half done');
});

test('a new template that has a stored one’s name replaces it only when that is confirmed', async ({
  page,
  api,
  unique,
  submitPage,
}) => {
  const template = (word) => manifest('WorkflowTemplate', unique, specOf(shell('main', `echo ${word}`)));
  const stored = async () =>
    JSON.stringify(await api.call('GET', `/api/v1/workflow-templates/${api.namespace}/${unique}`));
  await api.apply(template('first'));
  await page.goto(`/submit?new=template&namespace=${api.namespace}`);
  await submitPage.paste(JSON.stringify(template('second')));
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click();
  expect(await stored()).toContain('echo first');
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Replace' }).click();
  await expect.poll(stored).toContain('echo second');
});

test('Review takes the keyboard to the approval', async ({ page, api, runPage }) => {
  await runPage.open(await api.submit(runOf('gate', [{ name: 'main', suspend: {} }])));
  await page.getByRole('button', { name: 'Review' }).press('Enter');
  await expect(page.getByRole('form', { name: 'Approval' })).toBeFocused();
  await page.keyboard.press('Tab');
  await expect(page.getByRole('button', { name: 'Approve' })).toBeFocused();
});

test('a schedule’s times have a year and a zone, and a slot from before an edit can be run', async ({
  page,
  api,
  unique,
}) => {
  const schedule = (when, more) =>
    manifest('CronWorkflow', unique, {
      schedules: [when],
      timezone: 'Europe/Berlin',
      when: 'false',
      workflowSpec: specOf(APPROVAL),
      ...more,
    });
  await api.apply(schedule('@every 1s'));
  await page.goto(`/cron-workflows/${api.namespace}/${unique}`);
  const history = page.getByRole('region', { name: 'History' });
  await expect(history).toContainText('slots since');
  await api.apply(schedule('0 0 29 2 *', { suspend: true, startingDeadlineSeconds: 600 }));
  await expect(page.getByRole('region', { name: 'Next firings' })).toContainText(/29 Feb 20\d\d, 00:00 CET/);
  await page.getByRole('button', { name: 'Resume' }).hover();
  await expect(page.getByText('less than 10m old')).toBeVisible();
  await history.getByRole('button', { name: 'Run a slot…' }).click();
  await page.getByRole('menuitem').first().click();
  await expect(history).toContainText('Needs approval');
});
