import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { Harness, shell } from '@/testing/runners/local';

const create = (settings = {}) => Harness.create({ runtime: 'process', ...settings });
const writing = (path, script, more = {}) =>
  shell(script, { ...more, outputs: { parameters: [{ name: 'out', valueFrom: { path, default: 'none' } }] } });
const valueOf = (report) => report.outputs.parameters[0].value;

async function released(harness, step) {
  const report = await harness.ended(step);
  await harness.local.runner.release(step.attempt);
  return report;
}

test.each(['>', '>>'])('steps that write one path with %s take turns, and each gets its own value', async (into) => {
  const harness = await create({ maxRunningSteps: 2 });
  const path = join(temporaryFolder(), 'out');
  const scripts = [...[1, 2, 3].map((n) => `echo ${n} ${into}${path}; sleep 0.1`), 'true'];
  const steps = await Promise.all(scripts.map((script) => harness.start(writing(path, script))));
  const reports = await Promise.all(steps.map((step) => released(harness, step)));
  expect(reports.map(valueOf)).toEqual(['1', '2', '3', 'none']);
});

test('a step waits by name for one of another data folder, also through a link, and can be stopped', async () => {
  const [one, other] = [await create(), await create()];
  const folder = temporaryFolder();
  symlinkSync(folder, join(folder, 'link'));
  const holder = await one.start(writing(join(folder, 'out'), 'echo up; sleep 600'));
  await one.logged(holder, 'up');
  const path = join(folder, 'link/out');
  const [stopped, last] = [
    await other.start(writing(path, 'true')),
    await other.start(writing(path, `echo 2 >${path}`)),
  ];
  const { hold } = await other.reported(stopped, (report) => report.hold);
  expect(hold).toEqual({ kind: 'path', detail: `${folder}/out is in use by ${holder.nodeName}` });
  await other.local.runner.stop(stopped.attempt);
  expect(await other.ended(stopped)).toMatchObject({ phase: 'Failed', exists: false });
  await one.local.runner.release(holder.attempt);
  expect(valueOf(await other.ended(last))).toBe('2');
});

test('a step keeps its path across a restart, even if another is started first', async () => {
  const harness = await create();
  const [path, gate] = ['out', 'gate'].map((name) => join(temporaryFolder(), name));
  const first = await harness.start(
    writing(path, `echo 1 >${path}; echo up; until test -e ${gate}; do sleep 0.05; done`),
  );
  await harness.logged(first, 'up');
  await harness.restart();
  const second = await harness.start(writing(path, `echo 2 >${path}`));
  await harness.reported(second, ({ hold }) => hold?.kind === 'path');
  await harness.local.runner.start({ ...first, mustExist: true });
  writeFileSync(gate, '');
  expect([valueOf(await released(harness, first)), valueOf(await released(harness, second))]).toEqual(['1', '2']);
});

test.each([
  ['true', 'none'],
  ['echo new >>PATH', 'new'],
])('a file that was there is not the output of `%s`, and is there afterwards', async (script, value) => {
  const harness = await create();
  const path = join(temporaryFolder(), 'out');
  writeFileSync(path, 'old');
  expect(valueOf(await released(harness, await harness.start(writing(path, script.replace('PATH', path)))))).toBe(
    value,
  );
  expect([readFileSync(path, 'utf8'), readdirSync(join(path, '..'))]).toEqual(['old', ['out']]);
});

test('a file outside the temporary folders that the step did not write is not its output', async () => {
  const outputs = { parameters: [{ name: 'out', valueFrom: { path: '/etc/passwd' } }] };
  expect(await (await create()).finish(shell('true', { outputs }))).toMatchObject({
    phase: 'Error',
    message: expect.stringContaining('the step did not write the /etc/passwd that is there'),
  });
});

test('of a folder that was there, only what the step wrote is its artifact', async () => {
  const harness = await create();
  const path = temporaryFolder();
  writeFileSync(join(path, 'old'), '');
  const outputs = { artifacts: [{ name: 'a', path, archive: { none: {} } }] };
  const report = await released(harness, await harness.start(shell(`touch ${path}/new`, { outputs })));
  const saved = join(harness.options.dataDir, 'artifacts/default', report.outputs.artifacts[0].s3.key);
  expect([readdirSync(saved), readdirSync(path)]).toEqual([['new'], ['new', 'old']]);
});

test("an input stands in for the user's folder only while its step runs", async () => {
  const harness = await create();
  const path = join(temporaryFolder(), 'notes');
  mkdirSync(path);
  writeFileSync(join(path, 'mine'), '');
  const inputs = { artifacts: [{ name: 'a', path, raw: { data: 'given' } }] };
  const report = await released(harness, await harness.start(shell(`cat ${path}`, { inputs })));
  expect([report.outputs.result, existsSync(join(path, 'mine'))]).toEqual(['given', true]);
});

test("a step that would wait for its own run's daemon ends in Error", async () => {
  const harness = await create();
  const path = join(temporaryFolder(), 'out');
  await harness.reported(await harness.start(writing(path, 'sleep 600', { daemon: true })), ({ ready }) => ready);
  expect(await harness.finish(writing(path, 'true'))).toMatchObject({
    phase: 'Error',
    message: expect.stringContaining('is in use by the daemon'),
  });
});
