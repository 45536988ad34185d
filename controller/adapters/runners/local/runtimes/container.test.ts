// What is said to an engine. container.slow.test.ts runs a real one.

import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { ContainerRuntime } from './container';
import { Engine } from './engine';

class FakeEngine extends Engine {
  calls = [];
  hasNetwork = false;
  folders = new Set(['/']);
  config = {};

  async call(args) {
    this.calls.push(args);
    const [verb, detail, target] = args;
    if (verb === 'image' && args.some((arg) => arg.includes('.Config.'))) throw new Error('map has no entry for key');
    if (verb === 'image') return `sha256:1\n${JSON.stringify(this.config)}`;
    if (verb === 'network' && detail === 'create') this.hasNetwork = true;
    if (['network', 'create'].includes(verb) && !this.hasNetwork) throw new Error('network not found');
    if (verb === 'container') throw new Error('no such container');
    if (verb === 'cp') {
      const path = target.split(':')[1];
      if (!this.folders.has(join(path, '..'))) throw new Error('could not be found on container');
      this.folders.add(path);
    }
    return '';
  }
}

async function create(engine, settings, runtime = new ContainerRuntime(engine)) {
  const path = temporaryFolder();
  const container = { name: 'main', image: 'some', ...settings };
  const site = { folder: { path, scratch: (kind) => join(path, kind) }, plan: { mains: [container], sidecars: [] } };
  await runtime.command({ ...site, container, command: [], args: [], environment: new Map(), mounts: [] }, 0);
  return engine.calls.findLast(([verb]) => verb === 'create');
}

test.each([
  [{ cpu: 512 }, ['--cpu-period=100000', '--cpu-quota=51200000']],
  [{ cpu: '1m' }, ['--cpu-period=100000', '--cpu-quota=1000']],
  [{ memory: '1Mi' }, ['--memory=6291456', '--memory-swap=6291456']],
  [{ cpu: '0', memory: '0' }, []],
])('the limits %j are within what Docker takes', async (limits, options) => {
  const args = await create(new FakeEngine('docker'), { resources: { limits } });
  expect(args.filter((arg) => /^--(cpu|memory)/.test(arg))).toEqual(options);
});

test.each([
  [{ runAsGroup: 5 }, 'app:staff', '--user=app:5'],
  [{ runAsGroup: 5 }, undefined, '--user=0:5'],
  [{ runAsUser: 0 }, 'app', '--user=0'],
  [{}, 'app', undefined],
])('%j in an image whose user is %s gives %s', async (securityContext, User, option) => {
  const engine = Object.assign(new FakeEngine('docker'), { config: { User } });
  expect((await create(engine, { securityContext })).find((arg) => arg.startsWith('--user'))).toBe(option);
});

test('under Podman, a working folder that the image lacks is made', async () => {
  const engine = new FakeEngine('podman');
  await create(engine, { workingDir: '/no/such/' });
  expect([...engine.folders]).toEqual(['/', '/no', '/no/such']);
});

test('a network that was pruned is made again', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const engine = new FakeEngine('docker');
  const runtime = new ContainerRuntime(engine);
  await create(engine, {}, runtime);
  engine.hasNetwork = false;
  vi.advanceTimersByTime(60_000);
  await create(engine, {}, runtime);
  expect(engine.hasNetwork).toBe(true);
});
