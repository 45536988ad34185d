import { describe, expect, test } from 'vitest';
import { atOnce } from '@/lib/base/work';
import { parseJson, stringifyJson } from '@/lib/model/json-text';
import { decode } from './decode';
import { encode, encoding } from './encode';

const bytes = (hex) => Buffer.from(hex.replaceAll(' ', ''), 'hex');
const hex = (text) => Buffer.from(text).toString('hex');

describe('bytes worked out from the protobuf encoding', () => {
  test.each([
    ['a time', 'k8s.Time', '"1970-01-01T00:05:00Z"', '08 ac02 10 00'],
    ['a time in microseconds', 'k8s.MicroTime', '"1970-01-01T00:00:01.000001Z"', '08 01 10 e807'],
    ['a number or text, as a number', 'k8s.IntOrString', '-1', '08 00 10 ffffffffffffffffff01'],
    ['a number or text, as text', 'k8s.IntOrString', '"5"', '08 01 1a 01 35'],
    ['a quantity', 'k8s.Quantity', '"1Gi"', `0a 03 ${hex('1Gi')}`],
    ['an item, with all its digits', 'Item', '[9007199254740993]', `0a 12 ${hex('[9007199254740993]')}`],
    ['an amount', 'Amount', '2.5', `0a 03 ${hex('2.5')}`],
    ['a plugin', 'Plugin', '{"a":{}}', `0a 0a 0a 08 ${hex('{"a":{}}')}`],
    ['a group of steps', 'ParallelSteps', '[{"name":"a"}]', '0a 03 0a 01 61'],
    ['an inline struct', 'ScriptTemplate', '{"image":"a","source":"b"}', '0a 03 12 01 61 12 01 62'],
    ['a name that only JSON has', 'SubmitOpts', '{"entryPoint":"a"}', '22 01 61'],
    ['a pointer to zero', 'Parameter', '{"value":""}', '1a 00'],
    ['a long integer', 'k8s.ListOptions', '{"limit":9007199254740993}', '38 8180808080808010'],
    ['an enum', 'GetSyncLimitRequest', '{"type":"DATABASE"}', '08 01'],
    ['bytes', 'HTTPBodySource', '{"bytes":"/w=="}', '0a 01 ff'],
    ['a byte order mark', 'LogEntry', '{"content":"\ufeff"}', '0a 03 efbbbf'],
    ['any key', 'Metadata', '{"labels":{"__proto__":""}}', `12 0d 0a 09 ${hex('__proto__')} 12 00`],
  ])('%s', (_, type, json, wire) => {
    expect(encode(type, parseJson(json))).toEqual(bytes(wire));
    expect(stringifyJson(decode(type, bytes(wire)))).toBe(json);
  });
});

test("Go's zero values are left out where its JSON leaves them out", () => {
  expect(decode('Parameter', bytes('0a 00 2a 00'))).toEqual({ name: '' });
  expect(decode('WorkflowStatus', bytes('0a 00 12 00'))).toEqual({});
});

test('a list of numbers may be packed', () => {
  const expected = { supplementalGroups: [1, 2] };
  expect(decode('k8s.PodSecurityContext', bytes('22 02 01 02'))).toEqual(expected);
  expect(decode('k8s.PodSecurityContext', bytes('20 01 20 02'))).toEqual(expected);
});

test('a number or a boolean where Go has text is sent as text', () => {
  const sent = encode('Parameter', { name: 'a', value: 3, enum: [true, 'b'] });
  expect(decode('Parameter', sent)).toEqual({ name: 'a', value: '3', enum: ['true', 'b'] });
  expect(decode('k8s.Quantity', encode('k8s.Quantity', 0.5))).toBe('0.5');
});

test('an unknown field is refused, unless it holds nothing', () => {
  expect(decode('LogEntry', bytes('48 00 52 00 5a 04 0a 00 10 00'))).toEqual({});
  for (const wire of ['48 01', '4a 01 61', '4a 03 0a 01 61'])
    expect(() => decode('LogEntry', bytes(wire))).toThrow('LogEntry has no field number 9');
});

test.each([
  ['cut short', 'LogEntry', '0a 05 61', 'is not a LogEntry'],
  ['of another type', 'LogEntry', '08 01', 'content is not a string'],
  ['an item that is not JSON', 'Item', `0a 03 ${hex('1,2')}`, 'not JSON'],
  ['a time out of range', 'k8s.Time', '08 ffffffffffffffff7f', 'out of range'],
])('a request that is %s is refused', (_, type, wire, message) => {
  const refusal = { code: 'Invalid', message: expect.stringContaining(message) };
  expect(() => decode(type, bytes(wire))).toThrow(expect.objectContaining(refusal));
});

test('depth and the number of values are limited as in JSON', () => {
  let template = {};
  for (let level = 0; level < 40; level++) template = { dag: { tasks: [{ inline: template }] } };
  expect(() => decode('Template', encode('Template', template))).toThrow('nested more than 100 levels');
  expect(() => decode('LabelKeys', Buffer.alloc(4_000_002, bytes('0a 00')))).toThrow('more than 150000 values');
});

test('a large message that is put together from its members has the same bytes', () => {
  const ids = Array.from({ length: 3000 }, (_, index) => `node-${index}`);
  const node = (id) => ({ id, startedAt: '2030-01-01T00:00:00Z', message: undefined, daemoned: true });
  const nodes = { ...Object.fromEntries(ids.map((id) => [id, node(id)])), top: { children: ids }, unset: undefined };
  const event = { type: 'ADDED', object: { metadata: { name: 'é' }, status: { phase: 'Running', nodes } } };
  const whole = encode('WorkflowWatchEvent', JSON.parse(JSON.stringify(event)));
  expect(atOnce(encoding('WorkflowWatchEvent', event)).equals(whole)).toBe(true);
  expect([...encoding('WorkflowWatchEvent', event)].length).toBeGreaterThan(ids.length);
});
