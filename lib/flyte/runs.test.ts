import { expect, test } from 'vitest';
import { flyteRunRows, treeOrder } from './runs';

function action(actionName, parentActionName, type, reason) {
  const conditions = [{ type, status: 'True', reason, message: reason, lastTransitionTime: '2030-01-01T00:01:00Z' }];
  return {
    metadata: { namespace: 'test', name: actionName, creationTimestamp: '2030-01-01T00:00:00Z' },
    spec: { runName: 'run', actionName, parentActionName },
    status: { conditions },
  };
}

test('every action has one place in the tree, even with a missing parent or a cycle', () => {
  const parents = { a10: 'a0', a2: 'a0', a0: undefined, b: 'a2', orphan: 'gone', x: 'y', y: 'x' };
  const actions = Object.entries(parents).map(([actionName, parentActionName]) => ({
    actionName,
    parentActionName,
    createdMs: 0,
  }));
  const lines = treeOrder(actions).map(({ action, depth }) => '-'.repeat(depth) + action.actionName);
  expect(lines).toEqual(['a0', '-a2', '--b', '-a10', 'orphan', 'x', '-y']);
});

test('an open run shows what needs a person, and an ended one how its root ended', () => {
  const failedChild = action('a1', 'a0', 'Failed', 'PermanentFailure');
  const open = [
    action('a0', undefined, 'Progressing', 'Executing'),
    failedChild,
    action('ask', 'a0', 'Progressing', 'Paused'),
  ];
  expect(flyteRunRows(open)['test/run']).toMatchObject({
    status: 'suspended',
    reason: 'ask: Paused',
    actions: 3,
    ended: 1,
  });
  const ended = [failedChild, action('a0', undefined, 'Succeeded', 'Completed')];
  expect(flyteRunRows(ended)['test/run']).toMatchObject({
    status: 'succeeded',
    endedMs: Date.parse('2030-01-01T00:01:00Z'),
  });
});
