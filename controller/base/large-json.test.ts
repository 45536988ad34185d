import { expect, test } from 'vitest';
import { atOnce } from '@/lib/base/work';
import { ExactNumber } from '@/lib/model/json';
import { parseJson, stringifyJson } from '@/lib/model/json-text';
import { jsonChunks, parsingJson } from './large-json';

const AWKWARD = 'a "quoted", [text] {with} \\ é😀\n\ud800\\';
const rows = Array.from({ length: 3000 }, (_, index) => ({ index, text: AWKWARD, unset: undefined, in: [[{}], null] }));
const DOCUMENTS = {
  'a list': rows,
  'a run': { before: 1, nodes: rows, [AWKWARD]: rows, unset: undefined, id: new ExactNumber('9007199254740993') },
  'a map': Object.fromEntries([...rows.map((row) => [`key ${row.index}`, row]), ['__proto__', 1]]),
  'long texts among short ones': [1, AWKWARD.repeat(9000), undefined, 'x'.repeat(65_000), 'y'.repeat(65_500), 2],
  'deep nesting': [[[[[rows]]]]],
  'a long text': AWKWARD.repeat(9000),
  'a small value': { a: [] },
};

test.each(Object.entries(DOCUMENTS))('%s is written and read as in one call', (_, value) => {
  const text = stringifyJson(value);
  expect(Buffer.concat(atOnce(jsonChunks(value))).toString() === text).toBe(true);
  expect(stringifyJson(atOnce(parsingJson(text))) === text).toBe(true);
});

test('a large document gives many chances to pause', () => {
  expect([...jsonChunks({ rows })].length).toBeGreaterThan(rows.length);
  expect([...parsingJson(stringifyJson({ rows }))].length).toBeGreaterThan(10);
});

test('indented text is read too', () => {
  const text = JSON.stringify({ rows, more: [rows] }, null, 1);
  expect(JSON.stringify(atOnce(parsingJson(text))) === JSON.stringify(parseJson(text))).toBe(true);
});

test.each([',]', ',"]', ',[1]', '}]', ',,1]'])('a list that ends in %s is refused', (ending) => {
  expect(() => atOnce(parsingJson(stringifyJson(rows).slice(0, -1) + ending))).toThrow(SyntaxError);
});
