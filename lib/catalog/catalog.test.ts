import { describe, expect, it } from 'vitest';
import { LEDGER_ANNOTATION } from '../cron/ledger';
import { ANNOTATION } from '../model/labels';
import { NodeTree } from '../model/tree';
import { cronHistory } from './cron-history';
import { stepCells, stepRows } from './step-grid';

const node = (id, parentId, type, more = {}) => ({
  id,
  name: id,
  displayName: id,
  call: id,
  parentId,
  type,
  role: 'child',
  index: 0,
  phase: 'Succeeded',
  startedMs: 0,
  ...more,
});

describe('the steps-by-runs grid', () => {
  it('names nested steps by their path, and takes a loop as one', () => {
    const nodes = NodeTree.of([
      node('run-x7', '', 'Steps'),
      node('[0]', 'run-x7', 'StepGroup'),
      node('prepare', '[0]', 'DAG'),
      node('fetch', 'prepare', 'Retry'),
      node('fetch(0)', 'fetch', 'Pod', { role: 'attempt', phase: 'Failed' }),
      node('fetch(1)', 'fetch', 'Pod', { role: 'attempt', index: 1 }),
      node('shards', '[0]', 'TaskGroup', { index: 1 }),
      node('shards(0)', 'shards', 'Pod'),
      node('load', '[0]', 'Pod', { index: 2 }),
      node('run-x7.onExit', '', 'Pod', { role: 'hook', hook: { of: '', name: 'exit' } }),
    ]);
    const cells = stepCells(nodes, [node('load', '[0]', 'Pod', { phase: 'Failed' })]);
    expect(cells.map(({ path, mended }) => [path, mended])).toEqual([
      ['prepare / fetch', true],
      ['shards', false],
      ['load', true],
      ['on exit', false],
    ]);
  });

  it.each([
    ['succeeded failed succeeded', true],
    ['failed skipped succeeded error', true],
    ['failed failed succeeded', false],
    ['succeeded stopped succeeded', false],
  ])('takes %s as flaky: %s', (statuses, flaky) => {
    const runs = statuses.split(' ').map((status) => ({ cells: [{ path: 'step', status }] }));
    expect(stepRows(runs)).toMatchObject([{ path: 'step', flaky }]);
  });
});

it("a schedule's history offers only the passed slots that nobody has run", () => {
  const hour = (count) => Date.UTC(2026, 0, 1, count);
  const passed = { outcome: 'skipped', reason: 'still running', firstMs: hour(2), lastMs: hour(4), count: 3 };
  const ledger = { machineZone: 'UTC', throughMs: hour(5), passed: [passed] };
  const cron = {
    metadata: { annotations: { [LEDGER_ANNOTATION]: JSON.stringify(ledger) } },
    spec: { schedules: ['0 * * * *'] },
  };
  const runs = [1, 3].map((count) => ({
    createdMs: hour(9),
    annotations: { [ANNOTATION.scheduledTime]: new Date(hour(count)).toISOString() },
  }));
  expect(cronHistory(cron, runs)).toEqual([
    { slotMs: hour(4), passed, unrunMs: [hour(4), hour(2)] },
    { slotMs: hour(3), run: runs[1] },
    { slotMs: hour(1), run: runs[0] },
  ]);
});
