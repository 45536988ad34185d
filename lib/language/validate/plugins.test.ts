import { expect, test } from 'vitest';
import { formatFault, templatesAmong, validateManifest } from '.';

const container = { name: 'c', image: 'i', ports: [{ containerPort: 1 }], securityContext: {} };
const resources = { requests: { cpu: 1 }, limits: { cpu: 1 } };
const plugins = (container) => ({ executorPlugins: [{ metadata: { name: 'p' }, spec: { sidecar: { container } } }] });
const source = { artifactPaths: { s3: { key: 'k' } } };

function faults(template, more = {}, mode = 'cluster') {
  const spec = { entrypoint: 'main', templates: [{ name: 'main', ...template }], ...more };
  const workflow = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Workflow', metadata: { name: 'w' }, spec };
  return validateManifest(workflow, { mode, templates: templatesAmong([]) }).map(
    (fault) => `${fault.severity}: ${formatFault(fault)}`,
  );
}

test('plugin and data templates are valid', () => {
  expect(faults({ plugin: { hello: null } }, plugins({ ...container, resources }))).toEqual([]);
  expect(faults({ data: { source, transformation: [{ expression: 'filter(data, {# != ""})' }] } })).toEqual([]);
});

test.each([
  [{ plugin: {} }, {}, /exactly one key/],
  [{ plugin: { a: {}, b: {} } }, {}, /exactly one key/],
  [{ plugin: 'a' }, {}, /exactly one key/],
  [{ plugin: { a: '{{inputs.parameters.x}}' } }, {}, /failed to resolve/],
  [{ plugin: { a: {} }, sidecars: [{ name: 's' }] }, {}, /warning.*no effect in a plugin template/],
  [{ plugin: { a: {} } }, plugins(container), /needs resources.requests, resources.limits/],
  [{ data: {} }, {}, /'source' is required/],
  [{ data: { source: { artifactPaths: { git: { repo: 'r' } } } } }, {}, /only a bucket can be listed/],
  [{ data: { source, transformation: [{ expression: 'nope(data)' }] } }, {}, /warning.*nope/],
  [{ data: { source }, outputs: { artifacts: [{ name: 'f', path: '/f' }] } }, {}, /warning.*has no files/],
])('%j is found fault with', (template, more, fault) => {
  expect(faults(template, more)).toEqual([expect.stringMatching(fault)]);
});

test('local mode says that it starts no plugins', () => {
  const found = faults({ plugin: { a: {} } }, plugins({ ...container, resources }), 'local');
  expect(found).toEqual([expect.stringMatching(/warning.*executorPlugins.*local.plugins/)]);
});
