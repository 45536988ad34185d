// Mending a run from the command line: `run --resume`, `run --entrypoint`, `retry` and `debug`.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { headway } from '@/testing/product/cli';
import { nodeCalled } from '@/testing/product/client';
import { manifest, shell, specOf } from '@/testing/product/manifests';
import { scratch } from '@/testing/product/scratch';
import { startServer } from '@/testing/product/server';
import { HAS_SANDBOX } from '@/testing/runners/local';

const from = (library, template, more = {}) => ({ name: template, templateRef: { name: library, template }, ...more });
const given = (name, value) => ({ arguments: { parameters: [{ name, value }] } });

/** `fetch` prints a random word, which tells whether it ran again. */
function library(name, load) {
  const templates = [
    shell('fetch', 'od -An -N6 -tx1 /dev/urandom | tr -d " "'),
    { ...shell('load', load), inputs: { parameters: [{ name: 'word' }] } },
  ];
  return manifest('WorkflowTemplate', { name }, { templates });
}

function pipeline(name, metadata = { generateName: 'etl-' }, more = {}) {
  const steps = [[from(name, 'fetch')], [from(name, 'load', given('word', '{{steps.fetch.outputs.result}}'))]];
  const parameters = [{ name: 'env', value: 'prod' }];
  return manifest('Workflow', metadata, { ...specOf({ name: 'main', steps }), arguments: { parameters }, ...more });
}

const nodesOf = ({ stdout }) =>
  Object.fromEntries(Object.values(JSON.parse(stdout).status.nodes).map((node) => [node.displayName, node]));

describe('run', () => {
  function project(files = {}) {
    const cwd = scratch({ 'etl.yaml': pipeline('lib'), 'lib.yaml': library('lib', 'exit 3'), ...files });
    const state = scratch();
    return {
      cwd,
      kept: () => readdirSync(join(state, 'headway', 'runs')),
      mend: (load) => writeFileSync(join(cwd, 'lib.yaml'), JSON.stringify(library('lib', load))),
      cli: (args, input?) => headway(args, { cwd, input, env: { XDG_STATE_HOME: state } }),
      run(...flags) {
        return this.cli(['run', ...Object.keys({ 'etl.yaml': 1, 'lib.yaml': 1, ...files }), ...flags]);
      },
    };
  }

  test.each([[[]], [['--data-dir', 'data']]])(
    '--resume goes on from the mended files, with the same -p: %j',
    async (flags) => {
      const files = project();
      const failed = await files.run(...flags, '-p', 'env=dev', '-o', 'json');
      expect([failed.code, failed.stderr.trimEnd().split('\n').at(-1)]).toEqual([
        1,
        expect.stringContaining('--resume'),
      ]);
      files.mend('test {{workflow.parameters.env}} = dev');
      const resumed = await files.run(...flags, '--resume', '-o', 'json');
      expect([resumed.code, resumed.stderr]).toEqual([
        0,
        expect.stringMatching(/Runs now \(1\)\n {2}load: it failed\nKept \(1\)\n {2}fetch/),
      ]);
      expect(nodesOf(resumed).fetch.outputs).toEqual(nodesOf(failed).fetch.outputs);
      expect(await files.run(...flags, '--resume')).toMatchObject(
        flags.length > 0
          ? { code: 0, stdout: expect.stringContaining('nothing that it ran has changed') }
          : { code: 1, stderr: expect.stringContaining('no failed run of this workflow is kept') },
      );
    },
  );

  test('only the last failed run of a workflow is kept, and a mend that is not valid does not lose it', async () => {
    const files = project();
    await files.run();
    await files.run();
    writeFileSync(join(files.cwd, 'lib.yaml'), 'kind: WorkflowTemplate\napiVersion: argoproj.io/v1alpha1\n');
    expect([(await files.run('--resume')).code, (await files.run()).code, files.kept().length]).toEqual([1, 1, 1]);
    files.mend('true');
    expect([(await files.run('--resume')).code, files.kept()]).toEqual([0, []]);
  });

  test('a run with a Secret is kept only in a folder that the user names', async () => {
    const files = project({
      'secret.yaml': { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { a: 'b' } },
    });
    expect((await files.run()).stdout).toMatch(/This run is not kept\..*--data-dir.*--resume\.\n$/);
    expect(files.kept).toThrow('ENOENT');
  });

  test('--entrypoint runs one template of any file, with -p as its inputs and no exit handler', async () => {
    const files = project({ 'etl.yaml': pipeline('lib', undefined, { onExit: 'main' }) });
    files.mend('echo "{{inputs.parameters.word}} in {{workflow.parameters.env}}"');
    const exit = await files.run('--entrypoint', 'load', '-p', 'word=alone', '-o', 'json');
    expect([exit.code, exit.stderr, Object.keys(nodesOf(exit)).length]).toEqual([
      0,
      expect.stringContaining('alone in prod'),
      1,
    ]);
    expect((await files.run('--entrypoint', 'laod')).stderr).toContain("no template 'laod' here; did you mean 'load'?");
  });

  test.skipIf(!HAS_SANDBOX)("debug gives a shell the step's variables and artifacts, and leaves nothing", async () => {
    const make = {
      ...shell('make', 'echo carried > /tmp/out'),
      outputs: { artifacts: [{ name: 'out', path: '/tmp/out' }] },
    };
    const use = {
      ...shell('use', 'exit 1'),
      inputs: { parameters: [{ name: 'word', value: 'given' }], artifacts: [{ name: 'in', path: '/in/file' }] },
    };
    use.container = { ...use.container, env: [{ name: 'WORD', value: '{{inputs.parameters.word}}' }] };
    const artifacts = [{ name: 'in', from: '{{steps.make.outputs.artifacts.out}}' }];
    const steps = [[{ name: 'make', template: 'make' }], [{ name: 'use', template: 'use', arguments: { artifacts } }]];
    const files = project({
      'etl.yaml': manifest('Workflow', { name: 'w' }, specOf({ name: 'main', steps }, make, use)),
    });
    await files.run();
    expect(await files.cli(['debug', 'w', 'use'], 'echo $WORD; cat /in/file; exit 7')).toEqual({
      code: 7,
      stdout: 'given\ncarried\n',
      stderr: expect.stringContaining("sh -c 'exit 1'"),
    });
    expect((await files.cli(['debug', 'w', 'usr'])).stderr).toContain("did you mean 'use'?");
    expect((await files.cli(['debug', 'absent', 'use'])).stderr).toContain("there is no run 'absent'");
  });
});

describe('with a server', () => {
  let server;
  beforeAll(async () => {
    server = await startServer();
  });
  afterAll(() => server?.stop());

  async function failed(name) {
    await server.api.apply(library(name, 'exit 3'));
    await server.api.submit(pipeline(name, { name }));
    return server.api.waitFor(name);
  }
  const phaseOf = async (name) => (await server.api.waitFor(name)).status.phase;

  test('retry keeps the old templates and says so, and --current-templates shows the change and uses it', async () => {
    const before = await failed('mended');
    await server.api.apply(library('mended', 'exit 0'));
    expect((await server.cli(['retry', 'mended'])).stderr).toMatch(
      /changed since: mended\/load\. Add --current-templates/,
    );
    expect(await phaseOf('mended')).toBe('Failed');
    const dryRun = await server.cli(['retry', 'mended', '--current-templates', '--dry-run']);
    expect(dryRun.stdout).toMatch(
      /^- +- exit 3\n\+ +- exit 0\n.*Runs now \(1\)\n {2}load: it failed\nKept \(1\)\n {2}fetch\n/ms,
    );
    expect((await server.api.get('mended')).status.phase).toBe('Failed');
    const { stdout } = await server.cli(['retry', 'mended', '--current-templates', '-o', 'json']);
    expect(JSON.parse(stdout)).toMatchObject({
      kept: 1,
      steps: [
        { step: 'fetch', action: 'keep' },
        { step: 'load', action: 'rerun' },
      ],
    });
    const after = await server.api.waitFor('mended');
    expect([after.status.phase, nodeCalled(after, 'fetch').outputs]).toEqual([
      'Succeeded',
      nodeCalled(before, 'fetch').outputs,
    ]);
  });

  test('a step is skipped with an output', async () => {
    const steps = [
      [{ name: 'a', template: 'a' }],
      [{ name: 'b', template: 'b', when: '{{steps.a.outputs.result}} == ok' }],
    ];
    await server.api.submit(
      manifest(
        'Workflow',
        { name: 'skipped' },
        specOf({ name: 'main', steps }, shell('a', 'exit 1'), shell('b', 'true')),
      ),
    );
    await phaseOf('skipped');
    expect((await server.cli(['retry', 'skipped', '--output', 'a.result=1'])).stderr).toContain("add --skip 'a'");
    expect((await server.cli(['retry', 'skipped', '--skip', 'a', '--output', 'a.result=ok', '-o', 'json'])).code).toBe(
      0,
    );
    const run = await server.api.waitFor('skipped');
    expect([nodeCalled(run, 'a').message, nodeCalled(run, 'b').phase]).toEqual(['Skipped by admin', 'Succeeded']);
  });

  test("a schedule's run takes the schedule as it is now, and keeps its own parameters", async () => {
    const cron = (script, value) =>
      manifest(
        'CronWorkflow',
        { name: 'nightly' },
        {
          schedules: ['0 0 29 2 *'],
          workflowSpec: { ...specOf(shell('main', script)), ...given('day', value) },
        },
      );
    await server.api.apply(cron('exit 1', 'monday'));
    const body = { resourceKind: 'CronWorkflow', resourceName: 'nightly' };
    const { name } = (await server.api.call('POST', '/api/v1/workflows/default/submit', body)).metadata;
    await phaseOf(name);
    await server.api.apply(cron('test {{workflow.parameters.day}} = monday', 'tuesday'));
    await server.cli(['retry', name, '--current-templates']);
    expect(await phaseOf(name)).toBe('Succeeded');
  });

  test('--edit takes a template from standard input, and names a slip in it', async () => {
    await server.api.submit(manifest('Workflow', { name: 'edited' }, specOf(shell('main', 'exit 1'))));
    await phaseOf('edited');
    const edit = (text) => server.cli(['retry', 'edited', '--edit', '-'], text);
    expect((await edit('name: main\ncontainer:\n  image: busybox\n  comand: ["true"]')).stderr).toMatch(
      /line 4.*did you mean 'command'/,
    );
    expect((await edit('name: mian\nsuspend: {}')).stderr).toContain(
      "no template 'mian' of its own; did you mean 'main'?",
    );
    await edit('name: main\r\ncontainer:\r\n  image: busybox\r\n  command: ["true"]\r\n');
    expect(await phaseOf('edited')).toBe('Succeeded');
  });

  test('debug works beside the server', async () => {
    await failed('debugged');
    const args = ['debug', 'debugged', 'load', '--data-dir', server.dataDir, '--', 'sh', '-c', 'echo inside'];
    expect(await server.cli(args)).toEqual({ code: 0, stdout: 'inside\n', stderr: '' });
    expect(readdirSync(server.dataDir).filter((name) => name.startsWith('debug'))).toEqual([]);
  });
});

test('under Secure a run takes its mended template, and nothing by hand', async ({ onTestFinished }) => {
  const server = await startServer({ config: { workflowRestrictions: { templateReferencing: 'Secure' } } });
  onTestFinished(() => server.stop());
  const template = (script) => manifest('WorkflowTemplate', { name: 't' }, specOf(shell('main', script)));
  await server.api.apply(template('exit 1'));
  await server.api.submit(manifest('Workflow', { name: 'w' }, { workflowTemplateRef: { name: 't' } }));
  await server.api.waitFor('w');
  for (const flags of [
    ['--skip', 'w'],
    ['--input', 'w.a=b'],
    ['--edit', '-'],
  ])
    expect((await server.cli(['retry', 'w', ...flags], 'name: main')).stderr).toContain('templateReferencing: Secure');
  await server.api.apply(template('true'));
  await server.cli(['retry', 'w', '--current-templates']);
  expect((await server.api.waitFor('w')).status.phase).toBe('Succeeded');
});
