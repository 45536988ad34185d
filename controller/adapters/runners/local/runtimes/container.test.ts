// What is said to an engine. container.slow.test.ts runs a real one.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { ContainerRuntime } from './container';
import { Engine } from './engine';
import { checkEngine } from './find-engine';
import { Images } from './images';

class FakeEngine extends Engine {
  calls = [];
  hasNetwork = false;
  folders = new Set(['/']);
  config = {};

  async call(args, options) {
    this.calls.push(Object.assign([...args], options?.env && { env: options.env }));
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

async function create(engine, settings, runtime = new ContainerRuntime(engine), more = {}) {
  const path = temporaryFolder();
  const container = { name: 'main', image: 'some', ...settings };
  const site = { folder: { path, scratch: (kind) => join(path, kind) }, plan: { mains: [container], sidecars: [] } };
  await runtime.command({ ...site, container, command: [], args: [], environment: new Map(), mounts: [], ...more }, 0);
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
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const engine = new FakeEngine('docker');
  const runtime = new ContainerRuntime(engine);
  await create(engine, {}, runtime);
  engine.hasNetwork = false;
  vi.advanceTimersByTime(60_000);
  await create(engine, {}, runtime);
  expect(engine.hasNetwork).toBe(true);
});

test("a value of several lines is in the client's environment, and not among its arguments", async () => {
  const withVariable = (name) =>
    create(new FakeEngine('docker'), {}, undefined, { environment: new Map([[name, 'top\nsecret']]) });
  const args = await withVariable('KEY');
  expect([args.includes('--env=KEY'), args.join().includes('secret'), args.env]).toEqual([
    true,
    false,
    { KEY: 'top\nsecret' },
  ]);
  await expect(withVariable('LD_PRELOAD')).rejects.toThrow('LD_PRELOAD must be one line');
});

test('a mount fails if its source is missing, and its paths add no options', async () => {
  const mounts = [{ source: '/a:b', target: '/c,readonly=false"', readOnly: true }];
  expect(await create(new FakeEngine('docker'), {}, undefined, { mounts })).toContain(
    '--mount=type=bind,source=/a:b,"target=/c,readonly=false""",readonly',
  );
});

const fails = (message) => () => Promise.reject(new Error(message));
const engineThat = (verbs) =>
  Object.assign(new Engine('podman'), { call: async (args) => (await verbs[args[0]]?.(args)) ?? '' });

test.each([
  ['sees an empty folder', { cp: () => '' }, 'cannot see the files in'],
  ['refuses the mount', { create: (args) => fails(`bind source path does not exist: ${args.join()}`)() }, 'cannot see'],
  ['fails with the name of the image', { create: fails('no space for localhost/headway-probe') }, 'no space'],
  ['cannot start the container', { start: fails('headway-probe: no cgroups') }, 'no cgroups'],
])('the probe rejects an engine that %s', async (_, faults, message) => {
  let source = '';
  const working = {
    create: (args) => {
      source = /source=([^,]+)/.exec(args.join())[1];
    },
    start: fails('exec: "/absent-command": no such file or directory'),
    cp: () => readFileSync(`${source}/file`, 'utf8'),
  };
  await checkEngine(engineThat(working), temporaryFolder());
  await expect(checkEngine(engineThat({ ...working, ...faults }), temporaryFolder())).rejects.toThrow(message);
});

function provider(pull) {
  const images = new Images(engineThat({ pull }));
  return (image, imagePullPolicy) => images.provide({ image, imagePullPolicy }, () => {}, new AbortController().signal);
}

test.each([
  ['app', undefined, 1],
  ['registry:5000/app', undefined, 1],
  ['app:latest', undefined, 1],
  ['app:1', undefined, 0],
  ['app@sha256:1', undefined, 0],
  ['app:1', 'Always', 1],
  ['app:latest', 'IfNotPresent', 0],
])('%s, which is there, with the policy %s is pulled %d times', async (image, policy, times) => {
  const pull = vi.fn();
  expect(await provider(pull)(image, policy)).toEqual([]);
  expect(pull).toHaveBeenCalledTimes(times);
});

test("offline, the machine's copy is used with a warning, and the next step does not wait for a pull", async () => {
  const pull = vi.fn(fails('no such host'));
  const provide = provider(pull);
  const warning = "The image app could not be pulled, so this machine's copy was used: no such host";
  expect([await provide('app'), await provide('app'), pull.mock.calls.length]).toEqual([[warning], [warning], 1]);
  expect(await provide('app', 'Always')).toEqual([warning]);
  await expect(provider(fails('access denied'))('app', 'Always')).rejects.toThrow('could not be pulled');
});
