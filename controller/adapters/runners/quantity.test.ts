import { expect, it } from 'vitest';
import { parseQuantity, resourceFieldOf } from './quantity';

it.for([
  ['500m', 0.5],
  [2, 2],
  ['1.5Gi', 1.5 * 2 ** 30],
  ['129M', 129e6],
  ['1e3', 1000],
  ['1E', 1e18],
])('reads the quantity %s', ([text, amount]) => {
  expect(parseQuantity(text)).toBe(amount);
});

it.for(['', 'lots', '1 Gi', '1.2.3', '1GB', '1e3m'])('refuses the quantity "%s"', (text) => {
  expect(() => parseQuantity(text)).toThrow('is not a quantity');
});

it('gives a resource field in its divisor, rounded up', () => {
  const resources = { limits: { cpu: '700m', memory: '64Mi' } };
  expect(resourceFieldOf(resources, { resource: 'limits.cpu' })).toBe('1');
  expect(resourceFieldOf(resources, { resource: 'limits.cpu', divisor: '1m' })).toBe('700');
  expect(resourceFieldOf(resources, { resource: 'requests.memory', divisor: '1Mi' })).toBe('64');
});
