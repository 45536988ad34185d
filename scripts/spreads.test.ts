import { expect, test } from 'vitest';
import { withCheapSpreads } from './spreads';

test('an object that starts with a spread and goes on gets an empty one first, at any depth', () => {
  expect(withCheapSpreads('é = {...{...a, b}, c: {...d, ...e}}')).toBe(
    'é = {...{},...{...{},...a, b}, c: {...{},...d, ...e}}',
  );
});

test('copies, patterns, arrays and text stay as they are', () => {
  const code = 'const {...rest} = {...a}; f({b, ...c}, [...d, e], "{...f, g}", /{...h, i}/)';
  expect(withCheapSpreads(code)).toBe(code);
});
