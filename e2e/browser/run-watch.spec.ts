import { expectAccessible } from '@/testing/browser/accessibility';
import { expect, IS_REMOTE, test } from '@/testing/browser/fixtures';
import { shell } from '@/testing/browser/manifests';
import { runOf } from '@/testing/browser/run-page';

const gate = { name: 'gate', suspend: {} };
const quick = shell('quick', 'true');

test('future steps are drawn, a bar moves through three values with no reload, and the view stays put', {
  tag: '@core',
}, async ({ page, runPage, api }) => {
  const counting = shell(
    'count',
    'for i in $(seq 99); do echo "$i/100" >> $ARGO_PROGRESS_FILE; sleep 0.5; done; sleep 600',
  );
  const steps = [
    [{ name: 'gate', template: 'gate' }],
    [{ name: 'count', template: 'count' }],
    [{ name: 'last', template: 'quick' }],
  ];
  const run = await api.submit(runOf('watch', [{ name: 'main', steps }, gate, counting, quick]));
  await runPage.open(run);
  await expect(runPage.status).toHaveText('Needs approval');
  await expect(runPage.card('count')).toHaveAttribute('data-status', 'not-started');
  await expect(runPage.graph.locator('.react-flow__edge')).toHaveCount(2);
  await expect(runPage.graph).toHaveCSS('opacity', '1');
  const place = await runPage.card('last').boundingBox();
  let loads = 0;
  page.on('load', () => loads++);

  await api.act(run.metadata.name, 'resume');

  const bar = runPage.card('count').getByRole('progressbar');
  const seen = new Set(['0']);
  await expect
    .poll(async () => seen.add((await bar.getAttribute('aria-valuenow'))!).size, { intervals: [100] })
    .toBeGreaterThan(3);
  await expect(runPage.card('count')).toContainText(/\d+\/100 · ~.* left/);
  await expect(page.getByRole('progressbar', { name: 'Progress of the run' })).toHaveAttribute(
    'aria-valuetext',
    '1 of 3 steps',
  );
  expect(await runPage.card('last').boundingBox()).toEqual(place);
  expect(loads).toBe(0);
  await api.act(run.metadata.name, 'terminate');
});

test('the failed items of a loop show with their exit codes and last lines, without a click', {
  tag: '@core',
}, async ({ page, runPage, api }) => {
  const item = {
    ...shell(
      'item',
      'case {{inputs.parameters.n}} in 3|9) echo "bad row in {{inputs.parameters.n}}"; exit 3;; 12) echo "no disk"; exit 7;; esac',
    ),
    inputs: { parameters: [{ name: 'n' }] },
  };
  const each = {
    name: 'each',
    template: 'item',
    withSequence: { count: 14 },
    arguments: { parameters: [{ name: 'n', value: '{{item}}' }] },
  };
  const run = await api.submit(runOf('loop', [{ name: 'main', steps: [[each]] }, item]));
  await api.waitFor(run.metadata.name);
  await runPage.open(run);

  await expect(runPage.explanation.getByRole('listitem')).toHaveText([
    'each(3:3) and each(9:9) failed: Exit code 3',
    'each(12:12) failed: Exit code 7',
  ]);
  for (const line of ['bad row in 3', 'bad row in 9', 'no disk']) await expect(runPage.explanation).toContainText(line);
  await expect(page.getByText('11 of 14 steps')).toBeVisible();
  await expect(runPage.card('each')).toContainText('3 failed · 11 done');
  await expectAccessible(page);

  await page.keyboard.press('2');
  await expect(page.getByRole('row')).toHaveCount(6);
  await page.keyboard.press('n');
  await expect(runPage.row('each(3:3)')).toHaveAttribute('aria-selected', 'true');
  await expect(runPage.log).toContainText('bad row in 3');
  await expectAccessible(page);
});

test('a wait for a lock names its holder and the place in line, and stays on the timeline', {
  tag: '@core',
}, async ({ page, runPage, api, unique }) => {
  const locked = { ...gate, synchronization: { mutexes: [{ name: unique }] } };
  const submit = async () => {
    const run = await api.submit(
      runOf('lock', [{ name: 'main', steps: [[{ name: 'train', template: 'gate' }]] }, locked]),
    );
    await api.waitFor(run.metadata.name, ({ status }) => Object.keys(status?.nodes ?? {}).length === 3);
    return run;
  };
  const [holder, first, second] = [await submit(), await submit(), await submit()];
  await runPage.open(second);

  await expect(runPage.status).toHaveText('Waiting');
  await expect(runPage.explanation).toContainText(
    new RegExp(`train: Waiting .* for mutex ${unique}, 1 of 1 held, second in line`),
  );
  await expect(runPage.explanation.getByRole('link')).toHaveAttribute(
    'href',
    new RegExp(`/${holder.metadata.name}\\?nodeId=`),
  );
  const why = await api.call('GET', `/api/headway/runs/${api.namespace}/${second.metadata.name}/why`);
  expect(why).toMatchObject({ waits: [{ step: 'train', holders: [{ workflow: holder.metadata.name }] }] });

  await api.act(first.metadata.name, 'terminate');
  await expect(runPage.explanation).toContainText(/Waiting ([2-9]|\d\d)\d*[sm].* first in line/);
  await api.act(holder.metadata.name, 'resume');
  await runPage.explanation.getByRole('button', { name: 'Review' }).click();
  await runPage.panel.getByRole('button', { name: 'Approve' }).click();
  await expect(runPage.status).toHaveText('Succeeded');

  await runPage.open(second, 'tab=timeline');
  await expect(runPage.row('train')).toContainText(`Waiting for mutex ${unique}`);
  await expectAccessible(page);
});

test('an approval supplies outputs, and a skipped step shows its condition with the values', async ({
  page,
  runPage,
  api,
}) => {
  const approve = {
    ...gate,
    inputs: { parameters: [{ name: 'go', default: 'yes', enum: ['yes', 'no'] }] },
    outputs: { parameters: [{ name: 'go', valueFrom: { supplied: {} } }] },
  };
  const steps = [
    [{ name: 'ask', template: 'gate' }],
    [{ name: 'deploy', template: 'quick', when: '{{steps.ask.outputs.parameters.go}} == yes' }],
  ];
  await runPage.open(await api.submit(runOf('ask', [{ name: 'main', steps }, approve, quick])));

  await runPage.select('ask');
  await runPage.panel.getByRole('combobox', { name: 'go' }).selectOption('no');
  await expectAccessible(page);
  await runPage.panel.getByRole('button', { name: 'Approve' }).click();
  await expect(runPage.status).toHaveText('Succeeded');

  await expect(page.getByText(/^A step was approved by /)).toBeVisible();

  await page.keyboard.press('j');
  await expect(runPage.panel.locator('pre')).toHaveText(['{{steps.ask.outputs.parameters.go}} == yes', 'no == yes']);
});

test('a phone opens on the tree, and nothing overflows', async ({ page, runPage, api }) => {
  const name = 'a-step-with-a-name-that-is-much-too-long-for-any-phone';
  await page.setViewportSize({ width: 375, height: 740 });
  const run = await api.submit(runOf('phone', [{ name: 'main', steps: [[{ name, template: 'gate' }]] }, gate]));
  await runPage.open(run);
  await runPage.row(name).click();
  await expect(runPage.panel.getByRole('button', { name: 'Approve' })).toBeInViewport();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await api.act(run.metadata.name, 'terminate');
});

test('the panel shows values with their sources, the resolved template, and artifacts that cannot run', async ({
  page,
  runPage,
  api,
}) => {
  test.skip(IS_REMOTE, 'it needs an artifact repository');
  const report = {
    ...shell(
      'report',
      `mkdir /tmp/r; echo "<h1>{{inputs.parameters.title}}</h1><script>document.write('ran')</script>" > /tmp/r/a.html`,
    ),
    inputs: { parameters: [{ name: 'title' }] },
    outputs: { artifacts: [{ name: 'site', path: '/tmp/r' }] },
  };
  const write = {
    name: 'write',
    template: 'report',
    arguments: { parameters: [{ name: 'title', value: '{{workflow.parameters.of}}' }] },
  };
  const spec = { arguments: { parameters: [{ name: 'of', value: 'Sales' }] } };
  await runPage.open(await api.submit(runOf('panel', [{ name: 'main', steps: [[write]] }, report], spec)));
  await expect(runPage.status).toHaveText('Succeeded');
  await runPage.select('write');

  await runPage.showTab('Inputs/Outputs');
  await expect(runPage.panel).toContainText('titlefrom {{workflow.parameters.of}}Sales');
  await runPage.panel.getByRole('button', { name: 'site' }).click();
  await expect(page.frameLocator('iframe').locator('body')).toHaveText('Sales', { useInnerText: true });
  await runPage.showTab('YAML');
  await expect(runPage.panel).toContainText('<h1>Sales</h1>');
  await runPage.showTab('Events');
  await expect(runPage.panel.getByRole('listitem').last()).toContainText('Succeeded');
});

for (const view of ['graph', 'tree']) {
  test(`in the ${view}, a change to one step does not draw the others`, async ({ api, runPage }) => {
    const gate = (name) => ({ name, template: 'gate' });
    const templates = [
      { name: 'main', dag: { tasks: [{ name: 'done', template: 'brief' }, gate('one'), gate('two')] } },
      { name: 'gate', suspend: {} },
      { name: 'brief', suspend: { duration: '0' } },
    ];
    const run = await api.submit(runOf('drawn', templates));
    await runPage.open(run, `view=${view}`);
    const shown = (label) => (view === 'graph' ? runPage.card(label) : runPage.row(label));
    await expect(shown('done')).toHaveAttribute('data-status', 'succeeded');
    await expect(shown('one')).toHaveAttribute('data-status', 'suspended');
    // React gives an element a new object of props each time that its component is drawn.
    const wasDrawn = (label) =>
      shown(label).evaluate((element) => {
        const props = Object.entries(element).find(([key]) => key.startsWith('__reactProps'))[1];
        const isNew = element.seenProps !== props;
        element.seenProps = props;
        return isNew;
      });
    await Promise.all([wasDrawn('done'), wasDrawn('one')]);
    await api.act(run.metadata.name, 'resume', { nodeFieldSelector: 'displayName=one' });
    await expect(shown('one')).toHaveAttribute('data-status', 'succeeded');
    expect([await wasDrawn('done'), await wasDrawn('one')]).toEqual([false, true]);
  });
}
