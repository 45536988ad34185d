import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { headway } from '@/testing/product/cli';
import { manifest, SAYING, script, specOf } from '@/testing/product/manifests';
import { scratch } from '@/testing/product/scratch';
import { startServer } from '@/testing/product/server';

const calling = (name) => manifest('Workflow', { name: `calls-${name}` }, { workflowTemplateRef: { name } });
const SENSOR = manifest('Sensor', { name: 's' }, { triggers: [] });
const FILES = {
  'a/workflow.yaml': [calling('say'), SENSOR],
  'b/template.yaml': [manifest('WorkflowTemplate', { name: 'say' }, SAYING)],
  'rbac.yaml': [{ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata: { name: 'r' } }],
  'kustomization.yaml': [{ resources: ['rbac.yaml'] }],
  'other.yaml': [{ apiVersion: 'tinkerbell.org/v1alpha1', kind: 'Workflow', metadata: { name: 't' } }],
  'chart/Chart.yaml': [{ apiVersion: 'v2', name: 'chart' }],
  'chart/templates/w.yaml': '{{- if .Values.on }}\napiVersion: argoproj.io/v1alpha1\n{{- end }}',
  'ci.yaml': 'a: [',
};

function repository(more = {}) {
  const root = scratch();
  for (const [name, content] of Object.entries({ ...FILES, ...more })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(
      join(root, name),
      Array.isArray(content) ? content.map((each) => JSON.stringify(each)).join('\n---\n') : content,
    );
  }
  return root;
}

test("lint skips other programs' files with a line each, even under --strict", async () => {
  const { code, stdout, stderr } = await headway(['lint', '--strict', '.'], { cwd: repository() });
  expect([code, stdout]).toEqual([0, 'Checked 2 manifests: no faults.\n']);
  expect(stderr.match(/^\S+: skipped \S+/gm)).toEqual([
    'chart/templates: skipped the',
    'a/workflow.yaml: skipped Sensor,',
    'other.yaml: skipped Workflow,',
    'rbac.yaml: skipped Role,',
  ]);
});

test.each([
  [[{ ...script('w', 'true'), kind: 'Worklfow' }], "did you mean 'Workflow'"],
  ['apiVersion: argoproj.io/v1alpha1\nkind: [', 'slip.yaml'],
])('lint does not take a slip for somebody else’s file', async (content, message) => {
  expect(await headway(['lint', '.'], { cwd: repository({ 'slip.yaml': content }) })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(message),
  });
});

test.each([[['.']], [['a/workflow.yaml', 'b/template.yaml']]])('run takes %j', async (paths) => {
  expect(await headway(['run', ...paths], { cwd: repository() })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('said hello'),
  });
});

test("beside a named file, a folder's other workflows and broken templates do not count", async () => {
  const cwd = repository({
    'c.yaml': [calling('missing'), manifest('WorkflowTemplate', { name: 'bad' }, { entrypoint: 'none' })],
  });
  expect(await headway(['run', 'a/workflow.yaml', '.'], { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/c\.yaml.*warning/),
  });
  expect((await headway(['run', '.'], { cwd })).code).toBe(1);
});

test('run stays until a workflow that a step started has ended', async () => {
  const resource = { action: 'create', manifest: JSON.stringify(script('child', 'sleep 0.5; exit 3')) };
  const input = JSON.stringify(manifest('Workflow', { name: 'parent' }, specOf({ name: 'main', resource })));
  expect(await headway(['run', '-'], { input })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Workflow child, which a step started: Failed'),
  });
});

test('apply takes a folder whole or not at all', async () => {
  const server = await startServer();
  try {
    const refused = await server.cli(['apply', '-f', repository({ 'z.yaml': [calling('missing')] })]);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/\/z\.yaml:1:\d+: error/) });
    expect(await server.cli(['apply', '-f', repository()])).toMatchObject({
      code: 0,
      stdout: 'workflowtemplate/say created\nworkflow/calls-say created\n',
    });
  } finally {
    await server.stop();
  }
});
