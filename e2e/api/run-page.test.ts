import { afterAll, beforeAll, expect, test } from 'vitest';
import { linesOf } from '@/testing/product/frames';
import { manifest, script, shell, specOf } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

let server;
const read = (path: string, name = 'two') => server.api.call('GET', `/api/headway/runs/default/${name}/${path}`);

async function allMatches(query, name) {
  const matches = [];
  for (let next = '0:0:1'; next; ) {
    const page = await read(`logs/search?${query}&next=${next}`, name);
    matches.push(...page.matches);
    next = page.next;
  }
  return matches;
}

beforeAll(async () => {
  server = await startServer();
  const steps = [[{ name: 'a', template: 'count' }], [{ name: 'b', template: 'count' }]];
  await server.api.submit(
    manifest('Workflow', { name: 'two' }, specOf({ name: 'main', steps }, shell('count', 'seq -f "a.%g" 700'))),
  );
  await server.api.submit(script('one', 'seq 30'));
  await Promise.all(['one', 'two'].map((name) => server.api.waitFor(name)));
});
afterAll(() => server?.stop());

test('a search goes on from page to page and from step to step, and gives each match once', async () => {
  const found: string[] = [];
  let pages = 0;
  for (let next = ''; next !== undefined; pages++) {
    const page = await read(`logs/search?q=A.${next && `&next=${next}`}`);
    found.push(...page.matches.map(({ nodeId, number }) => `${nodeId} ${number}`));
    next = page.next;
  }
  expect([found.length, new Set(found).size]).toEqual([1400, 1400]);
  expect(pages).toBeGreaterThanOrEqual(3);
});

test('plain text is not taken for a pattern', async () => {
  expect(await allMatches('q=.7.')).toEqual([]);
  expect(await allMatches('q=%5C.70%24&regex=true')).toMatchObject([{ text: 'a.70', span: [1, 4] }, {}]);
});

test('a large pattern is matched against a long line, for the dashboard and for `argo logs --grep`', async () => {
  await server.api.submit(script('long', 'printf "%030000d\\n%030000d7\\n" 0 0'));
  await server.api.waitFor('long');
  const pattern = encodeURIComponent('\\d{200}[1-9]');
  const matches = await allMatches(`q=${pattern}&regex=true`, 'long');
  expect(matches).toMatchObject([{ number: 2, span: [29_800, 30_001] }]);
  const grepped = await (await server.api.fetch(`${server.api.workflows('long', 'log')}?grep=${pattern}`)).text();
  expect(grepped.match(/\d"/g)).toContain('7"');
  expect(grepped.trim().split('\n')).toHaveLength(1);
});

test('the download of a whole run names each line’s step', async () => {
  const lines = (await (await server.api.fetch('/api/headway/runs/default/two/logs/download')).text()).split('\n');
  expect([lines[0], lines[1399]]).toEqual(['a: a.1', 'b: a.700']);
});

test('a log that is followed again goes on after the last line sent', async () => {
  const params = { namespace: 'default', name: 'one', nodeId: 'one' };
  const body = JSON.stringify([{ id: 'tab.0', topic: 'log', params, cursor: '28' }]);
  for await (const line of linesOf(await server.api.fetch('/api/headway/live', { method: 'POST', body }))) {
    if (!line.startsWith('data: {')) continue;
    expect(JSON.parse(line.slice(6)).message).toMatchObject({
      lines: [{ text: '29' }, { text: '30' }],
      complete: true,
    });
    return;
  }
  expect.unreachable('the stream ended without the log');
});

test.each([
  ['logs?nodeId=nope', 404, 'has no node'],
  ['logs?nodeId=two', 400, 'expected a step that runs a container'],
  ['logs?nodeId=two&count=999999', 400, 'count'],
  ['logs/search?q=a&next=x', 400, 'next'],
  ['template?nodeId=two&epoch=4', 404, 'has no node'],
  ['artifact-preview?nodeId=two&side=outputs&artifact=none', 404, 'has no artifact'],
  ['comparison', 400, 'was not resubmitted'],
])('%s is refused with its reason', async (path, status, words) => {
  await expect(read(path)).rejects.toMatchObject({ status, message: expect.stringContaining(words) });
});

test('estimates come only from earlier runs of the same workflow', async () => {
  const run = async (generateName) => {
    const { name } = (await server.api.submit({ ...script('', 'true'), metadata: { generateName } })).metadata;
    await server.api.waitFor(name);
    return (await read('estimates', name)).estimates?.runCount;
  };
  expect([await run('etl-eu-'), await run('etl-'), await run('etl-')]).toEqual([undefined, undefined, 1]);
});
