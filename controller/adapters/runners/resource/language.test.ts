import { expect, test } from 'vitest';
import { judgeOf } from './conditions';
import { parseFlags } from './flags';
import { renderJsonPath } from './json-path';

const OBJECT = {
  metadata: { name: 'job', labels: { 'app.kubernetes.io/name': 'x', 'a-b': 'y' } },
  status: {
    succeeded: 3,
    conditions: [
      { type: 'Ready', status: 'True', weight: 1 },
      { type: 'Done.', status: 'False', weight: 2 },
    ],
  },
};

test.each([
  ['{.metadata.name}', 'job'],
  ['name={$.metadata.name}/{status.succeeded}', 'name=job/3'],
  ['{.metadata.labels.app\\.kubernetes\\.io/name}{.metadata.labels.a-b}', 'xy'],
  ["{.metadata.labels['app\\.kubernetes\\.io/name']}", 'x'],
  ['{.status.conditions[*].type}', 'Ready Done.'],
  ['{.status.conditions[-1:].type}{..succeeded}', 'Done.3'],
  ['{.status.conditions[?(@.type=="Done.")].status}', 'False'],
  ['{.status.conditions[?(@.weight>1.5)].status}', 'False'],
  ['{range .status.conditions[*]}{.type}{"}\\t"}{end}', 'Ready}\tDone.}\t'],
  ['{.status.conditions[0]}', '{"type":"Ready","status":"True","weight":1}'],
  ['{.absent.field}', ''],
])('jsonPath %s gives %j', (template, text) => {
  expect(renderJsonPath(template, OBJECT)).toBe(text);
});

test.each([
  ['status.succeeded > 2', 'status.failed > 1', 'succeeded'],
  ['status.succeeded > 2, status.conditions.1.status == True', '', 'waiting'],
  ['status.succeeded > 2', 'status.failed, metadata.name in (job, other)', 'failed'],
  ['', 'status.constructor', 'succeeded'],
])('success on "%s" and failure on "%s" is %s', (successCondition, failureCondition, verdict) => {
  expect(judgeOf({ successCondition, failureCondition })(OBJECT)).toBe(verdict);
});

test('a condition that cannot be read is named', () => {
  expect(() => judgeOf({ failureCondition: 'a >> b' })).toThrow(/^failureCondition: /);
});

test.each([
  [
    ['pod', 'a', 'b'],
    [
      { type: 'pod', name: 'a' },
      { type: 'pod', name: 'b' },
    ],
    {},
  ],
  [['--wait', 'job/a', '-n=other'], [{ type: 'job', name: 'a' }], { wait: 'true', namespace: 'other' }],
  [
    ['cm,secret', '-l', 'a=b', '--validate=false'],
    [{ type: 'cm' }, { type: 'secret' }],
    { selector: 'a=b', validate: 'false' },
  ],
])('the flags %j are read as kubectl reads them', (flags, targets, values) => {
  expect(parseFlags(flags)).toEqual({ targets, values });
});

test('a flag that is not supported is named', () => {
  expect(() => parseFlags(['--prune'])).toThrow("the flag '--prune' is not supported");
});
