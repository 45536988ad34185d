import { expect, test } from 'vitest';
import { parseConfig } from './read';

const parse = (text) => parseConfig(text, 'c.yaml');

test('an empty file is the defaults', () => {
  expect(parse('# nothing\n')).toEqual({ config: {}, warnings: [] });
});

test('names every unknown key and wrong value at once', () => {
  expect(() => parse('paralelism: 1\nworkflowRestrictions: {templateReferencing: Loose, x: 1}')).toThrow(
    /workflowRestrictions.templateReferencing: .*"Strict"[^]*unknown key "workflowRestrictions.x"[^]*unknown key "paralelism"/,
  );
});

test("a key of Argo's that has no effect is warned of by name", () => {
  expect(parse('navColor: red\nparallelism: 2')).toEqual({
    config: { parallelism: 2 },
    warnings: [expect.stringContaining('"navColor"')],
  });
});

test.each([
  ['a key for each setting', { parallelism: '3', workflowRestrictions: 'templateReferencing: Strict\n' }],
  ['all under "config"', { config: 'parallelism: 3\nworkflowRestrictions: {templateReferencing: Strict}' }],
])('reads a whole ConfigMap with %s', (_, data) => {
  const { config } = parse(JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', data }));
  expect(config).toEqual({ parallelism: 3, workflowRestrictions: { templateReferencing: 'Strict' } });
});

test('workflowDefaults may be any part of a workflow, but only of a workflow', () => {
  const defaults = 'workflowDefaults: {spec: {podGC: {strategy: OnPodSuccess}, templateDefaults: {timeout: 1m}}}';
  expect(parse(defaults).config.workflowDefaults.spec.podGC).toEqual({ strategy: 'OnPodSuccess' });
  expect(() => parse('workflowDefaults: {spec: {paralelism: 1}}')).toThrow(
    /workflowDefaults.spec.paralelism: .*parallelism/,
  );
});

test('broken YAML is placed, and not quoted', () => {
  expect(() => parse('a: hunter2\n b: [')).toThrow(/^c\.yaml: [^\n]*\(2:\d+\)$/);
});
