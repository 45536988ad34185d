import { expect, test } from 'vitest';
import { readJson } from './body';

const read = (body) => readJson(new Request('http://localhost/', { method: 'POST', body }));

test.each([
  ['nested too deeply', '['.repeat(101), 'nested more than 100'],
  ['of too many values', `[${'0,'.repeat(2_000_000)}`, 'more than 150000 values'],
  ['that is too long', ' '.repeat(17 * 1024 * 1024), 'larger than 16 MiB'],
])('a body %s is refused before it is parsed', async (_, body, message) => {
  await expect(read(body)).rejects.toThrow(message);
});

test('brackets in a text are not nesting, also after a quote or a backslash', async () => {
  const value = ['\\', `"${'['.repeat(200)}`];
  expect(await read(JSON.stringify(value))).toEqual(value);
});
