import { expect, test } from 'vitest';
import { dependsOf } from './depends';

const tasks = { tolerant: { name: 'tolerant', continueOn: { failed: true } } };
const read = (task) => dependsOf({ name: 't', ...task }, (name) => tasks[name]);
const holds = (task, results) => read(task).holds((name) => ({ [results[name]]: true }));

test.each([
  ['a', { a: 'Succeeded' }, true],
  ['a', { a: 'Skipped' }, true],
  ['a', { a: 'Daemoned' }, true],
  ['a', { a: 'Omitted' }, false],
  ['a', { a: 'Failed' }, false],
  ['a.Failed || b && c', { a: 'Failed', b: 'Failed', c: 'Failed' }, true],
  ['(a.Failed || b) && c', { a: 'Failed', b: 'Failed', c: 'Failed' }, false],
  ['!a-1.Errored&&b.AnySucceeded', { 'a-1': 'Failed', b: 'AnySucceeded' }, true],
])('%s with %j is %s', (depends, results, expected) => expect(holds({ depends }, results)).toBe(expected));

test('dependencies honour the continueOn of the task that they name', () => {
  expect(holds({ dependencies: ['tolerant'] }, { tolerant: 'Failed' })).toBe(true);
  expect(holds({ dependencies: ['tolerant'] }, { tolerant: 'Errored' })).toBe(false);
  expect(holds({}, {})).toBe(true);
});

test('names each task once, even among thousands', () => {
  expect(read({ depends: 'a.Failed || a || b.AllFailed' })).toMatchObject({ names: ['a', 'b'], loopNames: ['b'] });
  const many = Array.from({ length: 20_000 }, (_, index) => `t${index}`);
  expect(read({ depends: many.join(' && ') }).names).toEqual(many);
});

test.each(['a &&', 'a b', '(a', 'a.Done', 'a & b'])('refuses %s, and says where', (depends) =>
  expect(() => read({ depends })).toThrow(/at character \d/),
);
