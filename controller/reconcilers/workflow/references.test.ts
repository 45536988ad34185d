import { expect, test } from 'vitest';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Bench } from '@/testing/workflow-controller';

test('a pass ends even if the name of what it reads depends on the time', async () => {
  const bench = new Bench();
  const read = [];
  bench.store.objects.get = async (_, { name }) => {
    read.push(name);
    await new Promise((resolve) => bench.clock.after(1, resolve));
    return undefined;
  };
  const memoize = { key: 'k', cache: { configMap: { name: 'cache-{{=sprig.randNumeric(9)}}' } } };
  await bench.submit('wf', workflow(leaf('main', { memoize })));
  expect([read.length, bench.started.length]).toEqual([1, 1]);
});
