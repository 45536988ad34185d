import { expect, test } from 'vitest';
import { joinLines, MAX_LINES, withStyles } from './logs';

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

const shown = (...texts) =>
  withStyles(texts.map((text, index) => ({ number: index + 1, text }))).map(({ parts }) =>
    parts.map(({ text, styles, link }) =>
      [text, styles.join('').replaceAll('\u001b', ''), link].filter(Boolean).join('|'),
    ),
  );

test('a progress meter shows its last state', () => {
  expect(shown('10%\r\u001b[32m55%\r100%\r')).toEqual([['100%|[32m']]);
});

test('a colour goes on until it is reset, and other sequences leave no trace', () => {
  expect(shown('\u001b[31ma', 'b\u001b(B\u001b[mc', '\u001b]0;title\u0007\u001b[2Kd')).toEqual([
    ['a|[31m'],
    ['b|[31m', 'c|[m'],
    ['d|[m'],
  ]);
});

test('only a link to the web is a link', () => {
  const link = (url) => `\u001b]8;;${url}\u001b\\here\u001b]8;;\u001b\\.`;
  expect(shown(link('https://example.com/a;b'), link('javascript:alert(1)'))).toEqual([
    ['here|https://example.com/a;b', '.'],
    ['here', '.'],
  ]);
});
