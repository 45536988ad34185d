import { expect, test } from 'vitest';
import { dependsOf } from './depends';
import { evaluateWhen } from './when';

const bracketed = (count, inner) => '('.repeat(count) + inner + ')'.repeat(count);

test.each([
  ['when', (count) => evaluateWhen(bracketed(count, 'true'))],
  [
    'depends',
    (count) => dependsOf({ depends: bracketed(count, 'a') }, () => undefined).holds(() => ({ Succeeded: true })),
  ],
])('%s takes 250 brackets and no more', (_, holds) => {
  expect(holds(250)).toBe(true);
  expect(() => holds(251)).toThrow('500 levels deep');
});

test('a when may hold a long text, but not tokens without end', () => {
  expect(evaluateWhen(`'${'x'.repeat(1_000_000)}' != x`)).toBe(true);
  expect(() => evaluateWhen(`a in (${'b,'.repeat(25_000)}c)`)).toThrow('50000 names');
});
