import { createHook } from 'node:async_hooks';
import { chmodSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { removeTree } from './remove-tree';

test('a tree goes with its closed folders, and what its links lead to stays', async () => {
  const parent = temporaryFolder();
  const [tree, kept] = [join(parent, 'trée'), join(parent, 'kept')];
  for (const folder of [join(tree, 'closed', 'é'), kept]) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'file'), '');
  }
  if (process.platform === 'linux') writeFileSync(Buffer.concat([Buffer.from(`${tree}/`), Buffer.of(0xff)]), '');
  symlinkSync(kept, join(tree, 'link'));
  symlinkSync(kept, join(parent, 'link'));
  chmodSync(join(tree, 'closed'), 0);
  for (const name of ['trée', 'link', 'missing']) await removeTree(join(parent, name));
  expect(readdirSync(parent, { recursive: true })).toEqual(['kept', 'kept/file']);
});

test('the files of a large folder are not all started on at once', async () => {
  const tree = temporaryFolder();
  for (let file = 0; file < 500; file++) writeFileSync(join(tree, String(file)), '');
  const underWay = new Set();
  let most = 0;
  const hook = createHook({
    init(id, type) {
      if (type.startsWith('FSREQ')) most = Math.max(most, underWay.add(id).size);
    },
    before: (id) => underWay.delete(id),
  }).enable();
  await removeTree(tree).finally(() => hook.disable());
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThan(100);
});
