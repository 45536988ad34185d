import { describe, expect, test } from 'vitest';
import { manifestText, sourcesIn } from '@/testing/workflow-tests';
import { isStartable } from '../play/subject';
import { findFailures } from '.';

const BOX = 'container: {image: x, command: [x]}';
const TEMPLATES = `
    - {name: work, ${BOX}}
    - {name: say, inputs: {parameters: [{name: text}]}, container: {image: x, command: [echo, "{{inputs.parameters.text}}"]}}
    - name: make
      ${BOX}
      outputs:
        parameters: [{name: id, globalName: id, valueFrom: {path: /id}}]
        artifacts: [{name: file, globalName: file, path: /file}]
    - {name: read, inputs: {artifacts: [{name: file, path: /file}]}, ${BOX}}
    - {name: ask, suspend: {}}`;

function workflow(main, { spec = '', more = '', ...head } = {}) {
  return manifestText(
    `\n  entrypoint: main\n  ${spec}\n  templates:\n    - {name: main, ${main}}${TEMPLATES}${more}`,
    head,
  );
}

async function reportsOn(texts, assignments = []) {
  const sources = sourcesIn('w.yaml', [texts].flat().join('---\n'));
  return findFailures(sources.filter(isStartable), { sources, settings: { mode: 'cluster' }, assignments });
}

async function found(texts, assignments) {
  return (await reportsOn(texts, assignments)).flatMap(({ errors, findings }) => [
    ...errors.map(({ message }) => `error: ${message}`),
    ...findings.map(({ kind, message, trigger }) => `${kind}: ${message}${trigger ? ` (when ${trigger})` : ''}`),
  ]);
}

const steps = (...calls) => `steps: [${calls.map((call) => `[{${call}}]`).join(', ')}]`;
const dag = (...calls) => `dag: {tasks: [${calls.map((call) => `{${call}}`).join(', ')}]}`;
const saying = (text) => `template: say, arguments: {parameters: [{name: text, value: "${text}"}]}`;
const mutex = (name) => `synchronization: {mutexes: [{name: ${name}}]}`;
const SEMAPHORE = 'synchronization: {semaphores: [{configMapKeyRef: {name: sizes, key: db}}]}';
const sizes = (size) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: sizes}, data: {db: "${size}"}}\n`;
const nested = (name, outer, inner) => `
    - {name: ${name}, ${mutex(outer)}, ${steps(`name: in, template: ${name}-inner`)}}
    - {name: ${name}-inner, ${mutex(inner)}, ${BOX}}`;
const BOTH_ORDERS = nested('ab', 'a', 'b') + nested('ba', 'b', 'a');
const HIDDEN = dag('name: a, template: work', 'name: tell, template: work, depends: "a.Succeeded || a.Failed"');

describe('it finds', () => {
  test.each([
    [
      'an exit handler that reads a parameter of a step that failed',
      workflow(steps('name: a, template: make'), {
        spec: 'onExit: bye',
        more: `\n    - {name: bye, ${steps(`name: tell, ${saying('{{workflow.outputs.parameters.id}}')}`)}}`,
      }),
      /^missing-value: 'bye › tell' in the exit handler reads what is missing: {{workflow.outputs.parameters.id}}.*\(when 'a' fails\)$/,
    ],
    [
      "a step's exit hook that needs its artifact",
      workflow(
        steps(
          'name: a, template: make, hooks: {exit: {template: read, arguments: {artifacts: [{name: file, from: "{{steps.a.outputs.artifacts.file}}"}]}}}',
        ),
      ),
      /^cannot-run: the exit handler 'a.onExit' cannot run: artifact 'file'.*\(when 'a' fails\)$/,
    ],
    [
      'an exit handler that only a stop leaves without its input',
      workflow(steps('name: wait, template: nap', 'name: a, template: sure'), {
        spec: 'onExit: bye',
        more: `
    - {name: nap, suspend: {duration: 1h}}
    - {name: sure, ${BOX}, outputs: {parameters: [{name: id, globalName: id, valueFrom: {path: /id, default: none}}]}}
    - {name: bye, container: {image: x, command: [rm, "{{workflow.outputs.parameters.id}}"]}}`,
      }),
      /^missing-value: the exit handler 'bye'.*\(when the run is stopped during 'wait'\)$/,
    ],
    ['a failure that a later task hides', workflow(HIDDEN), /^hidden-failure: the run succeeds although 'a' fails/],
    [
      'one that lies behind a condition on a result',
      workflow(
        steps(
          'name: check, template: work',
          'name: b, template: inner, when: "{{steps.check.outputs.result}} == stale"',
        ),
        { more: `\n    - {name: inner, ${HIDDEN}}` },
      ),
      /^hidden-failure: the run succeeds although 'b › a' fails/,
    ],
    [
      'one that lies behind a condition on a parameter',
      workflow(steps('name: b, template: inner, when: "{{workflow.parameters.env}} == prod"'), {
        spec: 'arguments: {parameters: [{name: env, value: dev}]}',
        more: `\n    - {name: inner, ${HIDDEN}}`,
      }),
      /^hidden-failure: /,
    ],
    [
      'an approval with no deadline',
      workflow(steps('name: ok, template: ask')),
      /^endless-wait: 'ok' waits for ever.*nobody answers/,
    ],
    [
      'one that only a failure leads to',
      workflow(
        dag(
          'name: a, template: work',
          'name: b, template: work, depends: a',
          'name: ok, template: ask, depends: a.Failed',
        ),
      ),
      /^endless-wait: 'ok' waits for ever/,
    ],
    ['a retry with no limit', workflow(`retryStrategy: {}, ${BOX}`), /^endless-wait: 'main' is retried for ever/],
    [
      'a resource that can only succeed',
      workflow('resource: {action: create, successCondition: status.succeeded > 0, manifest: "kind: Job"}'),
      /^endless-wait: 'main' waits for ever; give it a failureCondition/,
    ],
    [
      'a step that asks for the mutex of its own run',
      workflow(`${mutex('m')}, ${BOX}`, { spec: mutex('m') }),
      /^deadlock: 'main' waits for ever for mutex m, which is held by the run$/,
    ],
    [
      'an exit handler that does',
      workflow(BOX, { spec: `onExit: bye\n  ${mutex('m')}`, more: `\n    - {name: bye, ${mutex('m')}, ${BOX}}` }),
      /^deadlock: the exit handler 'bye' waits for ever for mutex m/,
    ],
    ['a semaphore of size 0', [workflow(`${SEMAPHORE}, ${BOX}`), sizes(0)], /^deadlock: .*whose size is 0$/],
    [
      'a semaphore inside itself, which two runs exhaust',
      [workflow(`${SEMAPHORE}, ${BOX}`, { spec: SEMAPHORE }), sizes(2)],
      /^deadlock: runs at the same time can deadlock: 'main' of 'w' takes semaphore sizes\/db inside semaphore sizes\/db$/,
    ],
    [
      'two workflows that take two locks in opposite orders',
      ['ab', 'ba'].map((name) =>
        workflow(steps(`name: s, template: ${name}`), { more: BOTH_ORDERS, metadata: `{name: ${name}}` }),
      ),
      /^deadlock: runs at the same time can deadlock: .*of 'ab' takes mutex b inside mutex a, and .*of 'ba' takes mutex a inside mutex b$/,
    ],
  ])('%s', async (_, texts, finding) => {
    expect(await found(texts)).toEqual([expect.stringMatching(finding)]);
  });

  test('each with the line of its step', async () => {
    const main =
      '\n  entrypoint: main\n  templates:\n    - name: main\n      steps:\n        - - {name: a, template: work}\n        - - {name: ok, template: ask}';
    const [{ findings, trials }] = await reportsOn(manifestText(main + TEMPLATES));
    expect([trials, ...findings.map(({ source, path }) => source.locate(path).line)]).toEqual([5, 10]);
  });
});

describe('it is quiet on', () => {
  test.each([
    [
      'steps that pass on what they made',
      workflow(steps('name: a, template: make', `name: b, ${saying('{{steps.a.outputs.parameters.id}}')}`)),
    ],
    [
      'a loop over records that a step lists',
      workflow(
        steps(
          'name: list, template: work',
          `name: each, ${saying('{{item.region}}')}, withParam: "{{steps.list.outputs.result}}"`,
        ),
      ),
    ],
    [
      'a recursion that a result ends',
      workflow(
        steps(
          'name: poll, template: work',
          'name: again, template: main, when: "{{steps.poll.outputs.result}} != done"',
        ),
      ),
    ],
    [
      'a task for failures beside one for success',
      workflow(
        dag(
          'name: a, template: work',
          'name: b, template: work, depends: a',
          'name: tell, template: work, depends: a.Failed',
        ),
      ),
    ],
    [
      'an approval under a deadline',
      workflow(steps('name: ok, template: ask'), { spec: 'activeDeadlineSeconds: 86400' }),
    ],
    ['a retry with a high limit', workflow(`retryStrategy: {limit: 5000}, ${BOX}`)],
    ['a retry with a longest duration', workflow(`retryStrategy: {backoff: {maxDuration: 1h}}, ${BOX}`)],
    ['a retry under a deadline', workflow(`retryStrategy: {}, ${BOX}`, { spec: 'activeDeadlineSeconds: 600' })],
    [
      'items that take turns at a mutex',
      workflow(steps('name: each, template: ab, withItems: [1, 2, 3]'), { more: BOTH_ORDERS }),
    ],
    ['a semaphore whose ConfigMap is not at hand', workflow(`${SEMAPHORE}, ${BOX}`)],
    [
      'opposite orders under one mutex',
      workflow(steps('name: s, template: ab', 'name: t, template: ba'), { spec: mutex('whole'), more: BOTH_ORDERS }),
    ],
    [
      'a template whose parameter has no value yet',
      workflow(steps(`name: a, ${saying('{{workflow.parameters.who}}')}`), {
        kind: 'WorkflowTemplate',
        spec: 'arguments: {parameters: [{name: who}]}',
      }),
    ],
    [
      'what its author accepts',
      workflow(HIDDEN, { metadata: '{name: w, annotations: {headway.dev/accept: "hidden-failure:a"}}' }),
    ],
  ])('%s', async (_, texts) => {
    expect(await found(texts)).toEqual([]);
  });
});

test('a failure that the manifest tolerates in so many words is only a note', async () => {
  expect(await found(workflow(steps('name: a, template: work, continueOn: {failed: true}')))).toEqual([
    "note: the run succeeds although 'a' fails, as continueOn asks",
  ]);
});

test('a branch that it could not enter is named, and a given parameter is not varied', async () => {
  const text = workflow(steps('name: b, template: work, when: "{{workflow.parameters.env}} == prod"'), {
    spec: 'arguments: {parameters: [{name: env}]}',
  });
  expect(await found(text, ['env=dev'])).toEqual(["note: 'b' was not tried, since its 'when' was never true"]);
  await expect(found(text, ['evn=dev'])).rejects.toThrow("nor reads a parameter 'evn'");
});

test('an acceptance covers only its step, and one of no known kind is refused', async () => {
  const accepting = (entry) =>
    workflow(HIDDEN, { metadata: `{name: w, annotations: {headway.dev/accept: "${entry}"}}` });
  expect(await found(accepting('hidden-failure:tell'))).toEqual([expect.stringMatching(/^hidden-failure/)]);
  expect(await found(accepting('hiden-failure'))).toEqual([
    expect.stringMatching(/^error: .*did you mean 'hidden-failure'/),
  ]);
});

test('a workflow that would take too long is refused', async () => {
  const tasks = Array.from({ length: 600 }, (_, index) => `name: t${index}, template: work`);
  expect(await found(workflow(dag(...tasks)))).toEqual([
    expect.stringMatching(/^error: it is too large for --failures/),
  ]);
});
