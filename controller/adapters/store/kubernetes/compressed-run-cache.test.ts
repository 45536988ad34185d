import { expect, test } from 'vitest';
import { NodeTree } from '@/lib/model/tree';
import { rootNode, SAMPLE_SPEC, taskNode } from '@/testing/stores/samples';
import { CompressedRunCache } from './compressed-run-cache';

function run(name, status) {
  const nodes = NodeTree.of([rootNode(name), { ...taskNode(name, 'a'), message: 'héllo ✓' }]);
  return { metadata: { name }, spec: SAMPLE_SPEC, frozen: {}, status, nodes };
}

test('an ended run comes back equal after it was compressed, and an open one stays the same value', () => {
  const cache = new CompressedRunCache();
  const [open, ended] = [run('open', { phase: 'Running' }), run('ended', { phase: 'Failed', finishedMs: 1 })];
  cache.set('open', open);
  cache.set('ended', ended);
  for (let index = 0; index < 200; index++) cache.set(`other-${index}`, ended);
  const restored = cache.get('ended');
  expect(restored).not.toBe(ended);
  expect({ ...restored, nodes: restored.nodes.children('ended') }).toEqual({
    ...ended,
    nodes: ended.nodes.children('ended'),
  });
  expect(cache.get('open')).toBe(open);
});
