import { once } from 'node:events';
import { get } from 'node:http';
import { expect, test } from 'vitest';
import { serve } from '@/testing/server';
import { answerWith } from './fetch-adapter';

const serving = (route) =>
  serve((incoming, outgoing) => answerWith(route, incoming, outgoing).catch(() => outgoing.destroy()));

test('a route gets the request, and the client its reply, compressed if it is long', async () => {
  const url = await serving(async (request) => {
    const seen = [request.method, new URL(request.url).search, request.headers.get('x-a'), await request.text()];
    return Response.json(seen, { status: 201 });
  });
  const body = 'é'.repeat(100_000);
  const reply = await fetch(`${url}/?q=1`, { method: 'PUT', headers: { 'x-a': 'b' }, body });
  expect([reply.status, reply.headers.get('content-encoding')]).toEqual([201, 'gzip']);
  expect(await reply.json()).toEqual(['PUT', '?q=1', 'b', body]);
});

test('a body that breaks off is not passed off as whole', async () => {
  const body = new ReadableStream({
    start: (out) => out.enqueue(new Uint8Array(10)),
    pull: (out) => out.error(new Error('gone')),
  });
  const url = await serving(async () => new Response(body));
  await expect(fetch(url).then((reply) => reply.text())).rejects.toThrow();
});

test('a client that does not read holds the body back, and its leaving ends both body and request', async () => {
  const seen = { megabytes: 0, isCancelled: false, signal: undefined };
  const body = new ReadableStream({
    pull(out) {
      if (++seen.megabytes > 500) out.close();
      else out.enqueue(new Uint8Array(1e6));
    },
    cancel: () => void Object.assign(seen, { isCancelled: true }),
  });
  const url = await serving(async ({ signal }) => Object.assign(seen, { signal }) && new Response(body));
  const [reply] = await once(get(url), 'response');
  reply.destroy();
  await expect.poll(() => seen.isCancelled).toBe(true);
  expect(seen.signal.aborted).toBe(true);
  expect(seen.megabytes).toBeLessThan(100);
});
