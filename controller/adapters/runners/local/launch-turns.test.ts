import { expect, it } from 'vitest';
import { launchTurn } from './launch-turns';

it('lets other work in between the launches of a burst', async () => {
  let launched = 0;
  const all = Promise.all(Array.from({ length: 20 }, () => launchTurn().then(() => launched++)));
  const seen = new Set();
  while (launched < 20) await new Promise((resolve) => setImmediate(resolve)).then(() => seen.add(launched));
  await all;
  expect([...seen].filter(Boolean)).toEqual([8, 16, 20]);
});
