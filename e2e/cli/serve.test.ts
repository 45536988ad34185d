import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { headway, startHeadway } from '@/testing/product/cli';
import { Client, nodeCalled } from '@/testing/product/client';
import { manifest, SAYING, script, shell, specOf, waiting } from '@/testing/product/manifests';
import { scratch } from '@/testing/product/scratch';
import { startServer } from '@/testing/product/server';

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

async function serveIn(cwd, ...flags) {
  const program = startHeadway(['serve', '--port', '0', ...flags], { cwd });
  const stop = () => program.child.kill() && program.exit;
  onTestFinished(stop);
  const link = new URL((await program.printed(/Open +(\S+)\n/))[1]);
  return { url: link.origin, token: link.searchParams.get('token'), stop };
}

describe('serve', () => {
  test('makes a token, keeps it from other users, prints it as a link, and has the same one next time', async () => {
    const cwd = scratch({ 't.yaml': manifest('WorkflowTemplate', { name: 't' }, SAYING) });
    const first = await serveIn(cwd);
    expect(statSync(join(cwd, '.headway/token')).mode & 0o077).toBe(0);
    expect((await headway(['apply', '-f', 't.yaml', '--server', first.url], { cwd })).stdout).toBe(
      'workflowtemplate/t created\n',
    );
    const reader = new Client(first.url, readFileSync(join(cwd, '.headway/read-only-token'), 'utf8').trim());
    await expect(reader.submit(waiting('w'))).rejects.toThrow('read-only');
    expect((await first.stop()).code).toBe(0);
    expect((await serveIn(cwd)).token).toBe(first.token);
  });

  test.each([
    ['of its own', '.headway'],
    ["that holds the user's files too", '.'],
  ])('git sees nothing of Headway in a data folder %s', async (_, dataDir) => {
    const cwd = scratch({ 'mine.yaml': 'a: 1' });
    const git = (...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' });
    git('init');
    const { url, token } = await serveIn(cwd, '--data-dir', dataDir, '--runtime', 'process');
    const api = new Client(url, token);
    await fetch(`${url}/?token=${token}`, { redirect: 'manual' });
    await api.submit(script('w', 'true'));
    await api.waitFor('w');
    expect(git('status', '--porcelain').replace('?? .gitignore\n', '')).toBe('?? mine.yaml\n');
  });

  test('prints only where things are, and how steps run', async () => {
    expect(server.program.stdout).toMatch(/^\n {2}Headway .*\n\n {2}Data .*\n {2}Steps .*\n {2}Open .*\n\n$/);
  });

  test('lets anybody in only on loopback', async () => {
    const { url, token } = await serveIn(scratch(), '--auth', 'none');
    expect([token, (await fetch(`${url}/api/v1/workflows/default`)).status]).toEqual([null, 200]);
  });

  test.each([
    ['a port in use', () => ['--port', new URL(server.url).port], /port \d+ on 127.0.0.1 is in use.*--port/],
    ['a folder in use', () => ['--data-dir', server.dataDir], /another Headway.*--data-dir/],
    [
      'a folder that cannot be made',
      () => ['--data-dir', 'c.yaml/data'],
      /cannot write to the data folder.*--data-dir/,
    ],
    ['an unknown config key', () => ['--config', 'c.yaml'], /c.yaml:1:1: .*unknown key 'paralelism'; did you mean/],
    ['a missing config file', () => ['--config', 'none.yaml'], /cannot read the config file/],
    ['no token beyond loopback', () => ['--auth', 'none', '--host', '0.0.0.0'], /loopback only/],
  ])('%s gets one clear line', async (_, flags, line) => {
    const { code, stderr } = await headway(['serve', '--port', '0', ...flags()], {
      cwd: scratch({ 'c.yaml': 'paralelism: 1' }),
    });
    expect([code, ...stderr.split('\n')]).toEqual([1, expect.stringMatching(line), '']);
  });

  test('refuses a base path that the dashboard was not built with', async () => {
    const options = { cwd: scratch(), env: { HEADWAY_BASE_PATH: '/elsewhere' } };
    const { code, stderr } = await headway(['serve', '--port', '0'], options);
    expect([code, ...stderr.split('\n')]).toEqual([1, expect.stringMatching(/"\/elsewhere".*built with ""/), '']);
  });

  test('SIGTERM ends it cleanly in spite of open streams, and the next start takes the steps up', async () => {
    const own = await startServer({ args: ['--runtime', 'process'] });
    onTestFinished(() => own.stop());
    const folder = scratch();
    await own.api.submit(
      script('long', `echo 1/2 >> $ARGO_PROGRESS_FILE; until [ -e ${folder}/go ]; do sleep 0.1; done`),
    );
    await own.api.waitFor('long', ({ status }) => status.progress === '1/2');
    await own.api.fetch('/api/v1/workflow-events/default');
    expect(await own.halt()).toMatchObject({ code: 0, stderr: expect.not.stringContaining('Warning') });
    await own.restart();
    await own.api.submit(script('go', `touch ${folder}/go`));
    expect((await own.api.waitFor('long')).status.phase).toBe('Succeeded');
  });
});

describe('apply', () => {
  const apply = (input, ...flags) => server.cli(['apply', '-f', '-', ...flags], input);
  const template = (name, spec = SAYING) => JSON.stringify(manifest('WorkflowTemplate', { name }, spec));

  test('creates, leaves alone and replaces', async () => {
    expect((await apply(template('t'), '--dry-run')).stdout).toBe('workflowtemplate/t created (dry run)\n');
    expect((await apply(template('t'))).stdout).toBe('workflowtemplate/t created\n');
    expect((await apply(Buffer.from(`\ufeff${template('t')}`, 'utf16le'))).stdout).toBe(
      'workflowtemplate/t unchanged\n',
    );
    const { objects } = JSON.parse((await apply(template('t', specOf(shell('other', 'true'))), '-o', 'json')).stdout);
    expect(objects).toEqual([{ kind: 'WorkflowTemplate', namespace: 'default', name: 't', outcome: 'configured' }]);
    expect((await server.api.call('GET', '/api/v1/workflow-templates/default/t')).spec.entrypoint).toBe('other');
  });

  test('a dry run shows the difference from what is stored, and no value of a Secret', async () => {
    const secret = (stringData) =>
      JSON.stringify({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'd' }, stringData });
    await apply(`${template('d', specOf(shell('a', 'echo old')))}\n---\n${secret({ user: 'ada', key: 'hunter1' })}`);
    const changed = `${template('d', specOf(shell('a', 'echo new')))}\n---\n${secret({ user: 'ada', key: 'hunter2' })}`;
    const { stdout } = await apply(changed, '--dry-run');
    expect(stdout.split('\n').filter((line) => /^[-+] /.test(line))).toEqual([
      expect.stringMatching(/^-.* echo old$/),
      expect.stringMatching(/^\+.* echo new$/),
      '-  key: (hidden)',
      '+  key: (hidden, new value)',
    ]);
    expect((await apply(changed)).stdout).toBe('workflowtemplate/d configured\nsecret/d configured\n');
  });

  test('stores nothing of a file that has a fault, or a workflow whose name is taken', async () => {
    const broken = await apply(
      `${template('good')}\n---\n${template('bad', { entrypoint: 'none', templates: [] })}`,
      '-n',
      'whole',
    );
    expect([broken.code, broken.stderr]).toEqual([1, expect.stringMatching(/<stdin>:3:\d+: error: /)]);
    await server.api.in('whole').submit(waiting('taken'));
    expect((await apply(`${template('good')}\n---\n${JSON.stringify(waiting('taken'))}`, '-n', 'whole')).code).toBe(1);
    expect((await server.api.call('GET', '/api/v1/workflow-templates/whole')).items).toEqual([]);
  });

  test('says what to set when the token is wrong', async () => {
    const env = { HEADWAY_SERVER: server.url, HEADWAY_TOKEN: 'wrong' };
    expect((await headway(['apply', '-f', '-'], { env, input: template('t') })).stderr).toMatch(
      /refused the token; set HEADWAY_TOKEN\n$/,
    );
  });
});

test('why tells what a run waits for, and why one failed', async () => {
  const api = server.api.in('why');
  await Promise.all([api.submit(waiting('held')), api.submit(script('broken', 'exit 4'))]);
  await Promise.all([api.waitFor('held', (workflow) => nodeCalled(workflow, 'gate')), api.waitFor('broken')]);
  expect(await server.cli(['why', 'why/held'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/gate: Needs approval/),
  });
  expect((await server.cli(['why', 'broken', '-n', 'why'])).stdout).toMatch(/Failed:\n {2}broken: Exit code 4/);
  expect(JSON.parse((await server.cli(['why', 'why/held', '-o', 'json'])).stdout).waits[0].wait.kind).toBe('person');
  expect(await server.cli(['why', 'nobody'])).toMatchObject({ code: 1, stderr: expect.stringContaining('"nobody"') });
});
