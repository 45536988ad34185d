import { describe, expect, test } from 'vitest';
import { manifestText, sourcesIn } from '@/testing/workflow-tests';
import { Subjects } from './choose';
import { Coverage } from './coverage';
import { runTest } from './run-test';

const PIPELINE = `
  entrypoint: main
  onExit: tidy
  arguments: {parameters: [{name: env, value: dev}]}
  templates:
    - name: main
      outputs: {parameters: [{name: url, valueFrom: {parameter: "{{tasks.upload.outputs.parameters.url}}"}}]}
      dag:
        tasks:
          - {name: list, template: work}
          - {name: each, template: work, depends: list, withParam: "{{tasks.list.outputs.result}}"}
          - {name: upload, template: upload, depends: each, arguments: {parameters: [{name: to, value: "{{workflow.parameters.env}}"}]}}
          - {name: page-someone, template: page, depends: upload, when: "{{workflow.parameters.env}} == prod"}
    - {name: work, container: {image: private/work, command: [work]}}
    - name: upload
      inputs: {parameters: [{name: to}]}
      outputs: {parameters: [{name: url, valueFrom: {path: /url}}]}
      retryStrategy: {limit: 2, backoff: {duration: 8h}}
      activeDeadlineSeconds: 3600
      container: {image: private/upload, command: [upload], args: ["{{inputs.parameters.to}}"]}
    - {name: page, resource: {action: create, manifest: "kind: Page"}}
    - {name: tidy, container: {image: private/tidy, command: [tidy, "{{workflow.status}}"]}}`;
const LIST = '{step: list, result: [a, b]}';

/** As in one command, so that a result which leaks from one test into the next would show. */
const SUBJECTS = new Subjects({ mode: 'cluster' });

function run(spec, workflow = PIPELINE) {
  const [source] = sourcesIn('test.yaml', manifestText(spec, { kind: 'WorkflowTest' }));
  const sources = sourcesIn('w.yaml', manifestText(workflow));
  return runTest(source, {
    subjects: workflow === PIPELINE ? SUBJECTS : new Subjects({ mode: 'cluster' }),
    read: async () => ({ sources, faults: [] }),
    realSteps: () => ({ runForReal: () => Promise.reject(new Error('nothing is to run')), close: async () => {} }),
  });
}

async function problemsOf(stubs, expected, more = '', workflow = PIPELINE) {
  const { problems } = await run(`\n  stubs: [${stubs}]\n  expect: ${expected}\n  ${more}`, workflow);
  return problems.map(({ message, difference }) =>
    [message, difference?.expected, difference?.got].filter(Boolean).join(' | '),
  );
}

describe('a test passes', () => {
  test.each([
    [
      'with a retry, whose backoff takes virtual time',
      `${LIST}, {template: upload, attempts: [{exitCode: 1, duration: 10m}, {parameters: {url: "s3://r/1"}}]}`,
      '{phase: Succeeded, elapsed: 8h10m, outputs: {url: "s3://r/1"}, steps: {upload: {attempts: 2}, page-someone: Skipped}}',
    ],
    [
      'with a step that runs into its timeout each time',
      `${LIST}, {step: upload, duration: forever}`,
      '{phase: Failed, elapsed: 19h, steps: {upload: {attempts: 3}, tidy: {command: tidy Failed}}}',
    ],
    [
      'with a parameter, and a resource step that needs no cluster',
      LIST,
      '{steps: {page-someone: {phase: Succeeded, manifest: {contains: Page}}, upload: {inputs: {to: prod}, command: [upload, prod]}}}',
      'parameters: {env: prod}',
    ],
    [
      "with an item's stub over its loop's",
      `${LIST}, {step: each, duration: 1m}, {step: "each(1:b)", exitCode: 2}`,
      '{phase: Failed, order: [list, each, tidy], steps: {"each(0:a)": Succeeded, upload: Omitted}}',
    ],
    [
      'with a stop, after which the exit handler runs',
      '{step: list, duration: 1h}',
      '{phase: Failed, elapsed: 5m, steps: {each: Omitted, tidy: Succeeded}}',
      'stopAfter: 5m',
    ],
    [
      'with a terminate, after which it does not',
      '{step: list, duration: 1h}',
      '{steps: {tidy: NotRun}}',
      'terminateAfter: 5m',
    ],
  ])('%s', async (_, stubs, expected, more) => {
    expect(await problemsOf(stubs, expected, more)).toEqual([]);
  });

  test('with steps that take turns at a mutex', async () => {
    const workflow = `
  entrypoint: main
  synchronization: {mutexes: [{name: whole}]}
  templates:
    - {name: main, steps: [[{name: each, template: work, withItems: [1, 2, 3]}]]}
    - {name: work, synchronization: {mutexes: [{name: db}]}, container: {image: x, command: [x]}}`;
    expect(await problemsOf('{step: each, duration: 1h}', '{phase: Succeeded, elapsed: 3h}', '', workflow)).toEqual([]);
  });
});

describe('a test fails', () => {
  test.each([
    ['{phase: Failed}', "the run's phase | Failed | Succeeded"],
    ['{elapsed: {atLeast: 1m}}', "the run's time | at least 1m0s | 0s"],
    ['{outputs: {url: x}}', `the run's output 'url' | "x" | "unstubbed"`],
    [
      '{steps: {page-someone: Succeeded}}',
      "the phase of 'page-someone' | Succeeded | Skipped (when 'dev == prod' evaluated false)",
    ],
    ['{steps: {upload: {attempts: 2}}}', "the attempts of 'upload' | 2 | 1"],
    ['{steps: {upload: {inputs: {to: prod}}}}', `'upload': the input 'to' | "prod" | "dev"`],
    [
      '{steps: {upload: {command: {matches: prod$}}}}',
      `the command of 'upload' | text that matches /prod$/ | "upload dev"`,
    ],
    ['{order: [upload, list]}', "the order of steps | 'list' starts after 'upload' has ended | it ran before 'upload'"],
  ])('on %s', async (expected, problem) => {
    expect(await problemsOf(LIST, expected)).toEqual([problem]);
  });

  test('if the run never ends, whatever it expects', async () => {
    expect(await problemsOf('{step: list, duration: forever}', '{steps: {list: Running}}')).toEqual([
      "the run's phase | a run that ends | Running (for ever; list: Running)",
    ]);
  });

  test('on the line of the expectation', async () => {
    const { problems } = await run(
      `\n  stubs: [${LIST}]\n  expect:\n    phase: Succeeded\n    steps:\n      upload: Failed`,
    );
    expect(problems).toMatchObject([{ file: 'test.yaml', position: { line: 9 } }]);
  });
});

test.each([
  [
    'a stub for a misspelt step',
    `${LIST}, {step: uplod}`,
    '{phase: Succeeded}',
    /matches no step.*did you mean 'upload'/,
  ],
  ['a stub for an unknown template', `${LIST}, {template: nope}`, '{phase: Succeeded}', /none uses a template 'nope'/],
  ['a stub for a DAG', `${LIST}, {template: main, exitCode: 1}`, '{phase: Succeeded}', /only holds other steps/],
  ['an expectation on a step that does not exist', LIST, '{steps: {uplod: NotRun}}', /there is no step 'uplod'/],
  ['an order with one', LIST, '{order: [list, uplod]}', /there is no step 'uplod'/],
  [
    'an output that the step lacks',
    `${LIST}, {step: upload, parameters: {uri: x}}`,
    '{phase: Succeeded}',
    /no output parameter 'uri'/,
  ],
  ['an empty expectation', LIST, '{}', /expects nothing/],
  ['a misspelt field', LIST, '{phaze: Failed}', /unknown field 'phaze'/],
  ['an unknown parameter', LIST, '{phase: Succeeded}', /nor reads a parameter 'evn'/, 'parameters: {evn: x}'],
])('%s is an error, so that no test passes by accident', async (_, stubs, expected, message, more) => {
  expect(await problemsOf(stubs, expected, more)).toEqual([expect.stringMatching(message)]);
});

test('coverage names the templates and the sides of a `when` that no test reached', async () => {
  const { subject, played } = await run(`\n  stubs: [${LIST}]\n  expect: {phase: Succeeded}`);
  const coverage = new Coverage();
  coverage.add(subject, played.run);
  expect(coverage.report()).toMatchObject({
    templates: { reached: 4, total: 5 },
    branches: { reached: 1, total: 2 },
    unreached: [
      { line: 16, message: "the 'when' of 'page-someone' was never true" },
      { line: 24, message: "the template 'page' never ran" },
    ],
  });
});
