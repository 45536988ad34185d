import { expect, test } from 'vitest';
import { runsInTheWay } from './stuck';

const party = (workflow) => ({ namespace: 'ml', workflow, nodeId: `${workflow}-1` });
const mutex = (name, holders, queue) => ({
  lock: { kind: 'mutex', namespace: 'ml', name },
  limit: 1,
  holders: holders.map(party),
  queue: queue.map(party),
});

test('only the holders, and the waiters that lack several locks, can be in the way of a run', () => {
  const locks = [
    mutex('a', ['holder'], ['plain', 'greedy', 'asked', 'behind']),
    mutex('b', ['further'], ['holder']),
    mutex('c', ['other'], ['greedy']),
    mutex('d', ['unrelated'], ['waiter']),
  ];
  const names = (run) => [...runsInTheWay(locks, `ml/${run}`)].map((key) => key.slice(3)).sort();
  expect(names('asked')).toEqual(['asked', 'further', 'greedy', 'holder', 'other']);
  expect(names('unrelated')).toEqual(['unrelated']);
});
