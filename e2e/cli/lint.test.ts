import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { headway } from '@/testing/product/cli';

const HEAD = 'apiVersion: argoproj.io/v1alpha1\nmetadata: {name: shared}\n';
const FILES = {
  'good/library.yaml': `${HEAD}kind: WorkflowTemplate
spec:
  entrypoint: say
  nodeSelector: {disk: ssd}
  templates: [{name: say, container: {image: alpine}}]`,
  'good/deep/user.yml': `${HEAD}kind: Workflow\nspec: {workflowTemplateRef: {name: shared}}`,
  'good/account.yaml': 'apiVersion: v1\nkind: ServiceAccount',
  'good/values.yaml': 'replicas: 2',
  'good/.hidden/broken.yaml': '[',
  'typo.yaml': `${HEAD}kind: Workflow\nspec:\n  entrypoint: sya\n  templates: [{name: say, suspend: {}}]`,
};

let cwd;
const lint = (args, input) => headway(['lint', ...args], { cwd, input });

beforeAll(async () => {
  cwd = await mkdtemp(join(tmpdir(), 'headway-lint-'));
  for (const [name, text] of Object.entries(FILES)) {
    await mkdir(dirname(join(cwd, name)), { recursive: true });
    await writeFile(join(cwd, name), text);
  }
});
afterAll(() => rm(cwd, { recursive: true }));

test('checks a folder, finds templates across its files, and passes over what is not ours', async () => {
  expect(await lint(['good'])).toMatchObject({ code: 0, stdout: 'Checked 2 manifests: no faults.\n' });
});

test('names the file, line and column of an error, and exits 1', async () => {
  const { code, stdout } = await lint(['typo.yaml', 'good/deep/user.yml']);
  expect(code).toBe(1);
  expect(stdout.split('\n')).toEqual([
    "typo.yaml:5:3: error: spec.entrypoint: template 'sya' is not defined; did you mean 'say'?",
    "good/deep/user.yml:4:30: error: spec.workflowTemplateRef.name: WorkflowTemplate 'shared' not found",
    'Checked 2 manifests: 2 errors, 0 warnings.',
    '',
  ]);
});

test('reads standard input, and prints JSON', async () => {
  const { stdout } = await lint(['-', '-o', 'json'], Buffer.from(`\ufeff${FILES['typo.yaml']}`, 'utf16le'));
  expect(JSON.parse(stdout)).toMatchObject({
    manifests: 1,
    faults: [{ file: '<stdin>', line: 5, column: 3, severity: 'error', path: 'spec.entrypoint' }],
  });
});

test('a warning fails only with --strict', async () => {
  const args = ['good/library.yaml', '--mode', 'local'];
  expect(await lint(args)).toMatchObject({ code: 0, stdout: expect.stringContaining('warning: spec.nodeSelector') });
  expect((await lint([...args, '--strict'])).code).toBe(1);
});

test.each([
  ['absent.yaml', 'cannot read absent.yaml'],
  ['good/account.yaml', 'found no manifest'],
])('%s is no success', async (file, message) => {
  expect(await lint([file])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});
