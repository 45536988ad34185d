// Each archive is a whole data folder, as a release of that format left it. Never edit one: a new format adds its own.
// Its run failed, was retried, filled an artifact, a claim and a volume, and now waits for approval.
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { extract } from 'tar';
import { expect, onTestFinished, test } from 'vitest';
import { MIGRATIONS } from '@/controller/adapters/store/sqlite/schema';
import { nodeCalled } from '@/testing/product/client';
import { scratch } from '@/testing/product/scratch';
import { startServer } from '@/testing/product/server';
import { HAS_SANDBOX } from '@/testing/runners/local';

const FOLDER = fileURLToPath(new URL('data-folders/', import.meta.url));

test('every format has a folder', () => {
  expect(readdirSync(FOLDER).sort()).toEqual(MIGRATIONS.map((_, index) => `format-${index + 1}.tgz`).sort());
});

test.skipIf(!HAS_SANDBOX).each(readdirSync(FOLDER))('%s opens with its logs, artifacts and volumes', async (file) => {
  const dataDir = scratch();
  await extract({ file: FOLDER + file, cwd: dataDir, preserveOwner: false });
  const server = await startServer({ args: ['--data-dir', dataDir, '--runtime', 'sandbox'] });
  onTestFinished(() => server.stop());
  const { api } = server;
  const logOf = async (step, epoch) => {
    const query = new URLSearchParams({ nodeId: nodeCalled(await api.get('report'), step).id, epoch });
    return (await api.fetch(`/api/headway/runs/default/report/logs/download?${query}`)).text();
  };

  expect([await logOf('make', 0), await logOf('make', 1)]).toEqual(['first try\n', 'second try\n']);
  await api.act('report', 'resume');
  expect((await api.waitFor('report')).status.phase).toBe('Succeeded');
  expect(await logOf('read', 1)).toBe('in the artifact\nin the claim\non the shelf\n');
});
