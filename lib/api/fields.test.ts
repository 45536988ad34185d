import { expect, test } from 'vitest';
import { keeps, parseProjection, project } from './fields';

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

test.each([
  [undefined, true],
  ['status', true],
  ['status.nodes.a.phase', true],
  ['status.phase,metadata', false],
  ['-status', false],
  ['-status.nodes', false],
  ['-status.nodes.a,status.phase', true],
])('the fields %s keep some of the nodes: %s', (fields, isKept) => {
  expect(keeps(parseProjection(fields), ['status', 'nodes'])).toBe(isKept);
  expect(project(list.items[0], parseProjection(fields)).status?.nodes !== undefined).toBe(isKept);
});
