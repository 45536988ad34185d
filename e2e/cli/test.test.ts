import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { headway } from '@/testing/product/cli';
import { scratch } from '@/testing/product/scratch';
import { manifestText } from '@/testing/workflow-tests';

const WORKFLOW = manifestText(`
  entrypoint: main
  templates:
    - name: main
      steps:
        - - {name: count, template: count}
        - - {name: ask, template: ask, when: "{{steps.count.outputs.result}} > 2"}
    - {name: count, script: {image: alpine, command: [sh], source: "echo $((1 + 2))"}}
    - {name: ask, suspend: {}}`);

const testOf = (name, spec) =>
  manifestText(`\n  files: [w.yaml]\n  ${spec}`, { kind: 'WorkflowTest', metadata: `{name: "${name}"}` });

test('the tests of our examples pass and reach everything, and --failures finds nothing in them', async () => {
  const [tested, tried] = await Promise.all([
    headway(['test', 'examples']),
    headway(['test', '--failures', 'examples']),
  ]);
  expect(tested).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Reached (\d+) of \1 templates, and (\d+) of \2/),
  });
  expect(tried).toMatchObject({ code: 0, stdout: expect.stringContaining('5 workflows: 0 findings.') });
});

test('the settings of real steps draw no warning, unlike those that a test has no use for', async () => {
  const cwd = scratch({
    'w.yaml': WORKFLOW,
    'a.yaml': testOf('few', 'stubs: [{step: count, result: 1}]\n  expect: {phase: Succeeded}'),
    'config.yaml': { local: { hostPaths: ['/data'] }, doctor: { stuckAfterSeconds: 60 } },
  });
  const { code, stderr } = await headway(['test', 'a.yaml', '--config', 'config.yaml'], { cwd });
  expect([code, stderr.match(/\w+(?=: this has no effect)/g)]).toEqual([0, ['doctor']]);
});

test('a failed test shows expected and got, its line and the tree, also as JUnit; a real step runs', async () => {
  const cwd = scratch({
    'w.yaml': WORKFLOW,
    'a.yaml': testOf('<few> & far', 'stubs: [{step: count, result: 1}]\n  expect: {steps: {ask: Succeeded}}'),
    'b.yaml': testOf(
      'real',
      'stubs: [{step: count, real: true}]\n  expect: {steps: {count: {result: 3}, ask: Succeeded}}',
    ),
  });
  const { code, stdout } = await headway(['test', '.', '--junit', 'out/junit.xml'], { cwd });
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /a.yaml:7:\d+: the phase of 'ask'\n +expected: Succeeded\n +got: +Skipped[^]*✔ count[^]*✔ real/,
  );
  expect(stdout).toContain('2 tests: 1 passed, 1 failed.');
  const junit = readFileSync(join(cwd, 'out/junit.xml'), 'utf8');
  expect(junit).toContain('<testsuites tests="2" failures="1" errors="0"');
  expect(junit).toMatch(/<testcase name="(&lt;|&#60;)few[^<]*>\s*<failure /);
});

test('with no test it exits 1, and --failures exits 1 on a finding', async () => {
  const cwd = scratch({ 'w.yaml': WORKFLOW });
  const [none, tried] = await Promise.all([
    headway(['test', '.'], { cwd }),
    headway(['test', '--failures', 'w.yaml'], { cwd }),
  ]);
  expect(none).toMatchObject({ code: 1, stderr: expect.stringContaining('found no WorkflowTest') });
  expect(tried).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/w.yaml:10:\d+: endless-wait: 'ask' waits for ever/),
  });
});

test('schema prints JSON', async () => {
  expect(JSON.parse((await headway(['schema'])).stdout).properties.kind.anyOf[0].enum).toContain('WorkflowTest');
});
