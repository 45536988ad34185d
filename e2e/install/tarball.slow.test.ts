import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Program } from '@/testing/product/cli';
import { Client } from '@/testing/product/client';
import { script } from '@/testing/product/manifests';
import { scratch } from '@/testing/product/scratch';

test('the packed tarball, installed in an empty folder, runs and serves a workflow', { timeout: 900_000 }, async () => {
  const cwd = scratch({ 'package.json': {}, 'w.yaml': script('w', 'echo installed') });
  const npm = (args, where) => execFileSync('npm', args, { cwd: where, stdio: 'pipe' });
  npm(['pack', '--pack-destination', cwd], '.');
  const tarball = readdirSync(cwd).find((file) => file.endsWith('.tgz'));
  npm(['install', '--no-audit', '--no-fund', '--prefer-offline', `./${tarball}`], cwd);

  // As a user who may write to the folder, but not to what is installed in it.
  chmodSync(cwd, 0o777);
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const headway = (...args) => new Program('node_modules/.bin/headway', args, { cwd, env: { HOME: cwd }, ...user });
  expect(await headway('run', 'w.yaml').exit).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('│ installed'),
  });

  const server = headway('serve', '--port', '0', '--data-dir', join(cwd, 'data'));
  onTestFinished(() => server.child.kill() && server.exit);
  const link = new URL((await server.printed(/Open +(\S+)\n/))[1]);
  const api = new Client(link.origin, link.searchParams.get('token'));
  await api.submit(script('served', 'true'));
  expect((await api.waitFor('served')).status.phase).toBe('Succeeded');
  expect(await api.call('GET', '/api/headway/examples')).not.toEqual([]);
  for (const path of ['/docs', '/docs/tutorial', '/docs/changelog'])
    expect([path, (await api.fetch(path)).status]).toEqual([path, 200]);

  const page = await (await api.fetch('/workflows/default/served')).text();
  const assets = [...page.matchAll(/(?:src|href)="(\/_next\/[^"]+)"/g)].map(([, path]) => path);
  expect(assets).not.toEqual([]);
  for (const path of assets) expect([path, (await api.fetch(path)).status]).toEqual([path, 200]);
  expect(server.stderr).not.toMatch(/"level":"error"|EACCES/);
});
