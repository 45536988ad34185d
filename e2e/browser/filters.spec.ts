// The list can be driven with a mouse, and its rows stay under the pointer.
import { expectAccessible } from '@/testing/browser/accessibility';
import { expect, test } from '@/testing/browser/fixtures';
import { APPROVAL, manifest, shell, specOf, workflow } from '@/testing/browser/manifests';

const labelled = (object, labels) => ({ ...object, metadata: { ...object.metadata, labels } });

test('filters offer the values of the whole store with their counts, and keep in step with the link', async ({
  page,
  ownServer,
  runsPage,
}) => {
  const { api, url } = await ownServer();
  const ml = api.in('ml');
  await ml.apply(manifest('WorkflowTemplate', 'train', specOf(APPROVAL)));
  await ml.submit(
    labelled(manifest('Workflow', 'rare', { workflowTemplateRef: { name: 'train' } }), { team: 'vision' }),
  );
  await ml.submit(labelled(workflow('nightly-1', APPROVAL), { 'workflows.argoproj.io/cron-workflow': 'nightly' }));
  await Promise.all(Array.from({ length: 55 }, (_, index) => api.submit(workflow(`common-${index}`, APPROVAL))));
  await runsPage.open('', url);
  await expect(runsPage.row('rare')).toBeHidden();

  const choose = async (filter, option) => {
    await page.getByRole('group', { name: 'Filters' }).getByRole('button', { name: filter }).click();
    await page.getByRole('option', { name: option }).click();
    await page.keyboard.press('Escape');
  };
  await page.getByRole('button', { name: 'Namespace' }).click();
  await expect(page.getByRole('option')).toHaveText(['default 55', 'ml 2']);
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await choose('Namespace', 'ml 2');
  await choose('Schedule', 'nightly 1');
  await expect(runsPage.rows).toHaveText([/nightly-1/]);
  await choose('Schedule: nightly', 'nightly 1');
  await choose('Template', 'train 1');
  await choose('Label', 'team=vision 1');
  await choose('Time', 'Last hour 1');
  await choose('Duration', 'Under a minute');
  const query = 'namespace:ml template:namespaced/train label:team=vision since:1h duration:<1m';
  await expect(runsPage.search).toHaveValue(query);
  await expect.poll(() => new URL(page.url()).searchParams.get('q')).toBe(query);

  await runsPage.search.fill('label:vis');
  await page.getByRole('option', { name: 'label:team=vision' }).click();
  await expect(page.getByRole('button', { name: 'Label: team=vision' })).toBeVisible();
  await expect(runsPage.rows).toHaveText([/rare/]);

  await page.getByRole('button', { name: 'Clear the search' }).click();
  await page.getByRole('button', { name: 'Name', exact: true }).click();
  await expect(runsPage.rows.first()).toContainText('common-0');
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(runsPage.rows.last()).toContainText('rare');
  await page.getByRole('button', { name: 'Name', exact: true }).click();
  await expect(runsPage.search).toHaveValue('sort:-name');
  await expect(runsPage.rows.first()).toContainText('rare');
});

test('a row that leaves the list keeps its place under the pointer, and cannot be acted on', async ({
  page,
  api,
  unique,
  runsPage,
}) => {
  for (const name of ['a', 'b', 'c']) await api.submit(workflow(`${unique}-${name}`, APPROVAL));
  await runsPage.open(`${unique} phase:running sort:name`);
  await expect(runsPage.rows).toHaveCount(3);
  await page.getByRole('checkbox', { name: 'Select this page' }).check();
  await api.act(`${unique}-a`, 'resume');
  await api.delete(`${unique}-b`);
  await expect(runsPage.rows).toHaveText([/Succeeded.*No longer matches/, /Deleted/, /Needs approval/]);
  await expect(runsPage.selectionBar).toContainText('1 selected');
  await page.getByRole('button', { name: 'Update the list' }).click();
  await expect(runsPage.rows).toHaveText([/-c/]);
});

test('since: finds a run that was created before, and retried and failed after', async ({ api, unique, runsPage }) => {
  await api.submit(workflow(unique, shell('main', 'exit 1')));
  await api.waitFor(unique);
  const time = new Date(Date.now() + 1000);
  await runsPage.open(`${unique} phase:failed since:${time.toISOString()}`);
  await expect(runsPage.page.getByText('No runs match')).toBeVisible();
  await expect.poll(() => Date.now()).toBeGreaterThan(time.getTime());
  await api.act(unique, 'retry');
  await expect(runsPage.rows).toHaveCount(1);
});

test('a template shows the runs that call it, and not those of its namesake', async ({ page, runsPage, ownServer }) => {
  const server = await ownServer();
  for (const kind of ['WorkflowTemplate', 'ClusterWorkflowTemplate'])
    await server.api.apply(manifest(kind, 'shared', specOf(APPROVAL)));
  const calling = (clusterScope) => ({
    name: 'main',
    steps: [[{ name: 'call', templateRef: { name: 'shared', template: 'main', clusterScope } }]],
  });
  await server.api.submit(workflow('near', calling(false)));
  await server.api.submit(workflow('far', calling(true)));
  for (const [path, name] of [
    ['cluster-workflow-templates', 'far'],
    ['workflow-templates/default', 'near'],
  ]) {
    await page.goto(`${server.url}/${path}/shared`);
    await expect(page.getByRole('link', { name: `${name}: Needs approval`, exact: true })).toBeVisible();
    await page.getByRole('link', { name: 'All runs' }).click();
    await expect(runsPage.rows).toHaveText([new RegExp(name)]);
  }
});

test("Argo's addresses lead to the same things here", async ({ page, api, unique, runsPage, runPage }) => {
  await api.apply(manifest('WorkflowTemplate', unique, specOf(APPROVAL)));
  const { metadata } = await api.submit(labelled(workflow(unique, shell('main', 'true')), { report: unique }));
  await api.waitFor(unique);
  for (const path of [
    `/archived-workflows/${api.namespace}?Prefix=${unique}`,
    `/reports/${api.namespace}?labels=report%3D${unique}`,
    `/workflows/${api.namespace}?Prefix=${unique}&finishedBefore=2999-01-01T00:00:00Z`,
  ]) {
    await page.goto(path);
    await expect(runsPage.rows).toHaveText([new RegExp(unique)]);
  }
  await page.goto(`/workflows?Prefix=${unique}&finishedBefore=2001-01-01T00:00:00Z`);
  await expect(page.getByText('No runs match')).toBeVisible();
  await page.goto(`/archived-workflows/${api.namespace}/${metadata.uid}`);
  await expect(runPage.status).toHaveText('Succeeded');
  await page.goto(`/workflow-templates/${api.namespace}`);
  await expect(page.getByRole('link', { name: unique })).toBeVisible();
  await page.goto('/cluster-workflow-templates');
  await expect(page.getByRole('button', { name: 'Cluster-wide' })).toBeVisible();
  await expect(page.getByRole('link', { name: unique })).toBeHidden();
  await page.goto('/login');
  await expect(runsPage.search).toBeVisible();
});
