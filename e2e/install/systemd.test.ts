// Does to the server what systemd would do with the unit.
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HEADWAY, Program } from '@/testing/product/cli';
import { Client } from '@/testing/product/client';
import { script } from '@/testing/product/manifests';
import { scratch } from '@/testing/product/scratch';
import { until } from '@/testing/product/until';

const lines = readFileSync('deploy/systemd/headway.service', 'utf8').matchAll(/^(\w+)=(.*)$/gm);
const unit = Object.fromEntries([...lines].map(([, key, value]) => [key, value]));

test.each([
  ['a restart', 'SIGTERM', 0],
  ['a crash', 'SIGKILL', null],
])('a step survives %s of the service, and runs once', async (_, signal, code) => {
  // With any other mode, systemd signals every process of the service.
  expect(unit.KillMode).toBe('process');
  const folder = scratch();
  const [started, go, data] = ['started', 'go', 'data'].map((name) => join(folder, name));
  symlinkSync(HEADWAY, join(folder, 'headway'));
  const PATH = [folder, dirname(process.execPath), '/usr/bin', '/bin'].join(':');
  const [command, ...args] = unit.ExecStart.replace('$HEADWAY_ARGS', '--port 0').split(' ');

  async function start() {
    const main = new Program(command, args, {
      cwd: '/',
      env: { PATH, HEADWAY_DATA_DIR: data, HEADWAY_RUNTIME: 'process' },
    });
    onTestFinished(() => main.child.kill() && main.exit);
    const [, url] = await main.printed(/Open +(http:[^\s?]+)\//);
    return { main, api: new Client(url, readFileSync(join(data, 'token'), 'utf8').trim()) };
  }

  const before = await start();
  await before.api.submit(
    script('w', `echo once >>${started}; while [ -e ${started} -a ! -e ${go} ]; do sleep 0.1; done`),
  );
  await until('the step to start', () => existsSync(started));
  before.main.child.kill(signal);
  const { stderr, ...exit } = await before.main.exit;
  expect(exit.code).toBe(code);
  // That is all that the unit sends to the journal.
  expect([unit.StandardOutput, stderr.includes(before.api.token)]).toEqual(['null', false]);

  const after = await start();
  writeFileSync(go, '');
  expect((await after.api.waitFor('w')).status.phase).toBe('Succeeded');
  expect(readFileSync(started, 'utf8')).toBe('once\n');
});
