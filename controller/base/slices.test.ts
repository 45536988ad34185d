import { expect, test } from 'vitest';
import { collect } from '@/lib/base/work';
import { systemClock } from './clock';
import { inSlices } from './slices';

test('several long works take turns, one in each turn of the event loop', async () => {
  let [nowMs, turn] = [0, 0];
  const clock = { ...systemClock, now: () => (nowMs += 100) };
  const count = () => {
    turn += 1;
    counting = setImmediate(count);
  };
  let counting = setImmediate(count);
  const turnsOf = () =>
    inSlices(
      collect(Array(160).keys(), () => turn),
      clock,
    );
  const [first, second] = await Promise.all([turnsOf(), turnsOf()]);
  clearImmediate(counting);
  expect([first.length, new Set(first).size, new Set(second).size]).toEqual([160, 10, 10]);
  expect(first.filter((each) => each > 0 && second.includes(each))).toEqual([]);
});

test('quick work is done before the call returns', async () => {
  const seen = [];
  const done = inSlices(
    collect(Array(100).keys(), (item) => seen.push(item)),
    { ...systemClock, now: () => 0 },
  );
  expect(seen).toHaveLength(100);
  await done;
});
