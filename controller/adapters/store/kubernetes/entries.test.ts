import { expect, test } from 'vitest';
import { atOnce } from '@/lib/base/work';
import { NEW_STATUS } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';
import { rootNode, taskNode } from '@/testing/stores/samples';
import { applyEntries } from './entries';

const [root, task] = [rootNode('run'), taskNode('run', 'a')];
const apply = (nodes) => atOnce(applyEntries(NodeTree.of([root, task]), { status: NEW_STATUS, nodes, removedIds: [] }));

test('entries that are malformed or make a cycle are refused', () => {
  expect(() => apply([{ ...root, parentId: task.id }])).toThrow('its own ancestor');
  expect(() => apply([{ id: 7 }])).toThrow('expected string');
});

test('a parent and its child may change places', () => {
  const tree = apply([
    { ...root, parentId: task.id },
    { ...task, parentId: '' },
  ]);
  expect([...tree.descendants('')].map(({ id }) => id)).toEqual([task.id, root.id]);
});
