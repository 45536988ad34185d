import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '@/testing/product/scratch';
import { readConfigPath } from './folder';

/** As the kubelet lays a ConfigMap out. */
function mounted(data) {
  const folder = scratch();
  mkdirSync(join(folder, '..data'));
  for (const [key, text] of Object.entries(data)) {
    writeFileSync(join(folder, '..data', key), text);
    symlinkSync(join('..data', key), join(folder, key));
  }
  return folder;
}

const read = (data) => readConfigPath(mounted(data), 'cluster');

test.each([
  ['a key for each setting', { parallelism: '3', executor: 'image: argoexec\nimagePullPolicy: Never\n' }],
  ['all under "config"', { config: 'parallelism: 3\nexecutor: {image: argoexec, imagePullPolicy: Never}' }],
  ['all under "config.yaml"', { 'config.yaml': 'parallelism: 3\nexecutor: {image: argoexec, imagePullPolicy: Never}' }],
])('a later YAML file is merged over a mounted ConfigMap with %s', async (_, data) => {
  const { config } = await read({ 'values.yaml': 'executor: {image: ours}', ...data });
  expect(config).toEqual({ parallelism: 3, executor: { image: 'ours', imagePullPolicy: 'Never' } });
});

test("an empty ConfigMap, as Argo's own manifests have it, gives the defaults", async () => {
  expect(await read({})).toEqual({ config: {}, warnings: [] });
});

test.each([
  ['an unknown key', { paralelism: '3' }, /^[^:]+: error: paralelism: .*parallelism/],
  ['a file that is no map', { config: '- 1' }, /^[^:]+: error: data.config: expected a map$/],
  ['broken YAML', { sso: 'a: hunter2\n b: [' }, /^[^:]+: error: data.sso: (?!.*hunter2)/m],
])('%s is named by its key, with no line', async (_, data, message) => {
  await expect(read(data)).rejects.toThrow(message);
});

test('a folder inside the folder is refused by name', async () => {
  const folder = scratch();
  mkdirSync(join(folder, 'inner'));
  await expect(readConfigPath(folder, 'cluster')).rejects.toThrow(/cannot read the config file .*inner/);
});
