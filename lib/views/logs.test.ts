import { expect, test } from 'vitest';
import { joinLines, lastRewrite, MAX_LINES } from './logs';

const lines = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, i) => ({ number: from + i, text: '' }));

test('lines that touch or overlap are joined once, and others are not', () => {
  expect(joinLines(lines(5, 9), lines(8, 12))).toEqual(lines(5, 12));
  expect(joinLines(lines(5, 9), lines(1, 4))).toEqual(lines(1, 9));
  expect(joinLines(lines(5, 9), lines(11, 12))).toBeUndefined();
});

test('the lines that exceed the limit go from the far end', () => {
  const held = lines(101, 100 + MAX_LINES);
  expect(joinLines(held, lines(1, 100))).toEqual(lines(1, MAX_LINES));
  expect(joinLines(held, lines(101 + MAX_LINES, 110 + MAX_LINES))).toEqual(lines(111, 110 + MAX_LINES));
});

test('a progress meter shows its last state', () => {
  expect(lastRewrite('10%\r55%\r100%\r')).toBe('100%');
});
