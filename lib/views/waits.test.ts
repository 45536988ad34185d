import { expect, test } from 'vitest';
import type { Awaited, LockRef } from '../model/waits';
import { describeWait, waitLabel } from './waits';

const nowMs = 240_500;
const gpu: LockRef = { kind: 'semaphore', namespace: 'ml', name: 'limits', key: 'gpu' };
const party = (workflow: string) => ({ namespace: 'ml', workflow, nodeId: `${workflow}-1` });

test.each<[Awaited, string]>([
  [{ kind: 'timer', reason: 'backoff', retry: 3, limit: 5, untilMs: 280_000 }, 'Retry 3 of 5 in 40s'],
  [{ kind: 'timer', reason: 'backoff', retry: 1, untilMs: 1000 }, 'Retry 1 now'],
  [{ kind: 'timer', reason: 'suspend', untilMs: 3_900_500 }, 'Sleeping, resumes in 1h 1m'],
  [{ kind: 'person', reason: 'approval' }, 'Needs approval, waiting 4m'],
  [
    { kind: 'slot', scope: 'template', limit: 2 },
    'Waiting 4m for a free slot: 2 of 2 slots in use (the template’s parallelism)',
  ],
  [
    { kind: 'step', state: 'starting', hold: { kind: 'image', detail: 'nope:1 cannot be pulled' } },
    'Waiting 4m for its image: nope:1 cannot be pulled',
  ],
  [{ kind: 'write', error: 'quota', failures: 7 }, 'The store rejects our write (7 tries in 4m): quota'],
  [{ kind: 'lock', locks: [gpu] }, 'Waiting 4m for semaphore limits/gpu'],
  [{ kind: 'controller' }, 'Waiting 4m for a controller to take it up'],
])('%j reads as a sentence', (wait, text) => {
  expect(describeWait({ ...wait, sinceMs: 0 }, { nowMs })).toBe(text);
});

test('a wait for a lock tells how full it is and the place in line', () => {
  const locks = [{ lock: gpu, limit: 2, holders: ['a', 'b'].map(party), queue: ['c', 'd', 'e'].map(party) }];
  expect(describeWait({ kind: 'lock', locks: [gpu], sinceMs: 0 }, { nowMs, locks, party: party('e') })).toBe(
    'Waiting 4m for semaphore limits/gpu, 2 of 2 held, third in line',
  );
});

test('a semaphore whose size cannot be read says why', () => {
  const locks = [{ lock: gpu, limit: 0, problem: 'ConfigMap limits is missing', holders: [], queue: [] }];
  expect(describeWait({ kind: 'lock', locks: [gpu], sinceMs: 0 }, { nowMs, locks })).toContain('limits is missing');
});

test('a label holds no time, so it stays true afterwards', () => {
  expect(waitLabel({ kind: 'timer', reason: 'backoff', retry: 2, limit: 3, sinceMs: 0 })).toBe(
    'Backing off before retry 2 of 3',
  );
});
