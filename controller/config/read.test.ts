import { expect, test } from 'vitest';
import { parseConfig } from './read';

const parse = (text, mode = 'cluster') => parseConfig(text, 'c.yaml', mode);

test('an empty file is the defaults', () => {
  expect(parse('# nothing\n')).toEqual({ config: {}, warnings: [] });
});

test('names every unknown key and wrong value at once, each with its place', () => {
  expect(() => parse('paralelism: 1\nworkflowRestrictions: {templateReferencing: Loose, x: 1}')).toThrow(
    [
      "c.yaml:1:1: error: paralelism: unknown key 'paralelism'; did you mean 'parallelism'?",
      'c.yaml:2:24: error: workflowRestrictions.templateReferencing: expected one of "Strict"|"Secure"',
      "c.yaml:2:52: error: workflowRestrictions.x: unknown key 'x'; choose from 'templateReferencing'",
    ].join('\n'),
  );
});

test.each([
  ['artifactRepository: {hdfs: {path: b}}', /artifactRepository.hdfs: Headway does not support HDFS/],
  ['formerArtifactRepositories: [{gcs: {bukcet: b}}]', /formerArtifactRepositories\[0\].gcs.bukcet: /],
  ['kubeConfig: {secretName: s}', /kubeConfig: .*service account/],
  ['disableAgentPodCreation: true', /disableAgentPodCreation: .*sends HTTP steps itself/],
  ['artifactRepository: {s3: {bukcet: b}}', /artifactRepository.s3.bukcet: .*did you mean 'bucket'/],
  ['artifactRepository: {s3: {keyFormat: {{pod.name}}}}', /must be in quotes/],
  ['mainContainer: {resources: {limit: {cpu: 1}}}', /mainContainer.resources.limit: .*did you mean 'limits'/],
  ['executor: {env: [{name: A, value: 1}]}', /executor.env\[0\].value: expected text/],
  ['executor: {imgae: x}', /^[^\n]*did you mean 'image'\?$/],
  ['podGCDeleteDelayDuration: soon', /expected a duration/],
  ['parallelism: 1\n---\nparallelism: 2', /c.yaml:3:1: .*one document/],
])('refuses %s', (text, message) => expect(() => parse(text)).toThrow(message));

test.each([
  ['local', 'executor: {image: x}', 'executor'],
  ['local', 'workflowDefaults: {spec: {serviceAccountName: x}}', 'workflowDefaults.spec.serviceAccountName'],
  ['cluster', 'local: {maxRunningSteps: 1}', 'local'],
  ['attach', 'parallelism: 1', 'parallelism'],
])('%s mode warns of %s', (mode, text, key) => {
  expect(parse(text, mode).warnings).toEqual([expect.stringContaining(`${key}: this has no effect in ${mode} mode`)]);
});

test('scalars are read as kubectl reads them, and an empty key is no key', () => {
  expect(parse('nodeEvents: {enabled: no}\ninstanceID: 2030-01-01\nlinks:').config).toEqual({
    nodeEvents: { enabled: false },
    instanceID: '2030-01-01',
  });
});

test("Argo's keys are read as loosely as Go reads them", () => {
  const text = `{instanceId: 7, namespace: "", NodeEvents: {Enabled: true, sendAsPOD: true}, executor: {image: ""}, sso: {}, links: [{name: a, url: b}],
    disableAgentPodCreation: false, artifactRepository: {s3: {bucket: b, addressingStyle: "", encryptionOptions: {enableEncryption: false}}}}`;
  const { config, warnings } = parse(text);
  expect(config).toMatchObject({ instanceID: '7', nodeEvents: { enabled: true } });
  expect([config.namespace, config.executor]).toEqual([undefined, {}]);
  expect(warnings).toEqual([expect.stringContaining('nodeEvents.sendAsPod: ')]);
});

test("Argo's executor image gives way to ours", () => {
  expect(
    parse('executor: {image: "mirror.example/argoproj/argoexec:v4.1.2-nonroot", imagePullPolicy: Always}'),
  ).toEqual({
    config: { executor: { imagePullPolicy: 'Always' } },
    warnings: [expect.stringContaining("executor.image: this is Argo's executor")],
  });
});

test("a ConfigMap's key may hold a list", () => {
  const data = { columns: '- {name: a, type: label, key: a}\n- {name: b, type: label, key: b}' };
  expect(parse(JSON.stringify({ kind: 'ConfigMap', data })).config.columns).toHaveLength(2);
});

test("a key of Argo's that has no effect is warned of by name", () => {
  expect(parse('navColor: red\nparallelism: 2')).toEqual({
    config: { parallelism: 2 },
    warnings: [expect.stringContaining('c.yaml:1:1: warning: navColor: ')],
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
  expect(() => parse('a: hunter2\n b: [')).toThrow(/^c\.yaml:2:\d+: error: (?!.*hunter2)[^\n]*$/);
});
