import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { HeadwayError } from '@/lib/model/errors';
import { ManualClock } from '@/testing/manual-clock';
import { argoStream, streamReply } from './stream';

const report = vi.fn();
const request = new Request('http://localhost/');
const host = { request, signal: request.signal, report, clock: new ManualClock(0) };

async function* failingAfterOne(error) {
  yield ['one'];
  throw error;
}

test('makes items only as fast as they are read, and stops when the reader goes', async () => {
  const seen = { made: 0, closed: false };
  async function* endless() {
    try {
      for (;;) yield [++seen.made];
    } finally {
      seen.closed = true;
    }
  }
  const { body } = await argoStream(host, async (signal) => Object.assign(seen, { signal }) && endless());
  const reader = body.getReader();
  for (let reads = 0; reads < 5; reads += 1) await reader.read();
  await nextTurn();
  expect(seen.made).toBeLessThanOrEqual(6);

  await reader.cancel();
  await nextTurn();
  expect([seen.closed, seen.signal.aborted]).toEqual([true, true]);
});

test('a failure is the last frame, in its own words only if it was expected', async () => {
  const textOf = async (error) => (await argoStream(host, async () => failingAfterOne(error))).text();
  expect(await textOf(new HeadwayError('Unavailable', 'away'))).toBe(
    '{"result":"one"}\n{"error":{"code":14,"message":"away"}}\n',
  );
  const bug = new Error('password=hunter2');
  expect(await textOf(bug)).not.toContain('hunter2');
  expect(report).toHaveBeenCalledWith(bug);
});

test('a download that breaks is cut, not passed off as whole', async () => {
  const response = await streamReply(host, async () => failingAfterOne(new Error('gone')), {
    headers: {},
    item: String,
  });
  await expect(response.text()).rejects.toThrow('gone');
});
