import { expect, test } from 'vitest';
import { formatBytes, formatDuration, formatElapsed, ordinal, plural } from './quantities';

test.each([
  [-5, '0s'],
  [340, '340ms'],
  [999.7, '1s'],
  [59_999, '59s'],
  [252_000, '4m 12s'],
  [3_605_000, '1h'],
  [93_600_000, '1d 2h'],
])('%d ms reads %s', (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

test('a ticking figure has no milliseconds', () => {
  expect(formatElapsed(340)).toBe('0s');
});

test('counts, places and sizes read as people write them', () => {
  expect([plural(1, 'step'), plural(4997, 'step')]).toEqual(['1 step', '4,997 steps']);
  expect([3, 11, 22].map(ordinal)).toEqual(['third', '11th', '22nd']);
  expect([0, 1500, 200e6].map(formatBytes)).toEqual(['0 B', '1.5 kB', '200 MB']);
});
