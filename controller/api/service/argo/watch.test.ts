import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { jsonChunks } from '@/controller/base/large-json';
import { Emitter } from '@/lib/base/emitter';
import { NodeTree } from '@/lib/model/tree';
import { ManualClock } from '@/testing/manual-clock';
import { rootNode, taskNode } from '@/testing/stores/samples';
import { watchWorkflows } from './watch';

function setUp() {
  const events = new Emitter();
  const clock = new ManualClock(0);
  const runs = { list: async () => ({ runs: [] }), watch: (listener) => events.subscribe(listener) };
  const context = { store: { runs }, clock, access: { allows: async () => true }, caller: { name: 'ana' } };
  const gone = new AbortController();
  onTestFinished(() => gone.abort());
  const encoder = vi.fn(jsonChunks);
  let version = 0;
  return {
    encoder,
    change: async (name, { phase = 'Running', nodes = NodeTree.empty, type = 'changed', thenMs = 0 } = {}) => {
      const metadata = { namespace: 'ml', name, uid: name, resourceVersion: String(++version) };
      events.emit({ type, run: { metadata, spec: {}, frozen: {}, status: { phase, epoch: 0 }, nodes } });
      if (thenMs >= 0) await clock.advance(thenMs);
    },
    /** Gives the function that reads the next batch. */
    watch: async () => {
      const batches = (await watchWorkflows(context, { namespace: 'ml', query: {} }, gone.signal))[
        Symbol.asyncIterator
      ]();
      return async () => {
        const chunks = await Promise.all((await batches.next()).value.map((event) => event.encoded(encoder)));
        return chunks
          .map((each) => JSON.parse(Buffer.concat(each).toString()))
          .map(({ type, object: { metadata } }) => `${type} ${metadata.name} ${metadata.resourceVersion}`);
      };
    },
  };
}

test('a change is encoded once for all watchers', async () => {
  const { change, watch, encoder } = setUp();
  const watchers = await Promise.all(Array.from({ length: 20 }, watch));
  await change('a');
  expect(await Promise.all(watchers.map((next) => next()))).toEqual(Array(20).fill(['ADDED a 1']));
  expect(encoder).toHaveBeenCalledTimes(1);
});

test('a watcher that has not read gets each run as it is now, and nothing is encoded for it meanwhile', async () => {
  const { change, watch, encoder } = setUp();
  const next = await watch();
  for (const name of ['a', 'b', 'a', 'brief', 'a']) await change(name, { thenMs: 1000 });
  await change('brief', { type: 'deleted' });
  expect(encoder).not.toHaveBeenCalled();
  expect(await next()).toEqual(['ADDED a 5', 'ADDED b 2']);
});

test("a large run's changes rest, but other runs and its own end do not wait for that", async () => {
  const { change, watch } = setUp();
  const tasks = Array.from({ length: 2000 }, (_, index) => taskNode('big', `t${index}`, index));
  const nodes = NodeTree.of([rootNode('big'), ...tasks]);
  const next = await watch();
  await change('big', { nodes });
  expect(await next()).toEqual(['ADDED big 1']);
  await change('big', { nodes });
  await change('small', { thenMs: 260 });
  expect(await next()).toEqual(['ADDED small 3']);
  await change('big', { nodes, phase: 'Succeeded', thenMs: 10 });
  expect(await next()).toEqual(['MODIFIED big 4']);
});

test('a watcher that falls 10,000 runs behind is told to start again', async () => {
  const { change, watch } = setUp();
  const next = await watch();
  for (let index = 0; index < 10_000; index += 1) void change(`run-${index}`, { thenMs: -1 });
  await change('one-more');
  await expect(next()).rejects.toMatchObject({ code: 'Unavailable' });
});

test.each([
  ['deleted', { type: 'deleted', phase: 'Failed' }, 'DELETED'],
  ['retried', {}, 'MODIFIED'],
])('the end of a run is sent although the run is %s before the next round', async (_, following, type) => {
  const { change, watch } = setUp();
  const next = await watch();
  const first = next();
  await change('a', { phase: 'Failed', thenMs: -1 });
  await change('a', { ...following, thenMs: -1 });
  await nextTurn();
  await change('b');
  expect([await first, await next()]).toEqual([['ADDED a 1'], [`${type} a 2`, 'ADDED b 3']]);
});
