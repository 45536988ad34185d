import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { HEADWAY, headway, Program, startHeadway } from '@/testing/product/cli';
import { manifest, SAYING, script, shell, specOf, waiting } from '@/testing/product/manifests';
import { scratch } from '@/testing/product/scratch';

const documents = (...manifests) => manifests.map((each) => JSON.stringify(each)).join('\n---\n');
const run = (input, ...flags) =>
  headway(['run', '-', ...flags], { input: typeof input === 'string' ? input : documents(input) });
const inTurn = (...templates) =>
  manifest(
    'Workflow',
    { name: 'w' },
    specOf({ name: 'main', steps: templates.map(({ name }) => [{ name, template: name }]) }, ...templates),
  );

test('takes parameters, and leaves nothing behind', async () => {
  const cwd = scratch({ 'w.yaml': manifest('Workflow', { generateName: 'w-' }, SAYING) });
  const exit = await headway(['run', 'w.yaml', '-p', 'word=a=b'], { cwd, env: { TMPDIR: cwd } });
  expect(exit).toEqual({ code: 0, stdout: expect.stringContaining('│ said a=b'), stderr: '' });
  expect(readdirSync(cwd)).toEqual(['w.yaml']);
});

test.each([
  manifest('Workflow', { name: 'w' }, SAYING),
  manifest('WorkflowTemplate', { name: 't' }, SAYING),
  manifest('CronWorkflow', { name: 'c' }, { schedules: ['* * * * *'], workflowSpec: SAYING }),
  manifest(
    'Workflow',
    { name: 'reads-all' },
    { ...SAYING, ...specOf(shell('main', "echo '{{workflow.parameters.json}}'")) },
  ),
])('refuses a misspelt parameter for a $kind, and runs nothing', async (each) => {
  expect(await run(each, '-p', 'wrod=x')).toEqual({
    code: 1,
    stdout: '',
    stderr: "headway: the workflow neither declares nor reads a parameter 'wrod'; did you mean 'word'?\n",
  });
});

test.each([
  '{{workflow.parameters.late-word}}',
  '{{=workflow.parameters["late-word"]}}',
  '{{workflow.parameters.json}}',
])('takes a parameter that is not declared, but read as %s', async (tag) => {
  const { code, stdout } = await run(script('w', `echo '${tag}'`), '-p', 'late-word=arrived');
  expect([code, stdout]).toEqual([0, expect.stringMatching(/│ .*arrived/)]);
});

test("exits 1 and prints the failing step's log alone, with nothing that commands a terminal", async () => {
  const { code, stdout } = await run(
    inTurn(shell('good', 'echo all is well'), shell('bad', 'printf "\\033]0;title\\007\\033[2Jit broke\\n"; exit 7')),
  );
  expect(code).toBe(1);
  expect(stdout).toMatch(/good: Succeeded[\s\S]*bad: Exit code 7\n {2}│ it broke\n/);
  expect(stdout).not.toContain('all is well');
  expect(stdout).not.toContain('\x1b');
});

test('uses the templates, ConfigMaps and Secrets that stand beside the workflow, in any order', async () => {
  const main = shell('main', 'echo "$A $B"');
  main.container.env = [
    { name: 'A', valueFrom: { configMapKeyRef: { name: 'c', key: 'k' } } },
    { name: 'B', valueFrom: { secretKeyRef: { name: 's', key: 'k' } } },
  ];
  const input = documents(
    manifest('Workflow', { name: 'w' }, { workflowTemplateRef: { name: 't' } }),
    manifest('WorkflowTemplate', { name: 't' }, specOf(main)),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' }, data: { k: 'plain' } },
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { k: 'hidden' } },
  );
  expect((await run(input)).stdout).toContain('│ plain hidden');
});

test.each([
  manifest('WorkflowTemplate', { name: 't' }, SAYING),
  manifest('CronWorkflow', { name: 'c' }, { schedules: ['* * * * *'], workflowSpec: SAYING }),
])('runs a lone $kind once, and with -o json prints only the workflow', async (each) => {
  const { stdout, stderr } = await run(each, '-o', 'json', '-p', 'word=once');
  expect(JSON.parse(stdout).status.phase).toBe('Succeeded');
  expect(stderr).toContain('said once');
});

test.each([
  [
    'a fault',
    documents(manifest('Workflow', { name: 'w' }, { ...SAYING, entrypoint: 'mian' })),
    /<stdin>:1:\d+: error: .*mian.*main/,
  ],
  ['nothing', '# empty\n', /no manifest in <stdin>/],
  ['two workflows', documents(script('a', 'true'), script('b', 'true')), /2 workflows/],
])('given %s, says so and runs nothing', async (_, input, message) => {
  expect(await run(input)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});

test('with no container engine, steps leave their images only by choice', async () => {
  const bin = scratch({ podman: '#!/bin/sh\necho "Error: no cgroups here" >&2; exit 125' });
  chmodSync(join(bin, 'podman'), 0o755);
  const runWith = (PATH, annotations) =>
    headway(['run', '-', '--runtime', 'auto'], {
      input: documents(script('w', 'echo ran', { annotations })),
      env: { PATH },
    });
  expect(await runWith(bin)).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^headway: [^\n]*no cgroups here[^\n]*--runtime process[^\n]*\n$/),
  });
  const anywhere = { 'headway.dev/runs-anywhere': 'true' };
  expect(await runWith(bin, anywhere)).toEqual({
    code: 0,
    stdout: expect.stringContaining('│ ran'),
    stderr: 'Note: the container runtime does not work here: podman import: no cgroups here\n',
  });
  expect(await runWith(scratch(), anywhere)).toMatchObject({ code: 0, stderr: '' });
});

test.runIf(process.platform === 'linux').each([
  ['y', 0],
  ['', 1],
])('on a terminal, asks before a step leaves its image; "%s" exits %i', async (answer, exit) => {
  const cwd = scratch({ 'w.yaml': script('w', 'echo ran') });
  const command = `PATH='${cwd}' '${process.execPath}' '${HEADWAY}' run w.yaml --runtime auto`;
  const { code, stdout } = await new Program('script', ['-qec', command, '/dev/null'], { cwd, input: `${answer}\n` })
    .exit;
  expect([code, stdout.includes('[y/N]'), stripVTControlCharacters(stdout).includes('│ ran')]).toEqual([
    exit,
    true,
    exit === 0,
  ]);
});

test('a temporary folder that cannot be written gets one clear line', async () => {
  const { stderr } = await headway(['run', '-'], {
    input: documents(waiting('w')),
    env: { TMPDIR: '/dev/null', XDG_STATE_HOME: '/dev/null' },
  });
  expect(stderr).toBe('headway: cannot write to /dev/null; set TMPDIR, or give --data-dir\n');
});

test('does not wait for ever for a person who is not there', async () => {
  expect(await run(waiting('w'))).toMatchObject({ code: 1, stdout: expect.stringContaining('--approve') });
  expect((await run(waiting('w'), '--approve')).code).toBe(0);
});

test('Ctrl-C ends the steps, and exits 130', async () => {
  const duration = `9999.${process.pid}`;
  const input = documents(script('w', `sleep ${duration} & echo 1/2 >> $ARGO_PROGRESS_FILE; wait`));
  const sleepers = () =>
    spawnSync('ps', ['-A', '-o', 'args'], { encoding: 'utf8' })
      .stdout.split('\n')
      .filter((line) => line.includes(duration));
  const program = startHeadway(['run', '-', '--runtime', 'process'], { input });
  await program.printed(/Running 1\/2/);
  expect(sleepers()).not.toEqual([]);
  program.child.kill('SIGINT');
  expect((await program.exit).code).toBe(130);
  expect(sleepers()).toEqual([]);
});

// This `script` is util-linux's.
test.runIf(process.platform === 'linux')(
  'on a terminal, draws a tree with bars, the steps to come included',
  async () => {
    const cwd = scratch({
      'w.yaml': inTurn(shell('first', 'echo 1/2 >> $ARGO_PROGRESS_FILE; sleep 3'), shell('second', 'true')),
    });
    const command = `'${process.execPath}' '${HEADWAY}' run w.yaml`;
    const { code, stdout } = await new Program('script', ['-qec', command, '/dev/null'], {
      cwd,
      env: { TERM: 'xterm', NO_COLOR: '1' },
    }).exit;
    expect(code).toBe(0);
    expect(stdout).toMatch(/● first +━{8}─{8} .*1\/2/);
    expect(stdout).toMatch(/○ second +─{16}/);
    expect(stdout).toMatch(/✔ second +━{16}/);
  },
);

test.each(['run', 'lint'])('%s loads neither Next.js nor the Kubernetes client', async (command) => {
  const cwd = scratch({
    'w.yaml': script('w', 'true'),
    'spy.cjs': "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));",
  });
  const { code, stderr } = await new Program(process.execPath, ['-r', './spy.cjs', HEADWAY, command, 'w.yaml'], { cwd })
    .exit;
  expect([code, stderr]).toEqual([0, expect.stringContaining('spy.cjs')]);
  // The client is an ES module, which shows here by the CommonJS packages that it loads.
  expect(stderr).not.toMatch(/node_modules\/(next|react|ws|node-fetch|form-data)\//);
});
