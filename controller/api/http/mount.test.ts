import { once } from 'node:events';
import { get } from 'node:http';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { NodeTree } from '@/lib/model/tree';
import { serve } from '@/testing/server';
import { openAccess } from '../auth/tokens';
import { createRouter, ROUTER_PATH } from '../routes/router';
import { mount } from './mount';

const DOWNLOAD = '/artifact-files/ns/workflows/run/node/outputs/out';
const run = { nodes: NodeTree.of([{ id: 'node', epoch: 0, outputs: { artifacts: [{ name: 'out' }] } }]) };

/** A server whose one artifact is what `open` gives. */
function serving(open) {
  const ports = { allRuns: { get: async () => run }, artifacts: { open: async (_run, _artifact, how) => open(how) } };
  return serve(
    mount(
      createRouter(
        { ...ports, access: openAccess, clock: systemClock, log: { error() {} } },
        { tokenOf: async () => undefined },
      ),
    ),
  );
}

test('the server sends every route to the router', () => {
  expect(createRouter({}).routes.filter(({ path }) => !ROUTER_PATH.test(path))).toEqual([]);
});

test('parameters are decoded once, and a long reply is compressed', async () => {
  const url = await serving(({ path }) => ({ kind: 'folder', files: Array(2000).fill(path) }));
  const reply = await fetch(`${url}${DOWNLOAD}/a%2520b/%C3%A9%20c/`);
  expect(reply.headers.get('content-encoding')).toBe('gzip');
  expect((await reply.json()).files[0]).toBe('a%20b/é c');
});

test.each([
  ['/api/v1/nothing', 404, 5],
  ['/api/v1/a/%2e%2e/info', 400, 3],
])('%s is refused in the shape of every error', async (path, status, code) => {
  const [reply] = await once(get(await serving(), { path }), 'response');
  const body = JSON.parse((await reply.toArray()).join(''));
  expect([reply.statusCode, body]).toEqual([status, { code, message: expect.any(String) }]);
});

test.each([undefined, 20])('a download of size %s that breaks off is not passed off as whole', async (size) => {
  async function* broken() {
    yield new Uint8Array(10);
    throw new Error('gone');
  }
  const url = await serving(() => ({ kind: 'file', size, stream: Readable.from(broken()) }));
  await expect(fetch(url + DOWNLOAD).then((reply) => reply.text())).rejects.toThrow();
});

test('a client that does not read holds the body back, and its leaving closes the source', async () => {
  let megabytes = 0;
  const stream = new Readable({ read: () => stream.push(++megabytes > 500 ? null : new Uint8Array(1e6)) });
  const url = await serving(() => ({ kind: 'file', stream }));
  const [reply] = await once(get(url + DOWNLOAD), 'response');
  reply.destroy();
  await expect.poll(() => stream.destroyed).toBe(true);
  expect(megabytes).toBeLessThan(100);
});
