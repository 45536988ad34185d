import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readTree } from '@/testing/artifacts';
import { temporaryFolder } from '@/testing/folder';
import { eventually, Harness, shell } from '@/testing/runners/local';
import { FolderLayout } from './layout';
import { readJournal } from './supervisor/journal';
import { listWithPs } from './supervisor/process-table';

const create = (settings = {}) => Harness.create({ runtime: 'process', ...settings });
const journalOf = ({ options }, { attempt }) => new FolderLayout(options.dataDir).attempt(attempt).journal('main', 0);
const untilExists = (file) => `until test -e ${file}; do sleep 0.05; done`;

describe('across a restart', () => {
  it('a step that ended while no server ran gives its result', async () => {
    const harness = await create();
    const gate = join(temporaryFolder(), 'gate');
    const step = await harness.start(shell(`echo before; ${untilExists(gate)}; echo after; exit 2`));
    await harness.logged(step, 'before');
    await harness.restart(async () => {
      writeFileSync(gate, '');
      await eventually(() => readJournal(journalOf(harness, step)).exitCode === 2);
    });
    await harness.local.runner.start({ ...step, mustExist: true });
    expect(await harness.ended(step)).toMatchObject({
      phase: 'Failed',
      outputs: { result: 'before\nafter', exitCode: '2' },
    });
  });

  it('an attempt runs once, however often and by however many it is started', async () => {
    const harness = await create();
    const tally = join(temporaryFolder(), 'tally');
    const step = await harness.start(shell(`echo ran >>${tally}`));
    await harness.local.runner.start(step);
    await harness.restart();
    await harness.local.runner.start(step);
    await harness.ended(step);
    await harness.restart();
    await harness.local.runner.start(step);
    expect((await harness.ended(step)).phase).toBe('Succeeded');
    expect(readFileSync(tally, 'utf8')).toBe('ran\n');
  });

  it.for([
    ['after a reboot', (claim) => claim.replace(/^(claim \d+) \S+/, '$1 another-boot')],
    ['whose pid was reused', (claim) => claim.replace(/(\) (?:\S+ ){19})\d+/, '$11')],
  ])('a step %s has vanished, and the process that has its pid is left alone', async ([, falsify]) => {
    const harness = await create();
    const step = await harness.start({ container: { command: ['env', '-i', 'sh', '-c', 'echo up; exec sleep 600'] } });
    await harness.logged(step, 'up');
    const journal = journalOf(harness, step);
    const claim = readFileSync(journal, 'utf8');
    const { pid } = readJournal(journal).claim;
    // Under another name its processes no longer carry its mark, as a stranger's would not.
    const stranger = { ...step, attempt: { ...step.attempt, epoch: 1 }, mustExist: true };
    await harness.restart(() => {
      execFileSync('cp', ['-R', join(journal, '..'), join(journalOf(harness, stranger), '..')]);
      writeFileSync(journalOf(harness, stranger), falsify(claim));
    });
    await harness.local.runner.start(stranger);
    expect(await harness.ended(stranger)).toMatchObject({
      phase: 'Error',
      message: expect.stringContaining('vanished'),
    });
    expect(listWithPs().find((each) => each.pid === pid)).toMatchObject({ name: 'sh', sessionId: pid });
  });

  it('a step that was seen and whose folder is gone is not run again', async () => {
    const report = await (await create()).finish(shell('true'), { mustExist: true });
    expect(report).toMatchObject({ phase: 'Error', exists: false, message: expect.stringContaining('vanished') });
  });

  it('runs are listed by the kind of their owner', async () => {
    const harness = await create();
    await harness.finish(shell('true'), { owner: { apiVersion: 'flyte.org/v1', kind: 'TaskAction' } });
    await harness.restart();
    expect(await harness.local.runner.unfinishedRuns()).toEqual([]);
    expect(await harness.local.runner.unfinishedRuns('TaskAction')).toEqual([harness.run]);
  });
});

describe('the cap on running steps', () => {
  it('holds steps back by name, spares daemons, and lets a queued step be stopped', async () => {
    const harness = await create({ maxRunningSteps: 1 });
    const first = await harness.start(shell('sleep 600'));
    const [stopped, last] = [await harness.start(shell('echo ran')), await harness.start(shell('true'))];
    expect(await harness.reported(last, ({ hold }) => hold)).toMatchObject({
      phase: 'Pending',
      exists: false,
      hold: { kind: 'slot', limit: 1 },
    });
    await harness.reported(await harness.start(shell('sleep 600', { daemon: true })), ({ ready }) => ready);
    await harness.local.runner.stop(stopped.attempt);
    expect(await harness.ended(stopped)).toMatchObject({ phase: 'Failed', exists: false });
    await harness.local.runner.stop(first.attempt);
    expect(await harness.ended(last)).toMatchObject({ phase: 'Succeeded', hold: undefined });
    expect(await harness.log(stopped)).toEqual([]);
  });
});

describe('what a run leaves', () => {
  const outputs = (strategy) => ({ artifacts: [{ name: 'f', path: 'f', artifactGC: { strategy } }] });
  const finished = ({ run }, nodes = []) => ({
    metadata: run,
    spec: {},
    frozen: {},
    status: { phase: 'Succeeded' },
    nodes: { all: () => nodes },
  });

  async function saved(harness, strategy) {
    const report = await harness.finish(shell('echo hello | tee f', { outputs: outputs(strategy) }));
    const file = join(harness.options.dataDir, 'artifacts/default', report.outputs.artifacts[0].s3.key);
    return { report, exists: () => existsSync(file) };
  }

  it('goes as its artifactGC says, and the rest when it leaves the history', async () => {
    const harness = await create();
    const all = [
      await saved(harness, 'OnWorkflowCompletion'),
      await saved(harness, 'OnWorkflowDeletion'),
      await saved(harness),
    ];
    const left = () => all.map(({ exists }) => exists());
    await harness.local.runner.finishRun(finished(harness));
    expect(left()).toEqual([false, true, true]);
    expect(await harness.local.runner.unfinishedRuns()).toEqual([]);
    await harness.local.runner.forgetRun(harness.run);
    expect([left(), await harness.log(all[0].report)]).toEqual([[false, false, true], ['hello']]);
    await harness.local.files.deleteFiles(harness.run);
    expect([left(), await harness.log(all[0].report)]).toEqual([[false, false, false], []]);
  });

  it("goes without others' files under the same key", async () => {
    const harness = await create();
    const folder = { name: 'd', path: 'd', archive: { none: {} }, s3: { key: 'datasets' } };
    await harness.finish(shell('mkdir d; echo theirs > d/other-team.csv', { outputs: { artifacts: [folder] } }));
    const collected = { ...folder, artifactGC: { strategy: 'OnWorkflowCompletion' } };
    await harness.finish(
      shell('mkdir -p d/sub; touch d/ours.csv d/sub/ours.csv', { outputs: { artifacts: [collected] } }),
    );
    await harness.local.runner.finishRun(finished(harness));
    expect(readTree(join(harness.options.dataDir, 'artifacts/default/datasets'))).toEqual({
      'other-team.csv': 'theirs\n',
    });
  });

  it('stays if a memoization cache may point to it', async () => {
    const harness = await create();
    const { exists } = await saved(harness);
    await harness.local.runner.finishRun(finished(harness, [{ memo: { hit: false } }]));
    await harness.local.files.deleteFiles(harness.run);
    expect(exists()).toBe(true);
  });
});

describe('a plain process', () => {
  it("does not have an input written over the user's files, and refuses volumes", async () => {
    const harness = await create();
    const inputs = { artifacts: [{ name: 'a', path: '/bin/sh', s3: { key: 'absent' } }] };
    expect((await harness.finish(shell('true', { inputs }))).message).toContain(
      "exists, and a plain process shares this machine's files",
    );
    const container = { volumeMounts: [{ name: 'v', mountPath: '/v' }] };
    expect((await harness.finish(shell('true', { container }))).message).toContain(
      'plain processes cannot mount volumes',
    );
  });

  it("takes a missing command from the config's images, and otherwise asks for one", async () => {
    const harness = await create({ images: { greeter: { entrypoint: ['echo'], cmd: ['hello'] } } });
    expect((await harness.finish({ container: { image: 'greeter' } })).outputs.result).toBe('hello');
    expect((await harness.finish({ container: { image: 'other' } })).message).toContain('add `command`');
  });

  it('keeps the value of a variable with an odd name out of the process list', async () => {
    const harness = await create();
    const env = [{ name: "tls.key'\\", value: `${randomUUID()}\n'second' $HOME` }];
    const step = await harness.start({
      container: {
        command: [
          'awk',
          'BEGIN { for (n in ENVIRON) if (n ~ /tls|VALUE_/) print n "=" ENVIRON[n]; system("sleep 600") }',
        ],
        env,
      },
    });
    await harness.logged(step, "'second' $HOME");
    expect(await harness.log(step)).toEqual(`${env[0].name}=${env[0].value}`.split('\n'));
    expect(execFileSync('ps', ['-Aww', '-o', 'args='], { encoding: 'utf8' })).not.toContain(env[0].value.slice(0, 10));
  });

  it('keeps the end of a long result', async () => {
    const { outputs } = await (await create()).finish(shell('seq 200000'));
    expect(outputs.result).toHaveLength(256 * 1024 + 1);
    expect(outputs.result.endsWith('\n200000')).toBe(true);
  });
});
