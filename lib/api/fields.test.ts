import { expect, test } from 'vitest';
import { parseProjection, project } from './fields';

const list = {
  metadata: { continue: 'x' },
  items: [{ metadata: { name: 'a', namespace: 'n' }, status: { phase: 'Running', nodes: { a: {} } } }],
};

test('no fields leave the value as it is', () => {
  expect(project(list, parseProjection(undefined))).toBe(list);
});

test('keeps the named paths, through lists, and no field that merely begins alike', () => {
  expect(project(list, parseProjection('items.metadata.name,items.status.phase'))).toEqual({
    items: [{ metadata: { name: 'a' }, status: { phase: 'Running' } }],
  });
});

test('a leading minus drops the named paths instead', () => {
  expect(project(list, parseProjection('-items.status.nodes,metadata'))).toEqual({
    items: [{ metadata: { name: 'a', namespace: 'n' }, status: { phase: 'Running' } }],
  });
});

test("a watch's paths may start at the frame", () => {
  const projection = parseProjection('result.type,result.object.metadata.name', 'result.object.');
  expect(project(list.items[0], projection)).toEqual({ metadata: { name: 'a' } });
});
