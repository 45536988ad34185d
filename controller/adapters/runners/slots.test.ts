import { expect, it } from 'vitest';
import { Slots } from './slots';

it('serves runs in turn, and each run in order', async () => {
  const slots = new Slots(1);
  slots.seize();
  const served = [];
  const all = ['a1', 'a2', 'a3', 'b1', 'b2'].map(async (step) => {
    await slots.take(step[0], new AbortController().signal, () => {});
    served.push(step);
    slots.free();
  });
  slots.free();
  await Promise.all(all);
  expect(served).toEqual(['a1', 'b1', 'a2', 'b2', 'a3']);
});
