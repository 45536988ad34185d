import { expect, test } from 'vitest';
import { dumpYaml } from '../language/yaml/dump';
import { parseJson, stringifyJson } from './json-text';

test.each([
  '1234567890123456789',
  '[-9007199254740993,1,"exact"]',
  '{"a":{"b":123456789012345678901234567890},"text":":1234567890123456789"}',
  '{"a":0.12345678901234567890123}',
  '[1e999]',
])('%s is written as it was read', (text) => expect(stringifyJson(parseJson(text))).toBe(text));

test('a field named __proto__ stays a field beside a long number', () => {
  const text = '{"__proto__":{"admin":true},"id":1234567890123456789}';
  expect([parseJson(text).admin, stringifyJson(parseJson(text))]).toEqual([undefined, text]);
});

test('a long number is a number in YAML too', () => {
  expect(dumpYaml(parseJson('{"id":1234567890123456789}'))).toBe('id: 1234567890123456789\n');
});
