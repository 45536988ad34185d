import { expect, test } from 'vitest';
import { NodeTree } from '@/lib/model/tree';
import { rootNode, SAMPLE_SPEC, taskNode } from '@/testing/contracts/store/samples';
import { Shelf } from './compressed-run-cache';

function run(name, status) {
  const nodes = NodeTree.of([rootNode(name), { ...taskNode(name, 'a'), message: 'héllo ✓' }]);
  return { metadata: { name }, spec: SAMPLE_SPEC, frozen: {}, status, nodes };
}

test('an ended run comes back equal after it was compressed, and an open one stays the same value', () => {
  const shelf = new Shelf();
  const [open, ended] = [run('open', { phase: 'Running' }), run('ended', { phase: 'Failed', finishedMs: 1 })];
  shelf.set('open', open);
  shelf.set('ended', ended);
  for (let index = 0; index < 200; index++) shelf.set(`other-${index}`, ended);
  const thawed = shelf.get('ended');
  expect(thawed).not.toBe(ended);
  expect({ ...thawed, nodes: thawed.nodes.children('ended') }).toEqual({
    ...ended,
    nodes: ended.nodes.children('ended'),
  });
  expect(shelf.get('open')).toBe(open);
});
