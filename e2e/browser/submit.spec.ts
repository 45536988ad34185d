import { expect, test } from '@/testing/browser/fixtures';

const diamond = (prefix) => `apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: ${prefix}-
spec:
  entrypoint: diamond
  arguments:
    parameters:
      - {name: region, value: eu, enum: [eu, us]}
  templates:
    - name: diamond
      dag:
        tasks:
          - {name: top, template: say}
          - {name: left, template: say, depends: top}
          - {name: right, template: say, depends: top}
          - {name: bottom, template: say, depends: left && right}
    - name: say
      container: {image: busybox, command: [echo, "{{workflow.parameters.region}}"]}
`;

async function runsNamed(api, prefix) {
  const { items } = await api.call('GET', api.workflows());
  return (items ?? []).map(({ metadata }) => metadata.name).filter((name) => name.startsWith(prefix));
}

test('a pasted diamond is drawn, survives a reload, and runs once on a double click', { tag: '@core' }, async ({
  page,
  api,
  unique,
  submitPage,
}) => {
  await submitPage.open(api.namespace);
  await submitPage.paste(diamond(unique));
  await expect(submitPage.preview.getByText('bottom')).toBeVisible();
  await expect(page.getByText(/^Steps run (as|in) /)).toBeVisible();
  await page.reload();
  await expect(submitPage.editor).toContainText(unique);

  await page.getByLabel('region', { exact: true }).selectOption('us');
  await submitPage.submitButton.dblclick();
  const name = await submitPage.arrival();
  await expect(page.locator('header [data-status=succeeded]')).toBeVisible();
  expect((await api.get(name)).spec.arguments.parameters).toMatchObject([{ name: 'region', value: 'us' }]);
  expect(await runsNamed(api, unique)).toEqual([name]);
});

test('a faulty manifest names its place and creates nothing', async ({ api, unique, submitPage }) => {
  const text = diamond(unique);
  const faults = [
    [text.replace('entrypoint: diamond', 'entrypoint: diamond: round'), /Line 6 /],
    [text.replace('left, template: say', 'left, template: shout'), /Line 15 .*shout/],
    [text.replace('top, template: say', 'top, template: say, depends: bottom'), /Line 1[2-7] .*cycle/],
    [text.replace(/container: .*/, 'plugin: {slack: {}, teams: {}}'), /Line 1[89] .*plugin/],
  ];
  await submitPage.open(api.namespace);
  for (const [faulty, place] of faults) {
    await submitPage.paste(faulty);
    // Sent before the editor's own check has answered, so that the server has to refuse it.
    await submitPage.editor.press('ControlOrMeta+Enter');
    await expect(submitPage.problems).toContainText(place);
    await expect(submitPage.submitButton).toBeDisabled();
  }
  expect(await runsNamed(api, unique)).toEqual([]);
});

test('a file that holds a workflow and its template stores the template first', async ({
  page,
  api,
  unique,
  submitPage,
}) => {
  const template = diamond(unique)
    .replace('kind: Workflow', 'kind: WorkflowTemplate')
    .replace(/generateName: .*/, `name: ${unique}`);
  const run = `apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata: {name: ${unique}-run}\nspec: {workflowTemplateRef: {name: ${unique}}}\n`;
  await submitPage.open(api.namespace);
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], 'both.yaml'));
    return transfer;
  }, `${run}---\n${template}`);
  await submitPage.editor.dispatchEvent('drop', { dataTransfer });
  await expect(submitPage.preview.getByText('bottom')).toBeVisible();
  await submitPage.submitButton.click();
  expect((await api.waitFor(await submitPage.arrival())).status.phase).toBe('Succeeded');
});
