// Needs Docker or Podman, with a `busybox` image.
import { tmpdir } from 'node:os';
import { describe, expect, it } from 'vitest';
import { testContainers, testFiles } from '@/testing/contracts/runner';
import { Harness, shell } from '@/testing/runners/local';
import { findEngine } from './find-engine';

// Whoever asks for containers by name must hear that they do not work.
const isAskedFor = process.env.HEADWAY_RUNTIME === 'container';
const engine = await findEngine(tmpdir()).catch((error) => (isAskedFor ? Promise.reject(error) : undefined));
const hasImage = await engine?.succeeds(['image', 'inspect', 'busybox']);
const create = () => Harness.create({ runtime: 'container' });

describe.runIf(hasImage || isAskedFor)('in a container (needs an engine with busybox)', () => {
  testFiles('container');
  testContainers('container');

  it('is what `auto` chooses, and leaves no container behind', async () => {
    const harness = await Harness.create({ runtime: 'auto' });
    const count = async () => (await engine.call(['ps', '--all', '--quiet', '--filter=label=headway.attempt'])).length;
    const before = await count();
    const report = await harness.finish({
      container: { image: 'busybox', imagePullPolicy: 'IfNotPresent', args: ['busybox', 'echo', 'in the image'] },
    });
    expect(report).toMatchObject({
      phase: 'Succeeded',
      runtime: 'container',
      warnings: [],
      outputs: { result: 'in the image' },
    });
    await harness.local.runner.release(report.attempt);
    expect(await count()).toBe(before);
  });

  it('runs a script with its variables, as its user', async () => {
    const env = [
      { name: 'LINES', value: 'one\ntwo' },
      { name: 'SPACED', value: ' "a" # b ' },
    ];
    const source = 'echo "$LINES|$SPACED|$(id -u)"; echo 1/2 >$ARGO_PROGRESS_FILE';
    const report = await (await create()).finish({
      script: { image: 'busybox', command: ['sh'], env, securityContext: { runAsUser: 1234 }, source },
    });
    expect(report).toMatchObject({ progress: { done: 1 }, outputs: { result: 'one\ntwo| "a" # b |1234' } });
  });

  it('starts in a working folder that its image lacks, with a CPU limit above what the machine has', async () => {
    const container = { workingDir: '/no/such', resources: { limits: { cpu: 512 } } };
    expect((await (await create()).finish(shell('pwd', { container }))).outputs.result).toBe('/no/such');
  });

  it('is held to its memory limit', async () => {
    const container = { resources: { limits: { memory: '32Mi', cpu: '500m' } } };
    const report = await (await create()).finish(
      shell('exec dd if=/dev/zero of=/dev/null bs=200M count=1', { container }),
    );
    expect(report).toMatchObject({ phase: 'Failed', message: expect.stringContaining('(exit code 137)') });
  });

  it('names a command that is not in the image, and an image that is not there', async () => {
    const harness = await create();
    expect((await harness.finish({ container: { image: 'busybox', command: ['nope'] } })).message).toContain(
      '"nope" was not found in the image busybox',
    );
    const report = await harness.finish({ container: { image: 'localhost:1/none' } });
    expect(report).toMatchObject({
      phase: 'Error',
      message: expect.stringContaining('localhost:1/none could not be pulled'),
    });
    expect(harness.reports.map(({ hold }) => hold)).toContainEqual({
      kind: 'image',
      detail: 'pulling localhost:1/none',
    });
  });

  it.for([
    { httpGet: { port: 80 } },
    { tcpSocket: { port: 80 } },
    { exec: { command: ['test', '-e', '/index.html'] } },
  ])(
    'as a daemon probed by %j, has an address that later steps reach, and stops on SIGTERM',
    async (readinessProbe) => {
      const harness = await create();
      const serve = shell('sleep 1; echo served >/index.html; httpd -f -h /', {
        daemon: true,
        container: { readinessProbe },
      });
      const daemon = await harness.start(serve);
      const { ip } = await harness.reported(daemon, ({ ready }) => ready);
      expect((await harness.finish(shell(`wget -qO- http://${ip}/`))).outputs.result).toBe('served');
      await harness.restart();
      await harness.local.runner.start({ ...daemon, mustExist: true });
      expect(await harness.reported(daemon, ({ ready }) => ready)).toMatchObject({ ip });
      await harness.local.runner.stop(daemon.attempt);
      expect((await harness.ended(daemon)).outputs.exitCode).toBe('143');
    },
  );

  it('reaches its sidecar on localhost', async () => {
    const sidecars = [{ ...shell('echo beside >/index.html; httpd -f -h /').container, name: 'web' }];
    const report = await (await create()).finish(
      shell('until wget -qO- http://127.0.0.1/; do sleep 0.1; done', { sidecars }),
    );
    expect(report).toMatchObject({ phase: 'Succeeded', outputs: { result: 'beside' } });
  });

  it('gets SIGKILL after its grace period', async () => {
    const harness = await create();
    const step = await harness.start(
      shell("trap '' TERM; echo up; sleep 600", { podSpecPatch: 'terminationGracePeriodSeconds: 1' }),
    );
    await harness.logged(step, 'up');
    await harness.local.runner.stop(step.attempt);
    expect((await harness.ended(step)).message).toBe('main: Error (exit code 137)');
  });
});
