import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { describe, expect, it, vi } from 'vitest';
import { eventually, HAS_SANDBOX, Harness, shell } from '@/testing/runners/local';

/** A `sleep` that no other test runs, so that it can be looked for among the machine's processes. */
function uniqueSleep() {
  const command = `sleep ${randomInt(1e6, 1e9)}`;
  const all = () => execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return { command, count: () => all().filter((line) => line.trim() === command).length };
}

describe.for(['process', 'sandbox'] as const)('a step as %s', (runtime) => {
  const test = it.skipIf(runtime === 'sandbox' && !HAS_SANDBOX);

  test('gives its result and exit code, and says that its image was not used', async () => {
    const harness = await Harness.create({ runtime });
    const report = await harness.finish(shell('echo one; echo noise >/dev/stderr; printf "two\\n\\n"'));
    expect(report).toMatchObject({
      phase: 'Succeeded',
      exists: true,
      runtime,
      outputs: { result: 'one\ntwo\n', exitCode: '0' },
    });
    expect(report.warnings?.[0]).toContain('The image busybox was not used');
    expect((await harness.log(report)).toSorted()).toEqual(['', 'noise', 'one', 'two']);
  });

  test('fails with its exit code, and still gives the outputs that it wrote', async () => {
    const harness = await Harness.create({ runtime });
    const parameters = [
      { name: 'written', valueFrom: { path: 'out.txt' } },
      { name: 'missing', valueFrom: { path: 'missing.txt' } },
      { name: 'defaulted', valueFrom: { path: 'missing.txt', default: 'fallback' } },
    ];
    const report = await harness.finish(shell('echo partial > out.txt; exit 3', { outputs: { parameters } }), {
      captureResult: false,
    });
    expect(report).toMatchObject({ phase: 'Failed', message: 'main: Error (exit code 3)' });
    expect(report.outputs).toEqual({
      exitCode: '3',
      parameters: [
        { ...parameters[0], value: 'partial' },
        { ...parameters[2], value: 'fallback' },
      ],
    });
  });

  test('ends in Error if it succeeds without a declared output', async () => {
    const harness = await Harness.create({ runtime });
    const report = await harness.finish(
      shell('true', { outputs: { parameters: [{ name: 'p', valueFrom: { path: 'gone' } }] } }),
    );
    expect(report).toMatchObject({ phase: 'Error', message: 'output parameter "p": gone: no such file or directory' });
  });

  test('runs a script, whose source is not expanded', async () => {
    const harness = await Harness.create({ runtime });
    const script = { command: ['sh'], env: [{ name: 'A', value: 'b' }], source: "echo '$(A) $$'" };
    expect((await harness.finish({ script })).outputs?.result).toBe('$(A) $$');
  });

  test("gets its own environment and none of the server's", async () => {
    vi.stubEnv('HEADWAY_TOKEN', 'server-only');
    const data = [
      { kind: 'ConfigMap', metadata: { name: 'settings' }, data: { colour: 'green' } },
      { kind: 'Secret', metadata: { name: 'login' }, data: { password: btoa('hunter2') } },
    ];
    const harness = await Harness.create({ runtime, data });
    const env = [
      { name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'login', key: 'password' } } },
      { name: 'ABSENT', valueFrom: { configMapKeyRef: { name: 'none', key: 'x', optional: true } } },
      { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      { name: 'odd.name', value: '$(POD) $$(POD) $(LATER)' },
    ];
    const envFrom = [{ prefix: 'MY_', configMapRef: { name: 'settings' } }];
    const { outputs } = await harness.finish({
      container: { command: ['env'], args: ['ARG=$(MY_colour)'], env, envFrom },
    });
    expect(outputs?.result?.split('\n')).toEqual(
      expect.arrayContaining([
        'PASSWORD=hunter2',
        'MY_colour=green',
        'ARG=green',
        'odd.name=wf-1 $(POD) $(LATER)',
        'ARGO_NODE_ID=wf-1',
      ]),
    );
    expect(outputs?.result).not.toMatch(/server-only|ABSENT/);
    vi.unstubAllEnvs();
  });

  test('names a Secret that is missing', async () => {
    const harness = await Harness.create({ runtime });
    const env = [{ name: 'P', valueFrom: { secretKeyRef: { name: 'login', key: 'password' } } }];
    expect(await harness.finish({ container: { command: ['true'], env } })).toMatchObject({
      phase: 'Error',
      message: 'main: Secret "login" does not exist in namespace "default"',
    });
  });

  test.for(['no-such-program', '/no/such/program'])('says that %s is not on this machine', async (program) => {
    const harness = await Harness.create({ runtime });
    const report = await harness.finish({ container: { image: 'tools:1', command: [program] } });
    expect(report.phase).toBe('Failed');
    expect(report.message).toContain(`"${program}" was not found on this machine, and the image tools:1 was not used`);
  });

  test('reports progress that is appended or overwritten while it runs', async () => {
    const harness = await Harness.create({ runtime });
    const script = 'f=$ARGO_PROGRESS_FILE; echo 1/3 >>$f; echo nonsense >>$f; sleep 1; printf 2/3 >$f; sleep 600';
    const step = await harness.start(shell(script));
    expect(await harness.reported(step, ({ progress }) => progress?.done === 2)).toMatchObject({ phase: 'Running' });
  });

  test('leaves nothing behind when it exits, not even in another session', async () => {
    const harness = await Harness.create({ runtime });
    const { command, count } = uniqueSleep();
    const report = await harness.finish(shell(`${command} & setsid ${command} >/dev/null 2>&1 & sleep 0.2; echo done`));
    expect(report).toMatchObject({ phase: 'Succeeded', outputs: { result: 'done' } });
    expect(count()).toBe(0);
  });

  test('gets SIGTERM when it is stopped, and time to clean up', async () => {
    const harness = await Harness.create({ runtime });
    const { command, count } = uniqueSleep();
    const step = await harness.start(shell(`trap 'sleep 0.2; echo tidy; exit 7' TERM; setsid ${command} & wait`));
    await eventually(() => count() === 1);
    await harness.local.runner.stop(step.attempt);
    expect(await harness.ended(step)).toMatchObject({ phase: 'Failed', outputs: { exitCode: '7', result: 'tidy' } });
    expect(count()).toBe(0);
  });

  test('gets SIGKILL after its grace period, also from a restarted server', async () => {
    const harness = await Harness.create({ runtime });
    const podSpecPatch = 'terminationGracePeriodSeconds: 2';
    const step = await harness.start(
      shell("trap 'echo deaf' TERM; echo up; while :; do sleep 1 & wait; done", { podSpecPatch }),
    );
    await harness.logged(step, 'up');
    await harness.local.runner.stop(step.attempt);
    await harness.logged(step, 'deaf');
    await harness.restart();
    await harness.local.runner.start({ ...step, mustExist: true });
    expect(await harness.ended(step)).toMatchObject({ phase: 'Failed', message: 'main: Error (exit code 137)' });
  });

  test('can be stopped at any moment of its start', async () => {
    const harness = await Harness.create({ runtime });
    const { command, count } = uniqueSleep();
    const podSpecPatch = 'terminationGracePeriodSeconds: 600';
    for (const delayMs of [0, 1, 2, 4, 8, 16]) {
      const step = await harness.start({ container: { command: command.split(' ') }, podSpecPatch });
      await new Promise((resolve) => setTimeout(resolve, delayMs));
      await harness.local.runner.stop(step.attempt);
      expect((await harness.ended(step)).phase).toBe('Failed');
    }
    expect(count()).toBe(0);
  });

  test('is ended by a restarted server that is only told to stop it, or to forget its run', async () => {
    const harness = await Harness.create({ runtime });
    const { command, count } = uniqueSleep();
    const step = await harness.start(shell(command));
    await harness.start(shell(command));
    await eventually(() => count() === 2);
    await harness.restart();
    expect(await harness.local.runner.unfinishedRuns()).toEqual([harness.run]);
    await harness.local.runner.stop(step.attempt);
    await harness.ended(step);
    expect(count()).toBe(1);
    await harness.local.runner.forgetRun(harness.run);
    expect(count()).toBe(0);
    expect(await harness.local.runner.unfinishedRuns()).toEqual([]);
  });

  test('as a daemon, is ready once its probe passes', async () => {
    const harness = await Harness.create({ runtime });
    const container = { readinessProbe: { exec: { command: ['test', '-e', 'up'] } } };
    const step = await harness.start(
      shell('sleep 0.3; echo touching; touch up; sleep 600', { daemon: true, container }),
    );
    expect(await harness.reported(step, ({ ready }) => ready)).toMatchObject({
      phase: 'Running',
      ip: '127.0.0.1',
      hold: undefined,
    });
    await harness.logged(step, 'touching');
    expect(harness.reports.some(({ hold }) => hold?.kind === 'readiness')).toBe(true);
  });
});
