import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readManifests } from '../manifests';
import { checkManifests, formatFault, templateReferences, templatesAmong, validateManifest } from '.';

const VALID = readFileSync(new URL('../testdata/workflow.yaml', import.meta.url), 'utf8');
const NO_TEMPLATES = { templates: () => undefined };

function changed(from, to) {
  expect(VALID).toContain(from);
  return VALID.replace(from, to);
}

const report = (text, context) =>
  checkManifests(readManifests(text), { ...NO_TEMPLATES, submitting: true, ...context }).map((fault) =>
    formatFault(fault, 'wf'),
  );
const messages = (manifest, context) =>
  validateManifest(manifest, { ...NO_TEMPLATES, ...context }).map((fault) => formatFault(fault));
const manifestOf = (kind, name, spec) => ({ kind, metadata: { name }, spec });
const echo = (...args) => ({ container: { image: 'alpine', args } });

test.each(['local', 'cluster', 'attach'])('a valid workflow has no fault in %s mode', (mode) =>
  expect(report(VALID, { mode })).toEqual([]),
);

describe('one slip gives one fault, in its line', () => {
  test.each([
    ['kind: Workflow', 'kind: Worfklow', /:3:1: error.*did you mean 'Workflow'/],
    ['generateName: report-', 'name: Report', /:5:3: error.*lower-case/],
    ['{team: data}', '{team: data, bad: a b}', /:6:24: error.*'a b' is invalid/],
    ['entrypoint: main', 'entryPoint: main', /:8:3: error.*unknown field 'entryPoint'; did you mean 'entrypoint'/],
    ['entrypoint: main', 'entrypoint: mian', /:8:3: error.*not defined; did you mean 'main'/],
    ['entrypoint: main', 'entrypoint: stages', /:8:3: error.*inputs.parameters.size .* was not supplied/],
    ['value: eu,', 'value: asia,', /:12:24: error.*choose from 'eu', 'us'/],
    ['value: eu,', '', /:12:9: error.*needs a value/],
    ['expression: workflow.status == "Running", ', '', /:16:5: error.*needs an expression/],
    ['template: pause', 'template: paws', /:16:57: warning.*not defined/],
    ['parameters.region}}', 'parameters.regoin}}', /:24:51: error.*did you mean 'workflow.parameters.region'/],
    ['template: stages', 'template: [stages]', /:26:13: error.*expected text but found a list/],
    ['depends: fetch', 'depends: fetch && publish', /:27:13: error.*cycle: shape → publish → shape/],
    ['depends: fetch', 'depends: fetch && fetsh', /:27:13: error.*did you mean 'fetch'/],
    ['depends: fetch', 'depends: fetch.AllFailed', /:27:13: error.*has no items/],
    ['depends: fetch', 'dependencies: [fetch]', /:27:13: error.*both 'depends' and 'dependencies'/],
    ['depends: fetch', 'when: "true"', /:35:\d+: error.*'publish' reads .* but does not depend on 'fetch'/],
    ['{{item.size}}', '{{item.sise}}', /:30:\d+: error.*did you mean 'item.size'/],
    ['[{name: size, value', '[{name: Size, value', /:25:13: error.*is 'Size' meant to be it/],
    [
      'parameters.rows}}"}]',
      'parameters.row}}"}]',
      /:35:\d+: error.*did you mean 'tasks.fetch.outputs.parameters.rows'/,
    ],
    ['{{steps.first.status}}', '{{steps.second.id}}', /:43:20: error.*has not run by then/],
    ['{{steps.first.status}}', '{{tasks.first.status}}', /error.*this template has steps, not tasks/],
    ['{{steps.first.status}}', '{{steps.first.ip}}', /error.*only a daemon/],
    ['- - name: second', '  - name: second', /:43:13: warning.*runs at the same time/],
    ['name: second', 'name: first', /:42:13: error.*not unique/],
    ['{count: "2"}', '{count: "2", end: 3}', /:44:13: error.*count and end/],
    ['path: /tmp/seed, ', '', /:50:21: error.*needs a path/],
    ['{path: /tmp/rows}', '{parameter: x}', /:52:\d+: error.*needs path/],
    ['retryPolicy: Always', 'retryPolicy: always', /:53:\d+: error.*did you mean 'Always'/],
    ['duration: 1s', 'duration: 1d', /:53:\d+: warning.*not a duration/],
    ['help: Fetches, ', '', /:55:22: error.*help/],
    ['command: [sh]', 'command: [sleep, 1]', /:57:26: error.*put it in quotes/],
    ['parameters.source}} {{=', 'parameters.sorce}} {{=', /:60:16: error.*did you mean 'inputs.parameters.source'/],
    ['{{pod.name}}', '{{pod.name}', /:59:16: warning.*lacks a closing brace/],
    ['sprig.upper', 'sprig.uper', /:60:45: warning.*did you mean 'sprig.upper'/],
    ['{name: prepare, image', '{name: prepare, dependencies: [main], image', /:64:13: error.*prepare → main → prepare/],
    ['suspend: {duration: "1"}', 'daemon: true', /:66:7: error.*needs one of container/],
    ['timeout: 1m', 'timeout: "60"', /:69:7: error.*needs a unit/],
    ['timeout: 1m', 'parallelism: 2', /:69:7: error.*only steps and dag/],
    ['        image: alpine\n', '', /:70:7: error.*'image' is required/],
  ])('%s → %s', (from, to, fault) => expect(report(changed(from, to))).toEqual([expect.stringMatching(fault)]));

  test('an artifact whose address is empty has no location', () => {
    expect(report(changed('raw: {data: seed}', 'http: {url: ""}'))[0]).toMatch(/error.*seed.*was not supplied/);
  });

  test('all faults come at once, in order', () => {
    const text = changed('timeout: 1m', 'timeout: 1').replace('onExit', 'on_exit').replace('name: second', 'name: a_b');
    expect(report(text).map((line) => line.split(':')[1])).toEqual(['9', '42', '69']);
  });
});

describe('modes', () => {
  test.each([
    ['raw: {data: seed}', 'hdfs: {path: k}', 'HDFS'],
    ['raw: {data: seed}', 'plugin: {name: p, key: k}', 'artifact plugins'],
    ['timeout: 1m', 'nodeSelector: {kubernetes.io/os: windows}', 'Windows pods'],
  ])('%s → %s is refused by name, unless Argo is to run it', (from, to, feature) => {
    expect(report(changed(from, to), { mode: 'cluster' })).toEqual([expect.stringContaining(`not support ${feature}`)]);
    expect(report(changed(from, to), { mode: 'attach' })).toEqual([]);
  });

  test.each([
    ['timeout: 1m', 'volumes: [{name: v, emptyDir: {sizeLimit: 1Gi}}]', /warning.*sizeLimit: this has no effect/],
    ['timeout: 1m', 'tolerations: [{key: gpu}]', /warning.*tolerations: this has no effect in local mode/],
  ])('%s → %s is only for a cluster', (from, to, fault) => {
    expect(report(changed(from, to), { mode: 'local' })).toEqual([expect.stringMatching(fault)]);
    expect(report(changed(from, to), { mode: 'cluster' })).toEqual([]);
  });

  test('an unknown field can be tolerated', () => {
    const faults = report(changed('timeout: 1m', 'novelty: 1'), { tolerate: ['unknownFields'] });
    expect(faults).toEqual([expect.stringMatching(/warning.*unknown field 'novelty'/)]);
  });
});

describe('templates in other objects', () => {
  const library = manifestOf('WorkflowTemplate', 'library', {
    entrypoint: 'greet',
    templates: [
      { name: 'greet', ...echo('{{workflow.parameters.who}}') },
      { name: 'again', steps: [[{ name: 'a', templateRef: { name: 'library', template: 'greet' } }]] },
    ],
  });
  const context = { templates: templatesAmong([library]), submitting: true };
  const calling = (templateRef) =>
    manifestOf('Workflow', 'wf', {
      entrypoint: 'main',
      templates: [{ name: 'main', steps: [[{ name: 'a', templateRef }]] }],
    });

  test('a template may leave parameters to its users, and refer to itself', () => {
    expect(messages(library)).toEqual([]);
    const handler = { name: 'a', ...echo('{{workflow.failures}}', '{{workflow.outputs.parameters.rows}}') };
    expect(messages(manifestOf('WorkflowTemplate', 'handlers', { templates: [handler] }))).toEqual([]);
  });

  test.each([
    [{ name: 'library', template: 'again' }, /in WorkflowTemplate 'library', at spec.templates\[0\].*parameters.who/],
    [{ name: 'library', template: 'great' }, /not defined in WorkflowTemplate 'library'; did you mean 'greet'/],
    [{ name: 'library', template: 'greet', clusterScope: true }, /ClusterWorkflowTemplate 'library' not found/],
  ])('%j', (ref, fault) => expect(messages(calling(ref), context)).toEqual([expect.stringMatching(fault)]));

  test('a name that is only known at run time is let through', () => {
    expect(messages(calling({ name: '{{workflow.name}}', template: 'any' }), context)).toEqual([]);
  });

  test("a workflowTemplateRef is checked with the workflow's arguments and the controller's defaults", () => {
    const spec = { workflowTemplateRef: { name: 'library' } };
    const who = { arguments: { parameters: [{ name: 'who', value: 'you' }] } };
    expect(messages(manifestOf('Workflow', 'wf', spec), context)).toHaveLength(1);
    expect(messages(manifestOf('Workflow', 'wf', { ...spec, ...who }), context)).toEqual([]);
    expect(messages(manifestOf('Workflow', 'wf', spec), { ...context, defaults: { spec: who } })).toEqual([]);
  });

  test("the controller's defaults may bring the exit handler and its template", () => {
    const own = { entrypoint: 'a', templates: [{ name: 'a', ...echo() }] };
    const defaults = { spec: { onExit: 'report', templates: [{ name: 'report', ...echo('{{workflow.failures}}') }] } };
    expect(messages(manifestOf('Workflow', 'wf', own), { defaults })).toEqual([]);
    expect(messages(manifestOf('Workflow', 'wf', own), { defaults: { spec: { onExit: 'gone' } } })).toHaveLength(1);
  });

  test('lists what a manifest refers to', () => {
    expect(templateReferences(library)).toEqual([{ name: 'library', clusterScope: false }]);
  });
});

describe('other kinds', () => {
  const workflowSpec = { entrypoint: 'a', templates: [{ name: 'a', ...echo() }] };
  const cron = (spec, name = 'nightly') => manifestOf('CronWorkflow', name, { workflowSpec, ...spec });

  test("Argo 3's singular fields are accepted", () => {
    const synchronization = { mutex: { name: 'm' }, semaphore: { configMapKeyRef: { name: 'c', key: 'k' } } };
    expect(messages(cron({ schedule: '@daily', workflowSpec: { ...workflowSpec, synchronization } }))).toEqual([]);
  });

  test.each([
    [cron({}), 'at least one schedule'],
    [cron({ schedules: ['61 * * * *'] }), 'spec.schedules[0]'],
    [cron({ schedules: ['@daily'], timezone: 'Mars/Olympus' }), 'unknown time zone'],
    [cron({ schedules: ['@daily'] }, 'n'.repeat(53)), '52 characters'],
    [manifestOf('WorkflowEventBinding', 'b', { event: { selector: 'payload.a ==' } }), 'spec.event.selector'],
    [{ kind: 'ConfigMap', metadata: { name: 'c' }, data: { limit: 1 } }, 'put it in quotes'],
    [{ kind: 'Secret', metadata: { name: 's' }, data: { token: 'hunter2!' } }, 'must be base64'],
    ['text', 'must be a map'],
  ])('fault %#', (manifest, fault) => expect(messages(manifest)).toEqual([expect.stringContaining(fault)]));

  test("no fault repeats a Secret's value", () => {
    const secrets = [{ stringData: { pin: 90210 } }, { data: 'pin=90210' }];
    const faults = secrets.flatMap((fields) => messages({ kind: 'Secret', metadata: { name: 's' }, ...fields }));
    expect(faults).toHaveLength(2);
    expect(faults.join()).not.toContain('90210');
  });
});

describe('a chain of 10,000 tasks', () => {
  const chain = (task) => {
    const tasks = Array.from({ length: 10_000 }, (_, n) => ({
      name: `t${n}`,
      template: 'echo',
      dependencies: n > 0 ? [`t${n - 1}`] : [],
      ...task(n),
    }));
    return manifestOf('Workflow', 'wf', {
      entrypoint: 'main',
      templates: [
        { name: 'main', dag: { tasks } },
        { name: 'echo', ...echo() },
      ],
    });
  };

  test('may read from far ancestors, and from nothing else', () => {
    const reading = (n) => ({ when: `{{tasks.t${n === 0 ? 5 : n >> 1}.status}} == Succeeded` });
    expect(messages(chain(reading))).toEqual([expect.stringContaining("'t0' reads tasks.t5.status")]);
  });

  test('has its faults cut short', () => {
    expect(messages(chain((n) => ({ template: `missing-${n}` })))).toHaveLength(200);
  });
});

describe('an object past a limit', () => {
  const withTemplate = (template) =>
    manifestOf('Workflow', 'wf', { entrypoint: 'main', templates: [{ name: 'main', ...template }] });
  const script = (source) => withTemplate({ script: { image: 'i', source } });

  test.each([
    [
      'values',
      () => withTemplate({ steps: [[{ name: 'a', template: 'main', withItems: Array(100_000).fill(1) }]] }),
      '100000 values',
    ],
    ['characters', () => script('x'.repeat(4_000_000)), '4000000 characters'],
    ['tags', () => script('{{pod.name}}'.repeat(100_000)), '3000000 steps'],
    ['expressions', () => script(`{{=[${'1,'.repeat(20_000)}]}}`.repeat(20)), '3000000 steps'],
  ])('on %s is refused by name', (_, make, limit) => {
    expect(messages(make())).toEqual([expect.stringContaining(`the limit of ${limit}`)]);
  });

  test('on schedules is refused, and one at the limit is not', () => {
    const cron = (count) =>
      manifestOf('CronWorkflow', 'c', { schedules: Array(count).fill('@daily'), workflowSpec: script('x').spec });
    expect([100, 101].map((count) => messages(cron(count)))).toEqual([[], [expect.stringContaining('100 schedules')]]);
  });
});

describe('what Argo lets in is no error', () => {
  const severities = (spec, templates = []) =>
    validateManifest(
      {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'Workflow',
        metadata: { name: 'w' },
        spec: { entrypoint: 'main', ...spec },
      },
      { templates: templatesAmong(templates) },
    ).map(({ severity }) => severity);
  const say = (name, text, more = {}) => ({ name, container: { image: 'alpine', args: [text] }, ...more });
  const reading = (value) => {
    const tasks = [
      { name: 'a', template: 'say' },
      { name: 'b', template: 'say', arguments: { parameters: [{ name: 'p', value }] } },
    ];
    return { templates: [{ name: 'main', dag: { tasks } }, say('say', '')] };
  };

  test.each([
    ['{{tasks.a.outputs.result}}', 'error'],
    ['x{{tasks.a.outputs.result}}', 'warning'],
    ['{{tasks.b.outputs.result}}', 'error'],
    ['x{{tasks.b.outputs.result}}', 'warning'],
  ])('%s from a task that is no dependency is an %s', (value, severity) =>
    expect(severities(reading(value))).toEqual([severity]),
  );

  test('workflow.failures needs an exit handler or a hook', () => {
    const templates = [say('main', '{{workflow.failures}}')];
    expect(severities({ templates })).toEqual(['error']);
    expect(severities({ templates, hooks: { failed: { template: 'main', expression: 'true' } } })).toEqual([]);
  });

  test('a fault in a referenced template is a warning if only a hook reaches it', () => {
    const library = [
      {
        kind: 'WorkflowTemplate',
        metadata: { name: 'l' },
        spec: { templates: [say('t', '{{workflow.parameters.none}}')] },
      },
    ];
    const templateRef = { name: 'l', template: 't' };
    expect(severities({ templates: [say('main', '')], hooks: { exit: { templateRef } } }, library)).toEqual([
      'warning',
    ]);
    expect(
      severities(
        { templates: [{ name: 'main', steps: [[{ name: 'a', templateRef }]] }], hooks: { exit: { templateRef } } },
        library,
      ),
    ).toEqual(['error']);
  });

  test("tags may stand in a set's members and a metric's label keys, and a misspelt one is still caught", () => {
    const main = (tag) => ({
      name: 'main',
      containerSet: {
        containers: [
          { name: `a-${tag}`, image: 'alpine' },
          { name: 'b', image: 'alpine', dependencies: ['a-w'] },
        ],
      },
      metrics: {
        prometheus: [
          { name: 'm', help: 'h', labels: [{ key: '{{workflow.name}}', value: 'v' }], counter: { value: '1' } },
        ],
      },
    });
    expect(severities({ templates: [main('{{workflow.name}}')] })).toEqual([]);
    expect(severities({ templates: [main('{{workflow.nmae}}')] })).toEqual(['error']);
  });
});
