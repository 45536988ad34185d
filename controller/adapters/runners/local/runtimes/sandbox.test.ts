import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { testContainers, testFiles } from '@/testing/contracts/runner';
import { temporaryFolder } from '@/testing/folder';
import { HAS_SANDBOX, Harness, shell } from '@/testing/runners/local';
import { freePort } from '@/testing/server';
import { viewOfHost } from './host-view';

afterEach(() => void vi.unstubAllEnvs());

describe.skipIf(!HAS_SANDBOX)('in the sandbox (needs bubblewrap)', () => {
  testFiles('sandbox');
  testContainers('sandbox');

  it("a step finds neither the data folder, the user's home nor the server, but runs the tools on PATH", async () => {
    const home = temporaryFolder();
    const dataDir = join(home, '.local/share/headway');
    for (const folder of [dataDir, join(home, '.local/bin'), join(home, '.ssh')])
      mkdirSync(folder, { recursive: true });
    for (const file of [join(dataDir, 'token'), join(home, '.ssh/key'), join(home, '.local/notes')])
      writeFileSync(file, 'private');
    writeFileSync(join(home, '.local/bin/greet'), '#!/bin/sh\necho hello', { mode: 0o755 });
    vi.stubEnv('HOME', home).stubEnv('PATH', `${home}:${home}/.local/bin:${process.env.PATH}`);
    const harness = await Harness.create({ runtime: 'sandbox', dataDir });
    const script = `greet; grep -rl private ${home}; test -e /proc/${process.pid}/environ && echo server; touch ~/own /usr/x; ls ~`;
    expect((await harness.finish(shell(script))).outputs.result).toBe('hello\nown');
  });

  it('a step has the empty folders that every image has', async () => {
    const harness = await Harness.create({ runtime: 'sandbox' });
    const report = await harness.finish(shell('mkdir /mnt/a /home/a /srv/a /run/a /var/log/a && ls /mnt'));
    expect(report).toMatchObject({ phase: 'Succeeded', outputs: { result: 'a' } });
  });

  it('a step may have 8,000 arguments, and is told of the limit of 9,000', async () => {
    const harness = await Harness.create({ runtime: 'sandbox' });
    const counting = (count) => ({
      container: { image: 'i', command: ['sh', '-c', 'echo $#', 'sh'], args: Array(count).fill('a') },
    });
    expect((await harness.finish(counting(8000))).outputs.result).toBe('8000');
    const message = expect.stringContaining('the sandbox takes at most 9000 arguments');
    expect(await harness.finish(counting(9000))).toMatchObject({ phase: 'Error', message });
  });

  it('a path cannot add options to bubblewrap', async () => {
    const harness = await Harness.create({ runtime: 'sandbox' });
    const report = await harness.finish(shell('true', { container: { workingDir: '/a\0--bind\0/\0/host' } }));
    expect(report).toMatchObject({ phase: 'Error', message: 'main: a path holds a NUL character' });
  });

  it('a daemon is probed over HTTP', async () => {
    const harness = await Harness.create({ runtime: 'sandbox' });
    const port = await freePort();
    const server = `let n = 0; require('http').createServer((q, r) => r.writeHead(++n > 1 ? 200 : 503).end()).listen(${port}, '127.0.0.1')`;
    const container = {
      command: ['node', '-e', server],
      ports: [{ name: 'web', containerPort: port }],
      readinessProbe: { httpGet: { path: '/up', port: 'web' } },
    };
    const step = await harness.start({ daemon: true, container });
    await harness.reported(step, ({ ready }) => ready);
    expect(harness.reports.map(({ hold }) => hold?.detail)).toContain(
      'main fails its readiness probe: GET /up answered 503',
    );
  });
});

it('a data folder inside a system folder is covered up', () => {
  expect(viewOfHost(['/usr/bin'], '/usr/share').hidden).toContain('/usr/share');
});
