// What holds in both runtimes that give a step files of its own.

import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { Container } from '@/lib/model/pod';
import type { Template } from '@/lib/model/template';
import { temporaryFolder } from '../folder';
import { Harness, shell } from '../runners/local';
import { serve } from '../server';

const sh = (name: string, script: string, more: object = {}): Container & { name: string } => ({
  ...shell(script).container,
  name,
  ...more,
});
const fromPaths = (...paths: string[]): Template['outputs'] => ({
  parameters: paths.map((path) => ({ name: path, valueFrom: { path, default: 'absent' } })),
});
const WORK = { volumes: [{ name: 'work', emptyDir: {} }], volumeMounts: [{ name: 'work', mountPath: '/work' }] };

export function testFiles(runtime: 'sandbox' | 'container'): void {
  it('outputs can be at any absolute path, and a later step sees none of them', async () => {
    const harness = await Harness.create({ runtime });
    const paths = [
      '/out',
      '/tmp/out',
      '/mnt/a/out',
      '/etc/headway-out',
      '/usr/local/share/headway/out',
      '/bin/headway-out',
    ];
    const script = `for p in ${paths.join(' ')}; do mkdir -p \${p%/*}/ && echo $p >$p; done`;
    const written = await harness.finish(shell(script, { outputs: fromPaths(...paths) }));
    expect(written.outputs?.parameters?.map(({ value }) => value)).toEqual(paths);
    expect((await harness.finish(shell(`ls ${paths.join(' ')} 2>/dev/null; true`))).outputs?.result).toBe('');
  });

  it("an output that is a link leads to the step's files, never to the server's", async () => {
    const harness = await Harness.create({ runtime });
    const secret = join(temporaryFolder(), 'secret');
    writeFileSync(secret, 'server');
    const script = `echo own >/own; ln -s /own /a; ln -s ${secret} /b; ln -s ../../../../../../../..${secret} /c; ln -s ${join(secret, '..')} /d`;
    const artifacts = ['/b', '/d'].map((path) => ({ name: path.slice(1), path, optional: true }));
    const { outputs } = await harness.finish(
      shell(script, { outputs: { ...fromPaths('/a', '/b', '/c', '/d/secret'), artifacts } }),
    );
    expect(outputs?.parameters?.map(({ value }) => value)).toEqual(['own', 'absent', 'absent', 'absent']);
    expect(outputs?.artifacts).toBeUndefined();
  });

  it('artifacts pass between steps with no set-up, onto a volume or beside it', async () => {
    const harness = await Harness.create({ runtime });
    const made = await harness.finish(
      shell('mkdir /tmp/d; echo hello >/tmp/d/f', { outputs: { artifacts: [{ name: 'd', path: '/tmp/d' }] } }),
    );
    const s3 = made.outputs?.artifacts?.[0]?.s3;
    expect(s3).toEqual({ key: `wf-${harness.run.uid}/wf-1/d.tgz` });
    const artifacts = [
      { name: 'a', path: '/etc/in', s3 },
      { name: 'b', path: '/work', s3 },
      { name: 'c', path: '/usr/local/bin/tool', mode: 0o755, raw: { data: '#!/bin/sh\necho tool' } },
      { name: 'd', path: '/absent', optional: true },
    ];
    const more = { inputs: { artifacts }, volumes: WORK.volumes, container: { volumeMounts: WORK.volumeMounts } };
    const used = await harness.finish(shell('cat /etc/in/f /work/f && /usr/local/bin/tool && test ! -e /absent', more));
    expect(used).toMatchObject({ phase: 'Succeeded', outputs: { result: 'hello\nhello\ntool' } });
  });

  it('an input that is slow to come is named, and a stop does not wait for it', async () => {
    const harness = await Harness.create({ runtime });
    const artifacts = [{ name: 'slow', path: '/in', http: { url: await serve(() => undefined) } }];
    const step = await harness.start(shell('true', { inputs: { artifacts } }));
    const { hold } = await harness.reported(step, (report) => report.hold?.kind === 'inputs');
    expect(hold).toEqual({ kind: 'inputs', detail: 'loading slow' });
    await harness.local.runner.stop(step.attempt);
    expect(await harness.ended(step)).toMatchObject({ phase: 'Failed', message: 'stopped before it started' });
  });

  it('ConfigMaps and Secrets are read-only volumes, and claims carry files from step to step', async () => {
    const data = [
      { kind: 'ConfigMap', metadata: { name: 'settings' }, data: { a: 'map ' } },
      { kind: 'Secret', metadata: { name: 'login' }, stringData: { b: 'secret ' } },
    ];
    const harness = await Harness.create({ runtime, data });
    const usersFolder = temporaryFolder();
    mkdirSync(join(harness.options.dataDir, 'volumes/default'));
    symlinkSync(usersFolder, join(harness.options.dataDir, 'volumes/default/kept'));
    const workflow = {
      volumeClaimTemplates: [{ metadata: { name: 'shared' } }],
      volumes: [
        { name: 'settings', configMap: { name: 'settings' } },
        { name: 'login', secret: { secretName: 'login', items: [{ key: 'b', path: 'sub/key' }] } },
        { name: 'kept', persistentVolumeClaim: { claimName: 'kept' } },
      ],
    };
    const volumeMounts = [
      { name: 'settings', mountPath: '/etc/a.conf', subPath: 'a' },
      ...['login', 'shared', 'kept'].map((name) => ({ name, mountPath: `/${name}` })),
    ];
    const run = (script: string): Promise<unknown> =>
      harness.finish(shell(script, { container: { volumeMounts } }), { workflow });
    expect(await run('cat /etc/a.conf /login/sub/key | tee /shared/f >/kept/f; ! touch /login/x')).toMatchObject({
      phase: 'Succeeded',
    });
    expect(await run('cat /shared/f')).toMatchObject({ outputs: { result: 'map secret ' } });
    expect(readdirSync(usersFolder)).toEqual(['f']);
  });

  it("a subPath that was made a link stays in its volume, and the machine's folders cannot be mounted", async () => {
    const harness = await Harness.create({ runtime });
    const outside = temporaryFolder();
    writeFileSync(join(outside, 'secret'), 'server');
    const initContainers = [sh('link', `ln -s ${outside} /work/sub`, { volumeMounts: WORK.volumeMounts })];
    const container = { volumeMounts: [{ name: 'work', mountPath: '/sub', subPath: 'sub' }] };
    expect(await harness.finish(shell('ls /sub', { volumes: WORK.volumes, initContainers, container }))).toMatchObject({
      phase: 'Succeeded',
      outputs: { result: '' },
    });
    const refused = await harness.finish(
      shell('ls /sub', { volumes: [{ name: 'work', hostPath: { path: outside } }], container }),
    );
    expect(refused).toMatchObject({ phase: 'Error', message: expect.stringContaining('local.hostPaths') });
  });
}

export function testContainers(runtime: 'sandbox' | 'container'): void {
  it('init containers run first, and sidecars die with main', async () => {
    const harness = await Harness.create({ runtime });
    const report = await harness.finish(
      shell('until test -e /work/side; do sleep 0.05; done; cat /work/init', {
        volumes: WORK.volumes,
        container: { volumeMounts: WORK.volumeMounts },
        initContainers: [sh('first', 'echo ready >/work/init', { mirrorVolumeMounts: true })],
        sidecars: [sh('helper', 'echo helping; touch /work/side; sleep 600', { mirrorVolumeMounts: true })],
      }),
    );
    expect(report).toMatchObject({ phase: 'Succeeded', outputs: { result: 'ready' } });
    expect(await harness.local.logs.containers(report.attempt)).toEqual(['main', 'first', 'helper']);
    expect(await harness.log(report, 'helper')).toContain('helping');
  });

  it('a sidecar that fails is told of while main runs, and fails the step', async () => {
    const harness = await Harness.create({ runtime });
    const step = await harness.start(
      shell("trap 'exit 0' TERM; echo up; sleep 600 & wait", { sidecars: [sh('helper', 'exit 6')] }),
    );
    await harness.reported(step, ({ warnings }) =>
      warnings?.includes('The sidecar helper has ended: Error (exit code 6)'),
    );
    await harness.logged(step, 'up');
    await harness.local.runner.stop(step.attempt);
    expect(await harness.ended(step)).toMatchObject({ phase: 'Failed', message: 'helper: Error (exit code 6)' });
  });

  it('an init container that fails gives the step its exit code, and main never runs', async () => {
    const harness = await Harness.create({ runtime });
    const report = await harness.finish(shell('echo ran', { initContainers: [sh('first', 'exit 4')] }));
    expect(report).toMatchObject({
      phase: 'Failed',
      message: 'first: Error (exit code 4)',
      outputs: { exitCode: '4' },
    });
    expect(await harness.log(report)).toEqual([]);
  });

  it('a container set follows its dependencies, retries, and reports each member', async () => {
    const harness = await Harness.create({ runtime });
    const containers = [
      sh('main', 'cat /work/a', { dependencies: ['flaky'] }),
      sh('flaky', 'echo try; test -e /tried && echo made >/work/a || { touch /tried; exit 1; }'),
      sh('broken', 'echo try; exit 5'),
      sh('after', 'echo ran', { dependencies: ['broken'] }),
    ];
    const containerSet = {
      containers,
      volumeMounts: WORK.volumeMounts,
      retryStrategy: { retries: '2', duration: '10ms' },
    };
    const report = await harness.finish({ containerSet, volumes: WORK.volumes });
    expect(report).toMatchObject({
      phase: 'Failed',
      message: expect.stringMatching(/^broken: Error \(exit code 5\)/),
      outputs: { result: 'made' },
    });
    const phases = Object.entries(report.containers ?? {}).map(([name, { phase }]) => `${name} ${phase}`);
    expect(phases.toSorted()).toEqual(['after Failed', 'broken Failed', 'flaky Succeeded', 'main Succeeded']);
    const logs = await Promise.all(['flaky', 'broken', 'after'].map((name) => harness.log(report, name)));
    expect(logs.map((lines) => lines.length)).toEqual([2, 3, 0]);
  });

  it('a restarted server goes on where the step is, and repeats nothing', async () => {
    const harness = await Harness.create({ runtime });
    const gate = join(harness.options.dataDir, 'volumes/default/gate/open');
    const volumeMounts = [{ name: 'gate', mountPath: '/gate' }];
    const step = await harness.start(
      shell('echo main; echo 1/1 >$ARGO_PROGRESS_FILE; echo value >/out', {
        volumes: [{ name: 'gate', persistentVolumeClaim: { claimName: 'gate' } }],
        initContainers: [sh('first', 'echo once; until test -e /gate/open; do sleep 0.05; done', { volumeMounts })],
        outputs: fromPaths('/out'),
      }),
    );
    await harness.logged(step, 'once', 'first');
    await harness.restart(() => writeFileSync(gate, ''));
    await harness.local.runner.start({ ...step, mustExist: true });
    expect(await harness.ended(step)).toMatchObject({
      phase: 'Succeeded',
      progress: { done: 1 },
      outputs: { parameters: [{ value: 'value' }] },
    });
    expect([await harness.log(step, 'first'), await harness.log(step)]).toEqual([['once'], ['main']]);
  });

  it("podSpecPatch applies the workflow's, then the template's, and what is not applied is named", async () => {
    const harness = await Harness.create({ runtime });
    const setting = (value: string): object => ({ name: 'main', env: [{ name: 'V', value }] });
    const workflow = {
      nodeSelector: { zone: 'a' },
      podSpecPatch: JSON.stringify({ containers: [setting('workflow'), { name: 'wait' }], hostPID: true }),
    };
    const podSpecPatch = JSON.stringify({
      containers: [{ ...setting('template'), securityContext: { privileged: true } }],
    });
    const report = await harness.finish(shell('echo $V', { podSpecPatch }), { workflow });
    expect(report.outputs?.result).toBe('template');
    expect(report.warnings?.at(-1)).toMatch(
      /^Not applied in local mode: nodeSelector, podSpecPatch.hostPID, securityContext/,
    );
    expect((await harness.finish(shell('true', { podSpecPatch: 'containers: 3' }))).message).toContain(
      'podSpecPatch cannot be applied',
    );
  });
}
