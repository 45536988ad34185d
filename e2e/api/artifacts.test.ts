import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { nodeCalled } from '@/testing/product/client';
import { all, resultsOf } from '@/testing/product/frames';
import { manifest, shell, specOf } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

const PAGE = '<script>alert(1)</script>';
const ODD_NAME = '<img src=x onerror=alert(1)> "é".html';
let server;
let ended;
const idOf = (step) => nodeCalled(ended, step).id;
const file = (rest, init) =>
  server.api.fetch(`/artifact-files/default/workflows/made/${idOf('make')}/outputs/${rest}`, init);

beforeAll(async () => {
  server = await startServer();
  const make = {
    ...shell(
      'make',
      `mkdir -p /tmp/site/sub; echo '${PAGE}' | tee /tmp/page.html > '/tmp/site/sub/${ODD_NAME}'; echo made`,
    ),
    outputs: {
      artifacts: [
        { name: 'packed', path: '/tmp/page.html' },
        { name: 'site', path: '/tmp/site', archive: { none: {} } },
      ],
    },
  };
  const take = { ...shell('take', 'true'), inputs: { artifacts: [{ name: 'given', path: '/tmp/given' }] } };
  const given = { artifacts: [{ name: 'given', from: '{{steps.make.outputs.artifacts.packed}}' }] };
  const steps = [[{ name: 'make', template: 'make' }], [{ name: 'take', template: 'take', arguments: given }]];
  await server.api.submit(manifest('Workflow', { name: 'made' }, specOf({ name: 'main', steps }, make, take)));
  ended = await server.api.waitFor('made');
});
afterAll(() => server?.stop());

test("each of Argo's routes gives the artifact as it is stored", async () => {
  const { uid } = ended.metadata;
  const paths = [
    `/artifacts/default/made/${idOf('make')}/packed`,
    `/artifacts-by-uid/${uid}/${idOf('make')}/packed`,
    `/input-artifacts/default/made/${idOf('take')}/given`,
    `/input-artifacts-by-uid/${uid}/${idOf('take')}/given`,
    `/artifact-files/default/archived-workflows/${uid}/${idOf('make')}/outputs/packed`,
  ];
  for (const path of paths) {
    const response = await server.api.fetch(path);
    expect([path, response.headers.get('content-disposition')]).toEqual([
      path,
      expect.stringContaining('filename="packed.tgz"'),
    ]);
    expect(gunzipSync(await response.arrayBuffer()).toString()).toContain(PAGE);
  }
});

test('neither a name nor a page that a step wrote can run as script', async () => {
  const listing = await file('site', { headers: { accept: 'text/html' } });
  const html = await listing.text();
  expect(html).not.toContain('<img');
  expect(listing.headers.get('content-security-policy')).toMatch(/^sandbox/);

  const link = new URL(/href="([^"]+)"/.exec(html)[1], listing.url);
  const page = await server.api.fetch(link.pathname);
  expect(await page.text()).toBe(`${PAGE}\n`);
  expect(Object.fromEntries(page.headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': expect.stringMatching(/^attachment; filename="[\w.-]+";/),
    'content-security-policy': expect.stringMatching(/^sandbox/),
    'x-content-type-options': 'nosniff',
  });
  expect(await (await file('site/')).json()).toEqual({ files: [`sub/${ODD_NAME}`] });
});

test.each(['site/..%2Fpacked.tgz', `site/${'..%2F'.repeat(5)}headway.db`, 'site/none', 'site/%00', 'none'])(
  '%s leads to nothing',
  async (path) => {
    expect([400, 404]).toContain((await file(path)).status);
  },
);

test('logs and artifacts outlive the workflow, and go with its history', async () => {
  await server.api.delete('made');
  expect((await file('packed')).status).toBe(200);
  expect(await all(resultsOf(await server.api.fetch(server.api.workflows('made', 'log'))))).toMatchObject([
    { content: 'made' },
  ]);
  await server.api.call('DELETE', `/api/v1/archived-workflows/${ended.metadata.uid}`);
  expect((await file('packed')).status).toBe(404);
});
